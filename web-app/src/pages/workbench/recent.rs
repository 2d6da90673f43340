//! The workbench with nothing asked: the log's entries, newest first, each a place to start.

use leptos::prelude::*;
use lineage_proof::log::Entry;

use super::{blank, href, source};
use crate::pages::context::{App, load, reactive};

const PAGE: u64 = 20;

pub fn recent(app: App) -> AnyView {
    let (source, before) = (source(app), app.address().get("before").and_then(|before| before.parse().ok()));
    let loading = load(async move {
        let end = source.size().await?.min(before.unwrap_or(u64::MAX));
        let (start, mut lines) = (end.saturating_sub(PAGE), Vec::new());
        for entry in source.entries(start, PAGE).await?.into_iter().take((end - start) as usize).rev() {
            lines.push((source.summary(&entry).await?, entry));
        }
        Ok((start, lines))
    });
    let list = reactive(move || match loading.get() {
        None => view! { <p class="muted" role="status">"Loading…"</p> }.into_any(),
        Some(Ok((_, lines))) if lines.is_empty() => {
            view! { <p class="muted">"This log has no entries yet."</p> }.into_any()
        }
        Some(Ok((start, lines))) => {
            let page = |before: u64, words| view! { <a href=blank(app).with("before", [before.to_string()]).href()>{words}</a> };
            let older = (start > 0)
                .then(|| view! { <p class="meta">{page(start, "Older")}{page(PAGE, "The first entries")}</p> });
            view! { <ol class="entries">{lines.into_iter().map(|one| line(app, one)).collect_view()}</ol>{older} }
                .into_any()
        }
        Some(Err(error)) => app.stopped(&error),
    });
    view! {
        <h1>"Workbench"</h1>
        <p class="answer">"Start from anything that you can see, and follow it back to what produced it. This browser checks each step."</p>
        <section class="card"><h2>"Entries"</h2>{list}</section>
    }
    .into_any()
}

fn line(app: App, (summary, entry): (String, Entry)) -> AnyView {
    let index = entry.header.entry_index;
    let words = if summary.is_empty() { format!("Entry {index}") } else { summary };
    view! { <li><b>{index.to_string()}</b><a href=href(app, index)>{words}</a><span class="muted">{entry.header.written_by}</span></li> }
        .into_any()
}

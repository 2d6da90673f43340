//! A walk's links, each with its check.

use leptos::prelude::*;
use lineage_audit::walk::{Walk, WalkLink};
use lineage_explain::words::capitalised;

use super::payload::payload;
use crate::components::{Icon, Tone, disclosure, hash, icon};
use crate::pages::context::App;

pub fn chain(app: App, walk: &Walk) -> AnyView {
    let links = walk.links.iter().map(|link| step(app, link, walk.start == Some(link.reference) && link.stored));
    view! { <ol class="timeline chain">{links.collect_view()}</ol> }.into_any()
}

fn step(app: App, link: &WalkLink, is_start: bool) -> AnyView {
    let (tone, shape, word) = match link.ok {
        Some(true) => (Tone::Good, Icon::Tick, "Checked"),
        Some(false) => (Tone::Bad, Icon::Cross, "Fails"),
        None if link.expected => (Tone::Calm, Icon::Dash, "Cannot be checked"),
        None => (Tone::Warn, Icon::Dash, "Not checked"),
    };
    let reference = link.reference;
    let bytes = link.stored.then(|| match is_start && app.address().get("payload").is_some_and(|flag| flag == "1") {
        true => payload(app, reference),
        false => disclosure("Payload".into(), Box::new(move || untrack(|| payload(app, reference)))),
    });
    let (said, aside) = link.detail.split_once('\n').unwrap_or((&link.detail, ""));
    view! {
        <li data-link=link.name.clone() data-tone=tone.name() data-depth=link.depth.min(3).to_string()>
            <span class="dot">{icon(shape)}</span>
            <div class="entry">
                <div class="entry-head">
                    <h3>{capitalised(&link.name)}</h3>
                    <span class="standing">{word}</span>
                    {is_start.then(|| view! { <span class="tag">"You started here"</span> })}
                    {hash(reference)}
                </div>
                <p>{said.to_owned()}</p>
                {(!aside.is_empty()).then(|| view! { <p class="aside">{aside.to_owned()}</p> })}
                {bytes}
            </div>
        </li>
    }
    .into_any()
}

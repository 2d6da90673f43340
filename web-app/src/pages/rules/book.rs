//! A rulebook, drawn: sentences first, tables as tables, and each expression beneath.

use leptos::prelude::*;
use lineage_explain::rulebook::{Chapter, Entry, Grid, Rulebook};

use crate::components::{Icon, Tone, notice, paragraphs};

pub fn chapters(rulebook: &Rulebook, language: &'static str) -> AnyView {
    let is_empty = rulebook.chapters.iter().all(|chapter| chapter.intent.is_none());
    let words = "This domain has no rules of its own. It keeps decisions that other systems made.";
    view! {
        {is_empty.then(|| notice(Tone::Calm, words.into_any()))}
        <div lang=language>{rulebook.chapters.iter().map(chapter).collect_view()}</div>
    }
    .into_any()
}

fn chapter(chapter: &Chapter) -> AnyView {
    let parts = chapter.parts.iter().map(|part| {
        let title = chapter.intent.is_some().then(|| view! { <h3 class="part-title">{part.title.clone()}</h3> });
        let entries = part.entries.iter().map(entry).collect_view();
        view! { {title}<ul class="clauses" data-topic=part.topic.name()>{entries}</ul> }
    });
    view! {
        <section class="card chapter" data-intent=chapter.intent.as_ref().map(ToString::to_string)>
            <h2>{chapter.title.clone()}</h2>
            <div class="muted">{paragraphs(&chapter.sentences)}</div>
            {parts.collect_view()}
        </section>
    }
    .into_any()
}

fn entry(entry: &Entry) -> AnyView {
    let sources = (!entry.sources.is_empty()).then(|| {
        let lines = entry.sources.iter().map(|source| view! { <code>{source.clone()}</code> });
        view! { <details class="disclosure"><summary>"As written"</summary>{lines.collect_view()}</details> }
    });
    view! {
        <li data-rule=entry.name.to_string()>
            <p class="entry-head">
                <strong>{entry.title.clone()}</strong>{entry.secret.then(|| Tone::Calm.badge(Icon::Lock, "Secret"))}
            </p>
            <div>{paragraphs(&entry.sentences)}{sources}</div>
            {entry.grid.as_ref().map(|it| grid(it, &entry.title))}
        </li>
    }
    .into_any()
}

/// A wide table scrolls within its place, and so takes the keyboard's focus.
fn grid(grid: &Grid, title: &str) -> AnyView {
    let is_result = |column: usize| column >= grid.inputs;
    let headings = grid.headings.iter().enumerate().map(|(column, heading)| {
        view! { <th scope="col" class:result=is_result(column)>{heading.clone()}</th> }
    });
    let rows = grid.rows.iter().zip(1usize..).map(|(row, number)| {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| view! { <td class:result=is_result(column)>{cell.clone()}</td> });
        view! { <tr><th scope="row">{number}</th>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="grid" role="group" tabindex="0" aria-label=title.to_owned()>
            <table>
                <thead><tr><th scope="col">"Row"</th>{headings.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

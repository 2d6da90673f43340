//! All that a customer reads of one decision, in the order of their questions. It fetches nothing and sends nothing.

use leptos::prelude::*;
use lineage_explain::document::{Fact, Item};
use lineage_explain::words::capitalised;
use lineage_proof::log::Kind;
use lineage_proof::record::Status;

use super::{Setting, case, details, disclosure, facts, link, now_badge, paragraphs, section, standing, time};

/// What a page can do besides telling. With none of it, the page is still whole.
#[derive(Default)]
pub struct Extras {
    /// "Ask a person to review this", beneath the reasons.
    pub ask: Option<AnyView>,
    /// Beneath the case's last event: a reply, or the reviewer's form.
    pub case_end: Option<AnyView>,
    /// The reader has just added to the case, so the keyboard goes there.
    pub shows_sent: bool,
    /// What followed from a recorded decision.
    pub descendants: Option<AnyView>,
    pub copies: Option<AnyView>,
}

/// Its heading is `item.account.title`, and is the caller's to draw.
pub fn decision_page(setting: &Setting, item: &Item, extras: Extras) -> AnyView {
    let words = setting.words();
    let told = &item.deciding().unwrap_or(item).account;
    let listed = |title, listed: &[Fact]| {
        (!listed.is_empty()).then(|| section(words.text(title), facts(listed.iter().map(fact).collect())))
    };
    let said = |title, said: &[String]| (!said.is_empty()).then(|| section(words.text(title), paragraphs(said)));
    let computed = (!told.computed.is_empty()).then(|| {
        let values = facts(told.computed.iter().map(fact).collect());
        let tables = told.tables.iter().map(|sentence| view! { <p class="muted">{sentence.clone()}</p> });
        section(words.text("computed"), view! { {values}{tables.collect_view()} }.into_any())
    });
    let answers: Vec<_> = told.involvement.iter().chain(&told.controller).cloned().collect();
    let (own_setting, own_item) = (setting.clone(), item.clone());
    let proof = disclosure(words.text("details"), Box::new(move || details(&own_setting, &own_item)));
    let parts = [
        Some(about(setting, item)),
        Some(standing(setting, item)),
        extras.ask,
        case(setting, item, extras.case_end, extras.shows_sent),
        extras.descendants,
        listed("used", &told.used),
        computed,
        listed(if item.now.status == Status::Reversed { "changed-and-undone" } else { "changed" }, &told.changed),
        listed("noted-with-it", &told.noted),
        said("withheld", &told.withheld),
        said("answers", &answers),
        extras.copies,
        Some(view! { <div class="card">{proof}</div> }.into_any()),
    ];
    parts.into_iter().flatten().collect_view().into_any()
}

/// How it stands in a word, when it was made, and what it concerns.
fn about(setting: &Setting, item: &Item) -> AnyView {
    let words = setting.words();
    let rows = item.rows.iter().map(|row| view! { <span>{link(setting.row_href(row), setting.row_label(row))}</span> });
    let row = item.rows.first().filter(|_| item.status == Status::Confirmed);
    let what_if = row.and_then(|row| setting.what_if_href(row, &item.effect_id));
    let reviewed = item.concerns.as_text().filter(|_| item.kind == Kind::Decision);
    let reviewed = reviewed.and_then(|effect_id| setting.decision_href(effect_id));
    view! {
        <p class="meta lead">
            {now_badge(item)}
            {time(setting, item.at)}
            {rows.collect_view()}
            {what_if.map(|href| link(Some(href), words.text("what-if")))}
            {reviewed.map(|href| link(Some(href), words.text("case-see-first")))}
        </p>
    }
    .into_any()
}

fn fact(fact: &Fact) -> (String, AnyView) {
    let note = fact.note.as_ref().map(|note| view! { <span class="muted">{format!(" ({note})")}</span> });
    let value = view! { <span class:absent=fact.hidden.is_some()>{fact.value.clone()}</span>{note} };
    (capitalised(&fact.label), value.into_any())
}

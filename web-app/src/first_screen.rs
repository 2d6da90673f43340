//! The top of a verified page, in the markup of `components` but with no Leptos, which is a third of what they weigh.
//!
//! Every sentence comes from the core's view model. `tests/browser/first-screen.test.ts` holds this to the whole page.

use lineage_audit::Page;
use lineage_explain::document::{Item, Options};
use lineage_explain::words::{Words, capitalised};
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::backing::quiet_line;
use crate::tone::Tone;

type Drawn<T = ()> = Result<T, JsValue>;

/// As many of a row's records as fill a screen.
const NEWEST: usize = 5;

/// `heading` is the tag of its title.
pub fn draw(into: &Element, heading: &str, page: &Page, language: &str) -> Drawn {
    let words = Words::new(language);
    let document = page.shown.document(Options { language: &words.preference(), ..Options::default() });
    into.set_attribute("lang", words.language())?;
    let title = add(into, heading, if heading == "h1" { "" } else { "subject" })?;
    match (&document.subject, &document.lineage[..]) {
        (None, [item]) => {
            title.set_text_content(Some(&item.account.title));
            decision(into, item, words)?;
        }
        (None, _) => return Err(JsValue::NULL),
        (Some(row), items) => {
            let entity = capitalised(&words.entity(page.shown.versions.newest(), &row.entity));
            title.set_text_content(Some(&format!("{entity} {}", row.id)));
            for item in items.iter().rev().take(NEWEST) {
                let card = add(into, "section", "first-entry")?;
                say(&card, "p", "part-title", &item.account.title)?;
                decision(&card, item, words)?;
            }
        }
    }
    let verdict = add(into, "div", "verdict quiet")?;
    verdict.set_attribute("data-verdict", page.claims.verdict().name())?;
    say(&verdict, "p", "", &quiet_line(words, &page.claims))?;
    let waiting = say(into, "p", "muted first-rest", &words.text("rest-loading"))?;
    waiting.set_attribute("role", "status")?;
    waiting.set_attribute("data-failed", &words.text("rest-failed"))
}

fn decision(into: &Element, item: &Item, words: Words) -> Drawn {
    let tone = Tone::now(item).0.name();
    let meta = add(into, "p", "meta lead")?;
    say(&meta, "span", "badge", &item.now.word)?.set_attribute("data-tone", tone)?;
    say(&meta, "time", "", &words.time(item.at))?;
    let account = add(into, "div", "account")?;
    account.set_attribute("data-tone", tone)?;
    say(&account, "p", "outcome", &item.now.line)?;
    let later_doubts = item.decided_again().into_iter().flat_map(|later| &later.account.doubts);
    for doubt in item.account.doubts.iter().chain(later_doubts) {
        say(&account, "p", "doubt", doubt)?.set_attribute("data-tone", "warn")?;
    }
    item.grounds().map_or(Ok(()), |deciding| grounds(&account, deciding))
}

fn grounds(into: &Element, item: &Item) -> Drawn {
    let told = &item.account;
    let sentences = add(into, "div", "sentences")?;
    for failed in &told.failed {
        say(&sentences, "p", "", &failed.in_full())?;
        if !failed.factors.is_empty() {
            let ranked = add(&sentences, "ol", "factors")?;
            failed.factors.iter().try_for_each(|factor| say(&ranked, "li", "", &factor.reason).map(drop))?;
        }
    }
    told.notes.iter().try_for_each(|note| say(&sentences, "p", "", note).map(drop))?;
    let remedies = told.failed.iter().filter_map(|failed| failed.remedy.as_ref());
    let mut advice = told.recourse.iter().chain(remedies).peekable();
    if advice.peek().is_some() {
        let recourse = add(into, "div", "recourse")?;
        advice.try_for_each(|sentence| say(&recourse, "p", "", sentence).map(drop))?;
    }
    Ok(())
}

fn add(parent: &Element, tag: &str, class: &str) -> Drawn<Element> {
    let child = parent.owner_document().ok_or(JsValue::NULL)?.create_element(tag)?;
    child.set_class_name(class);
    parent.append_child(&child)?;
    Ok(child)
}

fn say(parent: &Element, tag: &str, class: &str, text: &str) -> Drawn<Element> {
    let child = add(parent, tag, class)?;
    child.set_text_content(Some(text));
    Ok(child)
}

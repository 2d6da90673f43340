//! One row or decision of any server, checked and kept live, with no router. The widget and the Audit page draw it.

use std::sync::Arc;

use leptos::html::Button;
use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Subject, receipt_of};
use lineage_explain::document::Item;
use lineage_explain::words::Words;
use lineage_proof::verify::Verdict;
use web_sys::Element;

use super::context::{Loading, forgetting, reactive};
use super::forms::button;
use super::reviews::ShowLogged;
use super::{downloads, reviews};
use crate::components::{Extras, OpenedDecision, Setting, checking, decision_page, error, lineage, with_verdict};
use crate::platform::{Access, live, words};

type Tell = Box<dyn Fn(Option<Result<&Page, &CheckError>>)>;

#[derive(Clone, Debug)]
pub struct Viewer {
    pub access: Access,
    pub domain: String,
    pub subject: Result<Subject, CheckError>,
    pub receipt: Option<String>,
    pub language: String,
    /// Whether the reader may appeal and keep copies here, as in the widget.
    pub acts: bool,
}

/// A page's heading, and its one decision or its timeline. `extras` are asked for only of a decision.
pub(super) fn drawn(
    setting: &Setting,
    page: &Page,
    is_decision: bool,
    extras: &dyn Fn(&Item) -> Extras,
) -> [AnyView; 2] {
    crate::components::drawn_for(&page.shown);
    let mut document = page.shown.document(setting.options());
    let (title, body) = match document.lineage.pop_if(|_| is_decision) {
        _ if page.claims.verdict() == Verdict::Failed => return [().into_any(), ().into_any()],
        Some(item) => (item.account.title.clone(), decision_page(setting, &item, extras(&item))),
        None => {
            let title = document.subject.as_ref().map_or(setting.domain_title(), |row| setting.row_label(row));
            (title, lineage(setting, &document, &page.claims))
        }
    };
    [view! { <h2 class="subject">{title}</h2> }.into_any(), body]
}

/// For drawing a page that has no links.
pub(super) fn unlinked(page: &Page, language: &str) -> Setting {
    Setting { language: Words::new(language).preference(), versions: page.shown.versions.clone(), links: None }
}

impl Viewer {
    /// `tell` hears of each answer that is drawn, and `None` while one is awaited.
    pub fn view(self, root: Option<Element>, tell: impl Fn(Option<Result<&Page, &CheckError>>) + 'static) -> AnyView {
        words::provide(Words::new(&self.language));
        let (opened, local) = (RwSignal::new(None), StoredValue::new_local((root, Box::new(tell) as Tell)));
        if self.acts {
            provide_context(OpenedDecision(opened));
        }
        reactive(move || {
            let Some(effect_id) = opened.get() else { return untrack(|| self.clone().followed(local)) };
            let (label, back) = (Words::new(&self.language).text("back-to-history"), NodeRef::<Button>::new());
            back.on_load(|back| _ = back.focus());
            let decision = Self { subject: Ok(Subject::Decision(effect_id)), receipt: None, ..self.clone() };
            view! {
                <p class="back"><button type="button" class="button" node_ref=back on:click=move |_| opened.set(None)>{label}</button></p>
                {untrack(|| decision.followed(local))}
            }
            .into_any()
        })
    }

    fn followed(self, local: StoredValue<(Option<Element>, Tell), LocalStorage>) -> AnyView {
        // Setting it loads the page again, even if the receipt is the same.
        let receipt = RwSignal::new(self.receipt.clone());
        reactive(move || {
            let viewer = Self { receipt: receipt.get(), ..self.clone() };
            let pinned = receipt_of(viewer.receipt.as_deref());
            let loading = live::open(viewer.access.clone(), viewer.domain.clone(), viewer.subject.clone(), pinned);
            reactive(move || {
                let answer = loading.get();
                let root = local.with_value(|(root, tell)| {
                    tell(answer.as_ref().map(Result::as_ref));
                    root.clone()
                });
                untrack(|| match answer {
                    None => checking(),
                    Some(Ok(page)) => {
                        viewer.live(loading, page, root, Arc::new(move |record| drop(receipt.try_set(record))))
                    }
                    Some(Err(why)) => viewer.stopped(&why, move || receipt.notify()),
                })
            })
        })
    }

    fn live(&self, loading: Loading<Page>, page: Page, root: Option<Element>, show: ShowLogged) -> AnyView {
        let (setting, shown) = (unlinked(&page, &self.language), &page.shown);
        let extras = |item: &Item| match self.acts {
            true => Extras {
                ask: reviews::ask(&self.access, setting.words(), shown, item, show.clone()),
                case_end: reviews::conversation(&self.access, setting.words(), shown, item, show.clone()),
                shows_sent: reviews::take_just_sent(&item.effect_id),
                copies: Some(downloads::of_decision(&self.access, &setting, &shown.reader, shown, item)),
                ..Extras::default()
            },
            false => Extras::default(),
        };
        let [title, body] = drawn(&setting, &page, shown.subject.is_none(), &extras);
        let copies = self.acts.then(|| downloads::of_row(&self.access, &setting, &shown.reader, shown));
        let older = page.earlier.map(|_| {
            let access = self.access.clone();
            button(setting.words().text("load-older"), move || super::row::load_older(access.clone(), loading))
        });
        let body = with_verdict(&setting, &page, view! { {body}<div class="more">{older}</div>{copies} }.into_any());
        let cut_off =
            self.subject.clone().ok().map(|subject| live::follow(self.access.clone(), subject, page, loading, root));
        view! { {title}{cut_off}{body} }.into_any()
    }

    fn stopped(&self, why: &CheckError, again: impl Fn() + Copy + 'static) -> AnyView {
        let (server, own) = (&self.access.server, window().location().origin().unwrap_or_default());
        let hint = match why {
            CheckError::Unreachable(_) => {
                Some(words::words().say("hint-origin", &[("server", server), ("site", &own)]))
            }
            _ if why.is_from_gateway() => Some(words::about("hint-other-server", server)),
            CheckError::Refused { status: 401, message, .. } if !why.is_expired() => {
                Some(words::about("hint-server-says", message))
            }
            _ => None,
        };
        view! {
            {error(why)}
            <div class="remedy">
                {hint.map(|hint| view! { <p class="muted">{hint}</p> })}
                {why.may_pass().then(|| button(words::text("try-again"), again))}
                {forgetting(&self.access, why, again)}
            </div>
        }
        .into_any()
    }
}

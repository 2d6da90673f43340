//! One row or decision of any server, checked and kept live, with no router. The widget and the Audit page draw it.

use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Subject, receipt_of};
use lineage_explain::words::Words;
use lineage_proof::verify::Verdict;
use web_sys::Element;

use super::context::{Loading, forgetting, load, reactive};
use super::decision::decision;
use super::forms::button;
use crate::components::{Setting, checking, error, lineage, verdict};
use crate::platform::{Access, live, words};

#[derive(Clone, Debug)]
pub struct Viewer {
    pub access: Access,
    pub domain: String,
    pub subject: Result<Subject, CheckError>,
    pub receipt: Option<String>,
    pub language: String,
}

/// A page's heading, its verdict, and its one decision or its timeline.
pub(super) fn drawn(page: &Page, is_decision: bool, language: &str) -> [AnyView; 3] {
    let setting =
        Setting { language: Words::new(language).preference(), versions: page.shown.versions.clone(), links: None };
    let mut document = page.shown.document(setting.options());
    let line = verdict(&page.claims, &document);
    let (title, body) = match document.lineage.pop_if(|_| is_decision) {
        _ if page.claims.verdict() == Verdict::Failed => return [().into_any(), line, ().into_any()],
        Some(item) => (item.account.title.clone(), decision(&setting, item, None, false)),
        None => {
            let title = document.subject.as_ref().map_or(setting.domain_title(), |row| setting.row_label(row));
            (title, lineage(&setting, &document, &page.claims))
        }
    };
    [view! { <h2 class="subject">{title}</h2> }.into_any(), line, body]
}

impl Viewer {
    /// `tell` hears of each answer that is drawn, and `None` while one is awaited.
    pub fn view(self, root: Option<Element>, tell: impl Fn(Option<Result<&Page, &CheckError>>) + 'static) -> AnyView {
        words::provide(Words::new(&self.language));
        let (attempts, local) = (RwSignal::new(()), StoredValue::new_local((root, tell)));
        reactive(move || {
            attempts.track();
            let (viewer, asked) = (self.clone(), self.clone());
            let loading = load(async move {
                let (subject, receipt) = (asked.subject?, receipt_of(asked.receipt.as_deref())?);
                asked.access.read(&asked.domain, async |client| client.open(&subject, receipt).await).await
            });
            reactive(move || {
                let answer = loading.get();
                let root = local.with_value(|(root, tell)| {
                    tell(answer.as_ref().map(Result::as_ref));
                    root.clone()
                });
                untrack(|| match answer {
                    None => checking(),
                    Some(Ok(page)) => viewer.live(loading, page, root),
                    Some(Err(why)) => viewer.stopped(&why, move || attempts.set(())),
                })
            })
        })
    }

    fn live(&self, loading: Loading<Page>, page: Page, root: Option<Element>) -> AnyView {
        let [title, line, body] = drawn(&page, page.shown.subject.is_none(), &self.language);
        let older = page.earlier.map(|_| {
            let access = self.access.clone();
            button("Load and check older records", move || super::row::load_older(access.clone(), loading))
        });
        if let Ok(subject) = self.subject.clone() {
            live::follow(self.access.clone(), subject, page, loading, root);
        }
        view! { {title}{line}{body}<div class="more">{older}</div> }.into_any()
    }

    fn stopped(&self, why: &CheckError, again: impl Fn() + Copy + 'static) -> AnyView {
        let (server, own) = (&self.access.server, window().location().origin().unwrap_or_default());
        let hint = match why {
            CheckError::Unreachable(_) => Some(format!(
                "If {server} is the right address and is running, it may not allow this site. Its operator can add \
                --allow-origin {own}"
            )),
            CheckError::Refused { class, .. } if class.is_empty() => {
                Some(format!("{server} did not answer as a Lineage server does."))
            }
            CheckError::Refused { status: 401, message, .. } if !why.is_expired() => {
                Some(format!("The server says: {message}."))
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

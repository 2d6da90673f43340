//! What every page shares: the address, the reader, and one way to load and to fail.

use leptos::prelude::*;
use lineage_api::Bin;
use lineage_audit::{CheckError, Client, Page, Subject, receipt_of};
use lineage_explain::words::Words;
use lineage_proof::verify::{Claim, Fault};

use super::forms::button;
use crate::components::{Colleagues, LinkTrouble, Links, Reach, Setting, checking, drawn_for, error};
use crate::platform::{Access, Address, Given, Router, Session, Wire, base, browser, live, trust, words};

/// `None` while it is on its way.
pub type Loading<T> = RwSignal<Option<Result<T, CheckError>>>;

/// An answer that arrives after its view has gone is dropped.
pub fn load<T: Send + Sync + 'static>(answer: impl Future<Output = Result<T, CheckError>> + 'static) -> Loading<T> {
    let loading = RwSignal::new(None);
    wasm_bindgen_futures::spawn_local(async move { drop(loading.try_set(Some(answer.await))) });
    loading
}

#[derive(Clone, Copy)]
pub struct App {
    pub router: Router,
    pub access: Memo<Access>,
    pub language: Memo<String>,
    pub session: Loading<Session>,
    /// Of the sign-in that this browser holds.
    pub(super) sign_in_id: RwSignal<Option<String>>,
    /// Whether it has held one since the page was loaded.
    pub(super) was_signed_in: RwSignal<bool>,
    receipt: Memo<Option<(String, String)>>,
    attempts: RwSignal<u32>,
}

impl App {
    pub fn start(own: Bin) -> Self {
        let router = Router::start(own);
        let sign_in_id = RwSignal::new(browser::sign_in_id());
        let access = Memo::new(move |_| {
            let (Given { token, key, policy, .. }, address) = (router.given.get(), router.address.get());
            // Only the demo answers with no token and no sign-in.
            let is_visitor = token.is_none() && sign_in_id.get().is_none();
            let role = address.get("as").or(is_visitor.then(|| "auditor".into()));
            let tamper = is_visitor && address.get("tamper").is_some();
            Access { server: base::path(), token, key, policy, role, viewer: address.get("viewer"), tamper }
        });
        // One language was fetched for this load, so a link to another `lang` must load the page anew.
        let words = Words::new(&router.address.get_untracked().get("lang").unwrap_or_else(browser::language));
        words::provide(words);
        let app = Self {
            router,
            access,
            language: Memo::new(move |_| words.preference()),
            session: RwSignal::new(None),
            sign_in_id,
            was_signed_in: RwSignal::new(sign_in_id.get_untracked().is_some()),
            receipt: Memo::new(move |_| router.given.get().receipt),
            attempts: RwSignal::new(0),
        };
        super::sign_in::follow_other_tabs(app);
        let colleagues = RwSignal::new(Vec::new());
        provide_context(Colleagues(colleagues));
        let token = Memo::new(move |_| access.get().token);
        Effect::new(move || {
            let access = Access { token: token.get(), ..Access::own() };
            app.attempts.track();
            app.session.set(None);
            wasm_bindgen_futures::spawn_local(async move {
                let session = access.session().await;
                if token.get_untracked() == access.token {
                    colleagues.set(session.as_ref().map(|session| session.colleagues.clone()).unwrap_or_default());
                    app.session.set(Some(session));
                }
            });
        });
        app
    }

    /// Makes the caller run again when the reader changes, or asks to try again.
    pub fn track_reader(self) {
        self.access.with(|_| ());
        self.receipt.with(|_| ());
        self.attempts.track();
    }

    /// Draws the page again from the start.
    pub fn reload(self) {
        self.attempts.update(|attempts| *attempts += 1);
    }

    /// For a form: draws the page again, pinned to the record that it logged. A link's end may have moved, too.
    pub fn show_logged(self) -> super::reviews::ShowLogged {
        let path = self.address().path;
        std::sync::Arc::new(move |record| {
            let receipt = record.map(|record| (path.clone(), record));
            self.router.give(Given { receipt, ..self.router.given.get_untracked() });
            self.reload();
        })
    }

    pub fn address(self) -> Address {
        self.router.address.get_untracked()
    }

    /// The record for which this page's link held a receipt.
    pub fn receipt(self) -> Result<Option<lineage_proof::log::Digest>, CheckError> {
        let receipt = self.receipt.get_untracked().filter(|(path, _)| *path == self.address().path);
        receipt_of(receipt.as_ref().map(|(_, record)| record.as_str()))
    }

    /// Reads a domain as the current reader.
    pub fn read<T: Send + Sync + 'static>(
        self,
        domain: &str,
        work: impl AsyncFnOnce(&mut Client<Wire>) -> Result<T, CheckError> + 'static,
    ) -> Loading<T> {
        let (access, domain) = (self.access.get_untracked(), domain.to_owned());
        load(async move { access.read(&domain, work).await })
    }

    /// A row or a decision, held to the link's receipt.
    pub fn open(self, domain: &str, subject: Subject) -> Loading<Page> {
        let loading = live::open(self.access.get_untracked(), domain.into(), Ok(subject), self.receipt());
        // News of a case moves the end of a link to it.
        Effect::new(move |was_answered: Option<bool>| {
            let is_answered = loading.with(Option::is_some);
            if is_answered && was_answered == Some(true) {
                self.reread_link();
            }
            is_answered
        });
        loading
    }

    fn reread_link(self) {
        let reader = self.session.get_untracked().and_then(|session| session.ok()?.reader);
        if !reader.is_some_and(|reader| reader.link) {
            return;
        }
        let access = Access { token: self.access.get_untracked().token, ..Access::own() };
        wasm_bindgen_futures::spawn_local(async move {
            let session = access.session().await;
            if session.is_ok() && self.access.get_untracked().token == access.token {
                self.session.set(Some(session));
            }
        });
    }

    /// Takes the user's name and their navigation off the page.
    fn end_session(self, why: &CheckError) {
        if matches!(self.session.get_untracked(), Some(Ok(Session { account: Some(_), .. }))) {
            let why = why.clone();
            wasm_bindgen_futures::spawn_local(async move { self.session.set(Some(Err(why))) });
        }
    }

    /// Keeps `page` up to date for as long as the calling view is drawn. Gives the notice that says when it cannot.
    pub fn follow(self, loading: Loading<Page>, page: &Page) -> Option<AnyView> {
        let decision = || Some(Subject::Decision(page.shown.items.first()?.effect_id()));
        let subject = page.shown.subject.clone().map(Subject::Row).or_else(decision)?;
        Some(live::follow(self.access.get_untracked(), subject, page.clone(), loading, document().document_element()))
    }

    /// For drawing `page`, with links that keep the reader.
    pub fn setting(self, page: &Page) -> Setting {
        drawn_for(&page.shown);
        let (versions, mut kept) = (page.shown.versions.clone(), self.address().query);
        kept.retain(|(name, _)| ["as", "viewer", "view", "user", "lang"].contains(&name.as_str()));
        let query = lineage_audit::query(kept.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let domain = versions.newest().name.to_string();
        let links = Links {
            base: base::path(),
            domain,
            query,
            workbench: page.audits() && self.address().get("view").is_none(),
            reach: Reach::of(page),
        };
        Setting { language: self.language.get_untracked(), versions, links: Some(links) }
    }

    /// `checking`, then `draw` or the error. `draw` runs once for each answer, whatever signals it reads.
    pub fn checked<T: Clone + Send + Sync + 'static>(
        self,
        loading: Loading<T>,
        draw: impl Fn(T) -> AnyView + Send + Sync + 'static,
    ) -> AnyView {
        reactive(move || match loading.get() {
            None => checking(),
            Some(Ok(answer)) => untrack(|| draw(answer)),
            Some(Err(error)) => self.stopped(&error),
        })
    }

    /// The error, with what can be done about it here.
    pub fn stopped(self, why: &CheckError) -> AnyView {
        match LinkTrouble::of(why, &self.router.given.get_untracked()) {
            Some(LinkTrouble::Missing) if self.was_signed_in.get_untracked() => {
                self.end_session(why);
                return super::shell::shut_out(self, LinkTrouble::SessionEnded);
            }
            Some(trouble) => return super::shell::shut_out(self, trouble),
            None => {}
        }
        let remedy = match why {
            _ if why.may_pass() => button(words::text("try-again"), move || self.reload()),
            _ => forgetting(&self.access.get_untracked(), why, move || self.reload()),
        };
        view! { {error(why)}<div class="remedy">{remedy}</div> }.into_any()
    }
}

/// The way out, if `why` is that the server holds another log than this browser remembers.
pub fn forgetting(Access { server, key, .. }: &Access, why: &CheckError, again: impl Fn() + 'static) -> AnyView {
    let is_other_log = match why {
        CheckError::Fault(Fault { claim: Claim::NotRewritten, entry: None, .. }) => true,
        // A key that was given would fail it all the same.
        CheckError::Fault(Fault { claim: Claim::Logged, entry: None, .. }) => key.is_none(),
        _ => false,
    };
    if !is_other_log || trust::recall(server).checkpoint.is_none() {
        return ().into_any();
    }
    let server = server.to_owned();
    let forget = move || {
        trust::forget(&server);
        again();
    };
    view! {
        <p class="muted">{words::text("other-log")}</p>
        {button(words::text("other-log-forget"), forget)}
    }
    .into_any()
}

/// A view that is drawn again when a signal that it read changes. One boxed type serves them all.
pub fn reactive(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fresh(Box::new(draw))
}

/// Leptos patches a view of the same type in place, which would leave one record's details open on another's.
fn fresh(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
    let mut is_even = false;
    let alternate = move || {
        is_even = !is_even;
        if is_even { leptos::either::Either::Left(draw()) } else { leptos::either::Either::Right(draw()) }
    };
    alternate.into_any()
}

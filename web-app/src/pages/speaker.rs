//! Whose page this is: the operator's wherever a customer may be, and Lineage's in the staff's tools.

use leptos::prelude::*;
use lineage_api::{Brand, PagePath};
use lineage_explain::document::{ReviewState, ReviewView};
use lineage_explain::words::Words;
use lineage_proof::value::{Day, Time};
use lineage_rules::access::Confinement;

use super::context::{App, reactive};
use crate::platform::{Access, Session, base, brand};

impl App {
    /// The domain of the row or the decision that is shown.
    fn subjects_domain(self) -> Option<String> {
        let segments = self.router.address.with(|address| address.segments());
        match PagePath::parse(&segments.iter().map(String::as_str).collect::<Vec<_>>())? {
            PagePath::Row { domain, .. } | PagePath::Decision { domain, .. } => Some(domain.into()),
            _ => None,
        }
    }

    fn known_session(self) -> Option<Session> {
        self.session.get().and_then(Result::ok)
    }

    /// Whether the reader gets the staff's navigation. Until that is known, nobody does.
    pub fn is_for_staff(self) -> bool {
        let (Some(session), shown) = (self.known_session(), self.subjects_domain()) else { return false };
        let role = match &session.reader {
            Some(reader) if reader.link => return false,
            Some(_) => None,
            // The demo shows a row or a decision as its reader would get it.
            None if session.is_visitor() && shown.is_some() => self.access.get().role,
            None => return session.admin || shown.is_none(),
        };
        let mut roles = session.domains.iter().flat_map(|domain| &domain.roles);
        roles.any(|known| known.staff && role.as_ref().is_none_or(|role| *role == known.name))
    }

    /// `None` on a page that is Lineage's own. Empty until the operator's has come.
    pub fn brand(self) -> Memo<Option<Brand>> {
        let asked = Memo::new(move |_| {
            let own = || Some(self.known_session()?.reader.filter(|_| !self.is_for_staff())?.domain);
            Some((self.subjects_domain().or_else(own)?, self.access.get().token))
        });
        let fetched = RwSignal::new(Brand::default());
        Effect::new(move || {
            let Some((domain, token)) = asked.get() else { return };
            fetched.set(Brand::default());
            wasm_bindgen_futures::spawn_local(async move {
                let brand = Access { token, ..Access::own() }.brand(&domain).await;
                if asked.get_untracked().is_some_and(|(now, _)| now == domain) {
                    fetched.set(brand);
                }
            });
        });
        let shown = Memo::new(move |_| {
            let (domain, brand) = (asked.get()?.0, fetched.get());
            let title =
                || Some(self.known_session()?.domains.iter().find(|known| known.name == domain)?.title().into());
            Some(Brand { name: brand.name.clone().or_else(title), ..brand })
        });
        Effect::new(move || brand::wear(shown.get().as_ref()));
        shown
    }

    /// Where the name at the top leads: to the start of all that the reader can open.
    pub fn home(self) -> Option<String> {
        let session =
            self.known_session().filter(|session| session.demo || session.admin || session.reader.is_some())?;
        let Some(reader) = &session.reader else { return Some(base::href(PagePath::Home)) };
        let domain = &reader.domain;
        let home = match &reader.within {
            Some(Confinement::Row(row)) => PagePath::Row { domain, entity: &row.entity, id: &row.id },
            Some(Confinement::Decision(effect_id)) => PagePath::Decision { domain, effect_id },
            None => PagePath::Home,
        };
        Some(base::href(home))
    }

    /// Until when the reader's link works, if they came by one.
    pub fn link_life(self, words: Words, review: Option<&ReviewView>) -> AnyView {
        let due =
            review.filter(|review| review.state == ReviewState::Open).and_then(|open| open.due.parse::<Day>().ok());
        reactive(move || {
            let link = self.known_session().and_then(|session| session.reader).filter(|reader| reader.link);
            let Some(end) = link.and_then(|link| link.expires) else { return ().into_any() };
            let end = Time::new(end.seconds() - end.seconds() % 60, 0).unwrap_or(end);
            let is_too_soon = due.is_some_and(|due| end.day().number() <= due.number());
            let id = if is_too_soon { "link-ends-before-answer" } else { "link-works-until" };
            view! { <p class="link-life">{words.say(id, &[("date", &words.time(end))])}</p> }.into_any()
        })
    }
}

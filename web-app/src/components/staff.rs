//! How a user is named. Staff read a colleague's name in place of a pseudonym, and anyone else reads neither.

use leptos::prelude::*;
use lineage_api::Colleague;
use lineage_api::access::is_pseudonym;
use lineage_explain::document::Shown;
use lineage_rules::access::role_of;

/// The names that the server gave this reader. They are its word: no record holds one.
#[derive(Clone, Copy)]
pub struct Colleagues(pub RwSignal<Vec<Colleague>>);

#[derive(Clone, Copy)]
struct ReaderIsStaff(bool);

/// Tells the calling view, and all that it holds, whom it is drawn for.
pub fn drawn_for(shown: &Shown) {
    let role = role_of(shown.versions.newest(), &shown.reader);
    provide_context(ReaderIsStaff(role.is_some_and(|role| role.is_staff())));
}

/// True too on the staff's own pages, which are drawn for no reader in particular.
fn is_for_staff() -> bool {
    !matches!(use_context(), Some(ReaderIsStaff(false)))
}

/// `None` for a pseudonym, if the reader is not of the staff.
pub fn user(id: &str) -> Option<AnyView> {
    let id = id.to_owned();
    if !is_pseudonym(&id) {
        return Some(view! { <bdi>{id}</bdi> }.into_any());
    }
    if !is_for_staff() {
        return None;
    }
    let (colleagues, title) = (use_context::<Colleagues>(), id.clone());
    let name = move || {
        let named = |all: &Vec<Colleague>| Some(all.iter().find(|known| known.user == id)?.name.clone());
        colleagues.and_then(|Colleagues(all)| all.with(named)).unwrap_or_else(|| id.clone())
    };
    Some(view! { <bdi title=title>{name}</bdi> }.into_any())
}

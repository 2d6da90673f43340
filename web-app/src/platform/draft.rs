//! Words that a reader has typed and not yet sent, kept through a redraw and a reload for the life of the tab.

use std::cell::RefCell;

use lineage_explain::document::Shown;

use super::Access;
use super::storage::tab;

const PREFIX: &str = "lineage.draft.v1:";

thread_local! {
    /// Where the browser refuses storage, or it is full, a draft still outlives a redraw.
    static UNSTORED: RefCell<Vec<(String, String)>> = const { RefCell::new(Vec::new()) };
    /// The boxes in which the present reader has written since the page was loaded.
    static WRITTEN_IN: RefCell<Vec<Draft>> = const { RefCell::new(Vec::new()) };
}

/// One field's text. It belongs to a user and not to a token, so a renewed link finds it and another reader does not.
#[derive(Clone, Debug)]
pub struct Draft {
    key: String,
}

impl Draft {
    /// `name` tells it from the reader's other drafts in the domain, as `appeal/e7` does.
    pub fn new(access: &Access, shown: &Shown, name: &str) -> Self {
        let (domain, reader) = (&shown.versions.newest().name, &shown.reader);
        let parts: [&str; 5] = [&access.server, domain, &reader.role, &reader.user, name];
        Self { key: PREFIX.to_owned() + &parts.map(lineage_api::escape).join("/") }
    }

    /// Empty if its form was opened and nothing typed.
    pub fn text(&self) -> Option<String> {
        let unstored = UNSTORED.with_borrow(|all| all.iter().find(|(key, _)| *key == self.key).cloned());
        unstored.map(|(_, text)| text).or_else(|| tab()?.get_item(&self.key).ok()?)
    }

    pub fn keep(&self, text: &str) {
        self.forget();
        if tab().is_none_or(|tab| tab.set_item(&self.key, text).is_err()) {
            UNSTORED.with_borrow_mut(|all| all.push((self.key.clone(), text.into())));
        }
    }

    /// For a box of prose, which is shown again if its writer is shut out.
    pub fn keep_words(&self, text: &str) {
        self.keep(text);
        WRITTEN_IN.with_borrow_mut(|all| {
            all.retain(|draft| draft.key != self.key);
            all.push(self.clone());
        });
    }

    pub fn unsent_words() -> Vec<String> {
        WRITTEN_IN.with_borrow(|all| all.iter().filter_map(Self::text).filter(|text| !text.trim().is_empty()).collect())
    }

    /// When the reader changes. The drafts themselves wait for their user.
    pub(super) fn hide_words() {
        WRITTEN_IN.take();
    }

    pub fn forget(&self) {
        UNSTORED.with_borrow_mut(|all| all.retain(|(key, _)| *key != self.key));
        if let Some(tab) = tab() {
            tab.remove_item(&self.key).ok();
        }
    }

    /// On signing out, since the next person at this browser could read the tab's storage.
    pub fn forget_all() {
        UNSTORED.take();
        let Some(tab) = tab() else { return };
        let keys: Vec<_> = (0..tab.length().unwrap_or(0)).filter_map(|at| tab.key(at).ok()?).collect();
        for key in keys.iter().filter(|key| key.starts_with(PREFIX)) {
            tab.remove_item(key).ok();
        }
    }
}

//! A cascade as a page draws it.

use lineage_proof::log::Kind;
use lineage_rules::domain::Domain;
use serde::{Deserialize, Serialize};

use super::{Cascade, Item};
use crate::words::{Words, capitalised};

/// Deeper decisions are listed side by side, so that no chain outgrows the screen or the stack.
const MAX_DEPTH: usize = 8;

/// One decision of a tree, ready to draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub effect_id: String,
    pub title: Option<String>,
    pub note: Option<String>,
    pub beneath: Vec<Branch>,
}

impl Branch {
    /// `items` lend their titles.
    pub fn grow(fallen: &[Cascade], items: &[Item], domain: &Domain, words: Words) -> Vec<Self> {
        let fails = |check: &str| words.say("cascade-fails", &[("a", &capitalised(&words.check(domain, check)))]);
        Self::at_depth(fallen, items, &fails, 1)
    }

    fn at_depth(fallen: &[Cascade], items: &[Item], fails: &dyn Fn(&str) -> String, depth: usize) -> Vec<Self> {
        let (mut branches, mut waiting): (_, Vec<_>) = (Vec::new(), fallen.iter().rev().collect());
        while let Some(node) = waiting.pop() {
            let item = items.iter().find(|item| item.effect_id == node.effect_id);
            let failed = node.failed_check.as_text().map(|check| fails(check));
            let beneath = if depth < MAX_DEPTH {
                Self::at_depth(&node.cascade, items, fails, depth + 1)
            } else {
                waiting.extend(node.cascade.iter().rev());
                Vec::new()
            };
            let note = failed.or(item
                .filter(|item| item.kind == Kind::Recorded)
                .map(|item| item.account.status.to_ascii_lowercase()));
            branches.push(Self {
                effect_id: node.effect_id.to_string(),
                title: item.map(|item| item.account.title.clone()),
                note,
                beneath,
            });
        }
        branches
    }
}

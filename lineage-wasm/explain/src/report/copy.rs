//! A person's copy of all that concerns them.

use lineage_proof::log::Kind;
use lineage_proof::record::Status;
use lineage_proof::value::{RowKey, Set};
use lineage_rules::domain::Domain;
use serde_json::Value as Json;

use super::decisions::pairs;
use super::{Block, Profile, Report, Scope, Writer};
use crate::document::{Fact, Item};
use crate::words::{capitalised, isolated};

/// What one domain holds of them, as they are shown it.
pub struct Holding<'a> {
    pub domain: &'a Domain,
    /// With each row's state.
    pub rows: Vec<(RowKey, Json)>,
    /// In log order.
    pub items: Vec<Item>,
}

impl Report {
    /// `unsearched` is how many of the log's domains `scope` leaves out.
    pub fn copy(holdings: &[Holding], scope: &Scope, unsearched: usize) -> Self {
        let (words, mut writer) = (scope.words, Writer::new(scope));
        let user = isolated(&scope.reader.user);
        let items = || holdings.iter().flat_map(|holding| &holding.items);
        let is_empty = holdings.iter().all(|holding| holding.rows.is_empty() && holding.items.is_empty());
        let opening = words.say(if is_empty { "own-copy-empty" } else { "own-copy-opening" }, &[("user", &user)]);
        writer.blocks.push(Block::Paragraph(opening));
        if unsearched > 0 {
            writer.blocks.push(Block::Paragraph(words.count("own-copy-unsearched", unsearched as u64, &[])));
        }
        holdings.iter().for_each(|holding| writer.holding(holding));
        writer.how_to_contest(items().any(|item| item.now.may_appeal));
        writer.about(scope, items().count() as u64, None);
        Self {
            language: words.language(),
            title: words.text("own-copy"),
            subtitle: scope.owner(),
            blocks: writer.blocks,
        }
    }
}

impl Writer<'_> {
    fn holding(&mut self, Holding { domain, rows, items }: &Holding) {
        if rows.is_empty() && items.is_empty() {
            return;
        }
        let words = self.words;
        let name = capitalised(&words.named(Some(&domain.title), &domain.name));
        self.blocks.push(Block::Heading(words.say("own-copy-held", &[("name", &name)])));
        for (row, state) in rows {
            let title = capitalised(&format!("{} {}", words.entity(domain, &row.entity), isolated(&row.id)));
            self.blocks.extend([Block::Subheading(title), pairs(&Fact::of_state(state, domain, &row.entity, words))]);
        }
        // What followed a decision is told with it.
        let decisions: Set<_> = items.iter().map(|item| &item.effect_id).collect();
        let is_told = |item: &&Item| item.concerns.as_text().is_some_and(|target| decisions.contains(target));
        for item in items
            .iter()
            .filter(|item| !is_told(item) || (item.kind == Kind::Reversal && item.status == Status::Rejected))
        {
            if Profile::Gdpr22.lists(item) { self.access_reply(&[item]) } else { self.lineage(&[item]) }
        }
    }
}

//! Who is shown a named value: whoever sees all that it was computed from, and its `shownTo`.

use lineage_proof::record::Tag;

use super::parts::RecordSight;
use crate::domain::{Intent, Plan, Source};
use crate::language::{Expr, Node, Path, Root};

impl RecordSight<'_> {
    pub(super) fn shows_computed(&self, position: usize) -> bool {
        if let Some(known) = self.computed.borrow().get(&position) {
            return *known;
        }
        let Some((intent, plan)) = self.plan else { return false };
        let Some(value) = intent.values.get(position) else { return false };
        // As for a parameter, the newest version says who is listed.
        let newest = self.sight.domain().intent(&intent.name).and_then(|intent| intent.value(&value.name));
        let is_listed = newest.is_some_and(|value| self.is_shown_to(value.shown_to.iter())) && self.sees_all_rows();
        let is_secret = value.secret || newest.is_some_and(|value| value.secret);
        let sees_inputs = || value.rules().iter().all(|rule| self.shows_inputs(intent, plan, &rule.expr));
        let shown = is_listed || (!is_secret && sees_inputs());
        self.computed.borrow_mut().insert(position, shown);
        shown
    }

    fn shows_inputs(&self, intent: &Intent, plan: &Plan, expr: &Expr) -> bool {
        match &expr.node {
            Node::Path(path) => self.shows_path(intent, plan, path),
            Node::Aggregate(aggregate) => {
                let total = plan.totals.iter().position(|total| total.aggregate.number == aggregate.number);
                let is_own = |node: &Expr| matches!(node.node, Node::MeId);
                total.is_some_and(|slot| self.shows_labelled(Tag::Total, slot, ""))
                    && (!expr.all().into_iter().any(is_own) || self.shows_labelled(Tag::Proposer, 0, ""))
            }
            Node::MeId => self.shows_labelled(Tag::Proposer, 0, ""),
            Node::Table(table, _) if table.secret => false,
            _ => expr.children().into_iter().all(|child| self.shows_inputs(intent, plan, child)),
        }
    }

    fn shows_path(&self, intent: &Intent, plan: &Plan, path: &Path) -> bool {
        match (path.root, path.hops.last()) {
            (Root::Value(position), _) => self.shows_computed(position),
            (Root::Variable(_), _) => false,
            (Root::Param(position), None) => match plan.slot_of(&Source::Param(position)) {
                Some(slot) => self.shows_slot(slot as u32),
                None => self.shows_param(&intent.params[position].field.name),
            },
            (Root::Param(_), Some(hop)) => {
                let slot = plan.slot_at(intent, path, path.hops.len() - 1, None, 0);
                slot.is_some_and(|slot| self.shows_labelled(Tag::Read, slot, &hop.field))
            }
        }
    }

    fn shows_labelled(&self, tag: Tag, slot: usize, name: &str) -> bool {
        let mut parts = self.record.tagged(tag);
        parts
            .find(|part| part.label.slot as usize == slot && part.label.name == name)
            .is_some_and(|part| self.shows(part))
    }
}

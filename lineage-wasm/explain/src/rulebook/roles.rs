//! What a role may do and see, in words.

use lineage_rules::domain::{Role, Rows, Sees};

use super::{Entry, Writer};
use crate::words::{capitalised, humanised};

impl Writer<'_> {
    pub(super) fn role(self, role: &Role) -> Entry {
        let mut sentences = Vec::new();
        let requests: Vec<_> =
            role.can.iter().map(|name| self.words.quoted(&self.words.title(self.domain, name))).collect();
        sentences.extend((!requests.is_empty()).then(|| self.say("can", &self.words.all_of(&requests))));
        sentences.extend((!role.acts_for.is_empty()).then(|| self.say("acts-for", &self.names(&role.acts_for))));
        sentences.extend(role.sees.iter().map(|sees| self.sees(sees)));
        sentences.extend(self.flagged([
            (role.audits, "audits"),
            (role.sees_proposers, "sees-proposers"),
            (role.reviews, "reviews"),
            (role.overturns, "overturns"),
            (role.reverses, "reverses"),
            (role.records, "records"),
            (role.erases, "erases"),
            (role.adds_rules, "adds-rules"),
            (role.dry_runs, "dry-runs"),
        ]));
        let conditions = role.sees.iter().filter_map(|sees| match &sees.rows {
            Rows::Where(rule) => Some(format!("{}: {}", sees.entity, rule.source)),
            _ => None,
        });
        let title = capitalised(&humanised(&role.name));
        Entry { name: role.name.clone(), title, sentences, sources: conditions.collect(), ..Entry::default() }
    }

    fn sees(self, sees: &Sees) -> String {
        let id = match sees.rows {
            Rows::All => "sees-all",
            Rows::Own => "sees-own",
            Rows::Where(_) => "sees-some",
        };
        let label = |field: &lineage_proof::value::Name| self.words.field(self.domain, &sees.entity, field);
        let fields =
            sees.fields.as_ref().map(|fields| self.words.all_of(&fields.iter().map(label).collect::<Vec<_>>()));
        let entity =
            if sees.entity == "*" { self.text("undeclared") } else { self.words.entity(self.domain, &sees.entity) };
        self.say_both(id, &entity, &fields.unwrap_or_else(|| self.text("every-field")))
    }
}

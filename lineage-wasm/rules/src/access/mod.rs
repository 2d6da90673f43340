//! The one role filter. The server applies it before sending; an auditor's browser applies it to view as another role.

mod parties;
mod parts;
mod rows;
mod values;

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Record};
use lineage_proof::value::{Map, Name, Row, RowKey, Value};
use lineage_proof::verify::{Masked, Verified};
pub use rows::shows_row;
use serde::{Deserialize, Serialize};

use crate::domain::{Domain, Role, Versions};
use crate::language::steps::{self, Budget, OutOfSteps};
use crate::language::{Inputs, State};

/// One user acting as one role of a domain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reader {
    pub role: Name,
    pub user: Name,
    /// A link may reach only one row's lineage, or one decision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Confinement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Confinement {
    Row(RowKey),
    Decision(Name),
}

impl Reader {
    pub fn new(role: impl AsRef<str>, user: impl AsRef<str>) -> Self {
        Self { role: Name::new(role), user: Name::new(user), within: None }
    }

    /// Someone who holds the store itself, and so sees everything. No domain can name a role `*`.
    pub fn operator() -> Self {
        Self::new(lineage_proof::verify::OPERATOR, "")
    }
}

/// The current state, and the decisions that other records name.
pub trait Archive: State {
    fn decision(&self, effect_id: &Name) -> Option<Arc<Record>>;

    /// The records that name a decision as their target, and perhaps others.
    fn concerning(&self, effect_id: &Name) -> Vec<Arc<Record>>;

    /// What one reader's `rows` rules may spend. Only a server sets a limit.
    fn budget(&self) -> Budget {
        Budget::unlimited()
    }

    /// Rows were hidden for want of steps, so the answer must not be used.
    fn ran_out(&self, _out: OutOfSteps) {}

    /// A reader is being shown these parts of a record. A server logs who looked.
    fn showing_record(&self, _record: &Draft, _shown: &[bool]) {}

    fn showing_row(&self, _row: &Row) {}
}

/// What one reader may see, under the newest version and the current state.
pub struct Sight<'a> {
    versions: &'a Versions,
    archive: &'a dyn Archive,
    reader: &'a Reader,
    /// `None` if the newest version has dropped the role, which then sees nothing.
    role: Option<&'a Role>,
    inputs: Inputs,
    rows: RefCell<Map<RowKey, bool>>,
    budget: Budget,
}

pub fn role_of<'a>(domain: &'a Domain, reader: &Reader) -> Option<&'a Role> {
    static OPERATOR: LazyLock<Role> =
        LazyLock::new(|| Role { name: Name::new("operator"), audits: true, ..Role::default() });
    if *reader == Reader::operator() { Some(&OPERATOR) } else { domain.role(&reader.role) }
}

impl<'a> Sight<'a> {
    pub fn new(versions: &'a Versions, archive: &'a dyn Archive, reader: &'a Reader) -> Self {
        let inputs = Inputs { user: reader.user.clone().into(), role: reader.role.clone().into(), ..Inputs::default() };
        let role = role_of(versions.newest(), reader);
        Self { versions, archive, reader, role, inputs, rows: RefCell::default(), budget: archive.budget() }
    }

    fn domain(&self) -> &'a Domain {
        self.versions.newest()
    }

    fn may(&self, flag: impl Fn(&Role) -> bool) -> bool {
        self.role.is_some_and(|role| role.audits || flag(role))
    }

    /// Whether the role sees every part of what it reaches.
    pub fn audits(&self) -> bool {
        self.may(|_| false)
    }

    /// Whether it reaches everything, too.
    pub fn is_unlimited(&self) -> bool {
        self.audits() && self.reader.within.is_none()
    }

    fn shows(&self, row: &Arc<Row>) -> bool {
        let Some(role) = self.role else { return false };
        let shown = self.budget.run(|| {
            let shown = shows_row(self.domain(), role, &self.inputs, self.archive, row);
            steps::blame(|| format!("the `rows` rule of `{}` for {}", role.name, row.key.entity));
            shown
        });
        shown.map_err(|out| self.archive.ran_out(out)).unwrap_or(false)
    }

    /// Whether the role's rule holds for the row. A confined reader is still shown it inside a decision that they reach.
    fn shows_key(&self, key: &RowKey) -> bool {
        if let Some(known) = self.rows.borrow().get(key) {
            return *known;
        }
        let shown = self.archive.row(key).is_some_and(|row| self.shows(&row));
        self.rows.borrow_mut().insert(key.clone(), shown);
        shown
    }

    fn shows_field(&self, entity: &str, field: &str) -> bool {
        self.may(|role| self.domain().shows_field(role, entity, field))
    }

    /// A reference to an unseen row is withheld, whatever field holds it.
    fn shows_value(&self, entity: &str, field: &str, value: &Value) -> bool {
        let mut versions = self.versions.all().iter().rev();
        let target = versions.find_map(|version| version.field(entity, field)).and_then(|field| field.kind.entity());
        let reachable = |(entity, id)| self.audits() || self.shows_key(&RowKey::new(entity, id));
        self.shows_field(entity, field) && target.zip(value.as_text()).is_none_or(reachable)
    }

    /// Whether the reader may open the row, and with it its whole lineage.
    pub fn sees_row(&self, key: &RowKey) -> bool {
        self.reader.within.as_ref().is_none_or(|within| *within == Confinement::Row(key.clone())) && self.shows_key(key)
    }

    /// A row with its hidden values withheld, whether or not the reader sees the row itself.
    pub fn masked_row(&self, row: &Row) -> Row {
        self.archive.showing_row(row);
        let (entity, mut masked) = (&row.key.entity, row.clone());
        let declared = self.domain().entity(entity);
        masked.fields.retain(|(field, _)| declared.is_some() || self.shows_field(entity, field));
        for field in declared.iter().flat_map(|entity| &entity.fields) {
            if !self.shows_value(entity, &field.name, row.get(&field.name)) {
                masked.set(&field.name, Value::WITHHELD);
            }
        }
        masked
    }

    fn is_own(&self, record: &Draft) -> bool {
        record.is_from(&self.reader.user) && self.role.is_some() && !self.reader.user.is_empty()
    }

    /// For each row that a refusal would have added, whether the reader would see it.
    fn attempted(&self, record: &Draft) -> Vec<bool> {
        record.attempted().map(|row| self.shows(&row.into())).collect()
    }

    fn sees_effect(&self, effect_id: &Value) -> bool {
        effect_id.as_text().and_then(|id| self.archive.decision(id)).is_some_and(|decision| self.sees(&decision))
    }

    /// Whether the reader may have the record's envelope and proof.
    pub fn sees(&self, record: &Draft) -> bool {
        let is_about_a_decision =
            record.kind().is_case_step() || matches!(record.kind(), Kind::Reversal | Kind::Assignment);
        let concerns = || {
            // A reversal refused for its role concerns nobody but its proposer.
            let joins = record.head().failed_check.is_none_or(|failed| failed != "role");
            is_about_a_decision && joins && record.concerns().into_iter().any(|effect| self.sees_effect(&effect.into()))
        };
        match &self.reader.within {
            _ if record.kind() == Kind::Domain => self.role.is_some(),
            _ if record.kind() == Kind::Assignment => {
                self.is_unlimited() || (self.may(|role| role.reviews) && concerns())
            }
            _ if record.kind() == Kind::File => self.is_unlimited(),
            within if record.kind() == Kind::Retention => within.is_none() && self.may(|role| role.erases),
            None => self.audits() || self.reaches(record) || concerns(),
            Some(Confinement::Row(row)) => self.shows_key(row) && record.links().any(|link| link.row == *row),
            Some(Confinement::Decision(effect_id)) => {
                let is_outcome = record.kind() == Kind::Decision && record.target().is(effect_id);
                ((record.effect_id() == *effect_id || is_outcome) && (self.audits() || self.reaches(record)))
                    || concerns()
            }
        }
    }

    fn reaches(&self, record: &Draft) -> bool {
        self.is_own(record)
            || record.links().any(|link| self.shows_key(&link.row))
            || self.attempted(record).contains(&true)
    }

    /// A record as this reader is sent it.
    pub fn masked(&self, record: &Verified<Record>) -> Masked {
        Masked::showing(record, &self.shown_parts(record))
    }
}

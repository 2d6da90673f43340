//! Which rows a role sees.

use std::sync::Arc;

use lineage_proof::value::Row;

use crate::domain::{Domain, Role, Rows};
use crate::language::{Bound, Inputs, Live, State, holds};

/// Whether the role's `rows` holds for `row`, for the user in `inputs`. An error hides the row.
pub fn shows_row(domain: &Domain, role: &Role, inputs: &Inputs, state: &dyn State, row: &Arc<Row>) -> bool {
    let Some(sees) = domain.sees(role, &row.key.entity).filter(|_| !role.audits) else { return role.audits };
    let user = inputs.user.as_text().filter(|user| !user.is_empty());
    match (&sees.rows, domain.entity(&row.key.entity)) {
        (Rows::All, _) => true,
        (Rows::Own, Some(entity)) => {
            user.is_some() && entity.owners.iter().any(|field| row.get(field).as_text() == user)
        }
        (Rows::Own, None) => user.is_some() && row.owner.as_ref() == user,
        (Rows::Where(rule), _) => {
            let live = Live { reaches_removed: true, ..Live::new(state, inputs) };
            holds(&rule.expr, &live, &[Bound::Row(row.clone())]) == Ok(true)
        }
    }
}

//! Erasing one user in every domain.

use lineage_api::{ErasePersonBody, Id};
use lineage_ledger::Ledger;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Result, forbidden};
use lineage_ledger::read::{ErasureReport, views};
use lineage_proof::value::Name;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::people::{self, EraseBody};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PersonErased {
    pub domains: Vec<DomainErased>,
    /// How many more domains the log has, in which the caller may not erase. Nothing was looked for there.
    pub other_domains: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DomainErased {
    pub domain: String,
    pub erasure: ErasureReport,
}

/// Each domain has an erasure of its own. If one fails, those before it stand, and running this again does the rest.
pub fn erase(
    ledger: &Ledger,
    caller: &Caller,
    user: &Name,
    by: Option<Name>,
    ErasePersonBody { reason, dry_run }: ErasePersonBody,
) -> Result<PersonErased> {
    let (names, total) = ledger.read(|snapshot| {
        let mut views = views(snapshot, caller, &ActingAs::default())?;
        views.retain(|view| view.may_erase(caller));
        Ok((views.iter().map(|view| view.book.name.to_string()).collect::<Vec<_>>(), snapshot.domains().count()))
    })?;
    if names.is_empty() {
        return Err(forbidden("this token may erase in no domain"));
    }
    let mut domains = Vec::new();
    for domain in names {
        let user = Some(Id(user.clone()));
        let body = EraseBody { reason: reason.clone(), user, entity: None, id: None, effect_id: None, dry_run };
        let (erasure, _) =
            people::erase(ledger, caller, &domain, by.clone(), body).map_err(|error| error.at(&domain))?;
        domains.push(DomainErased { domain, erasure });
    }
    Ok(PersonErased { other_domains: total - domains.len(), domains })
}

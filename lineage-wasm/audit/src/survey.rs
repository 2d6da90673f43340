//! A restricted reader's check of all that they see: each decision, and the whole chain of each row.

use std::collections::BTreeSet;

use lineage_proof::verify::{Claim, Claims, Verdict};

use super::replayed::Replayed;
use super::{CheckError, Client, Transport};

impl<T: Transport> Client<T> {
    pub async fn survey(&mut self) -> Result<Claims, CheckError> {
        let first = self.list(vec![("limit", "1".into())]).await?;
        if first.audits() {
            return Err(CheckError::Unusable(
                "the server refused a full audit to a role that audits the domain".into(),
            ));
        }
        let (records, mut claims, mut replayed) =
            (self.everything(first.shown.size, |_| {}).await?, first.claims, Replayed::default());
        let (domain, rows): (_, BTreeSet<_>) = (
            first.shown.versions.newest(),
            records.iter().flat_map(|record| record.links()).map(|link| link.row).collect(),
        );
        for record in &records {
            domain
                .role(&first.shown.reader.role)
                .iter()
                .try_for_each(|role| lineage_rules::access::check_owed(domain, role, None, record))?;
            replayed.check(&first.shown.versions, record, None)?;
        }
        let mut opened = 0;
        for row in &rows {
            let mut page = match self.row(row, None).await {
                Err(error) if first.confined && error.is_not_found() => continue,
                page => page?,
            };
            while self.older(&mut page).await? {}
            if page.claims.verdict() != Verdict::Verified {
                return Ok(page.claims);
            }
            opened += 1;
        }
        if !records.is_empty() {
            claims.hold(
                Claim::Intact,
                format!(
                    "The bytes of the {} that the role {} sees match the hashes.",
                    super::page::counted(records.len()),
                    first.shown.reader.role
                ),
            );
            claims.hold(
                Claim::NoGaps,
                format!(
                    "The links of each row ({opened} in all) are unbroken. Which rows a role sees is the server's word."
                ),
            );
        }
        replayed.claim(&mut claims);
        Ok(claims)
    }
}

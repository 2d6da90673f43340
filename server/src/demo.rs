//! The demo's log: an agent's episode, two domains with their stories, and a lender.

mod episode;
mod lender;

use lineage_intake::{ProposalLine, Tally, import_proposals, read_json};
use lineage_ledger::brand::{Branding, Colour, Logo};
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::{Batch, Ledger};
use lineage_proof::log::Kind;
use lineage_proof::value::Name;
use lineage_rules::domain::DomainFile;

const STORIES: [(&str, &str); 2] = [
    (include_str!("../../public/demo/deals.yaml"), include_str!("../../public/demo/deals.proposals.jsonl")),
    (include_str!("../../public/demo/invest.yaml"), include_str!("../../public/demo/invest.proposals.jsonl")),
];

/// Loads what the log lacks. Gives domain, role and user for each proposal, the busiest first: a role's first is its demo user.
pub fn load(ledger: &Ledger, applications: u32) -> Result<Vec<[Name; 3]>> {
    ledger.write_alone(|batch| match batch.db.meta("demo")? {
        // The demo answers without a token, so it must never open a real log.
        None if batch.size() > 0 => {
            Err(Class::Startup.because("this folder holds a log that is not the demo's; name an empty one"))
        }
        _ => batch.db.set_meta("demo", "1"),
    })?;
    ledger.write_alone(|batch| {
        let commits = if batch.size() == 0 { episode::commits() } else { Vec::new() };
        commits.iter().try_for_each(|commit| batch.commit(commit, Kind::World).map(drop))
    })?;
    let mut users = Vec::new();
    for (file, proposals) in STORIES {
        let domain = DomainFile::parse(file).map_err(internal)?.domain;
        if ledger.read(|snapshot| Ok(snapshot.book(&domain.name).is_err()))? {
            ledger.write_alone(|batch| batch.add_version(&domain, None, None))?.map_err(internal)?;
        }
        import_proposals(ledger, &domain.name, proposals.as_bytes(), &mut Tally::default())?;
        users.extend(proposers(&domain.name, proposals)?);
    }
    lender::load(ledger, applications)?;
    users.extend(proposers(lender::DOMAIN, lender::STORY)?);
    ledger.write_alone(|batch| brand(batch))?;
    let all = users.clone();
    users.sort_by_key(|user| std::cmp::Reverse(all.iter().filter(|other| *other == user).count()));
    Ok(users)
}

/// Each domain's colour and logo. Their names and contacts are those of their `controller`.
const BRANDS: [(&str, [u8; 3], &[u8]); 3] = [
    ("deals", [0xd9, 0x6a, 0x1b], include_bytes!("../../public/demo/deals.png")),
    ("invest", [0x6b, 0x3f, 0xc4], include_bytes!("../../public/demo/invest.png")),
    (lender::DOMAIN, [0x0b, 0x6e, 0x7f], include_bytes!("../../public/demo/loans.png")),
];

/// What someone has set since is left alone.
fn brand(batch: &Batch) -> Result<()> {
    for (domain, accent, logo) in BRANDS {
        if Branding::stored(batch, Some(domain))?.is_none() {
            let (accent, logo) = (Some(Colour(accent)), Some(Logo::new(logo.into())?));
            Branding { accent, logo, ..Branding::default() }.save(batch, Some(domain))?;
        }
    }
    Ok(())
}

/// Domain, role and user of each line.
fn proposers(domain: &str, proposals: &str) -> Result<Vec<[Name; 3]>> {
    let lines = proposals.lines().map(|line| read_json::<ProposalLine>(line.as_bytes()));
    lines.map(|line| line.map(|line| [domain.into(), line.role, line.user.0])).collect()
}

//! The demo's lender: half a year of invented applications, under two versions of its policy.

use lineage_intake::{ProposalLine, read_json};
use lineage_ledger::error::{Result, internal};
use lineage_ledger::{Batch, Ledger, Sender};
use lineage_proof::log::Digest;
use lineage_proof::value::{Decimal, Name, Time};
use lineage_rules::domain::DomainFile;
use serde::Serialize;

pub const DOMAIN: &str = "loans";
const POLICY: &str = include_str!("../../../examples/loans.yaml");
/// The applications that the demo's questions lead to. They come last.
pub const STORY: &str = include_str!("../../../public/demo/loans.proposals.jsonl");
/// What the policy says now, and what its first version said.
const REVISED: [(&str, &str); 2] = [("maxShare: 0.35", "maxShare: 0.4"), ("10.9, 15000", "11.4, 12000")];

/// 1 December 2025, and 180 days, in seconds.
const START: i64 = 1_764_547_200;
const SPAN: i64 = 180 * 86_400;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Application {
    born: String,
    employed_since: String,
    country: &'static str,
    postcode: String,
    income: u32,
    amount: u32,
    months: u32,
    utilisation: Option<String>,
    late_payments: u32,
    sex: &'static str,
}

impl Application {
    /// The same `number` always gives the same application: each byte of its hash is one draw.
    fn invented(number: u32) -> Self {
        let draws = Digest::of(format!("application {number}")).0;
        let below = |draw: usize, limit: u32| u32::from(draws[draw]) * limit / 256;
        // The lesser of two draws, so that small values are the commoner.
        let low = |draw: usize, limit: u32| below(draw, limit).min(below(draw + 1, limit));
        let age = 18 + low(0, 55);
        let day = |year: u32, draw: usize| format!("{year}-{:02}-{:02}", 1 + below(draw, 11), 1 + below(draw + 1, 28));
        Self {
            born: day(2026 - age, 2),
            employed_since: day(2025 - below(4, (age - 17).min(12)), 5),
            country: if draws[7] < 6 { "PT" } else { ["ES", "ES", "FR", "DE"][below(8, 4) as usize] },
            postcode: format!("{:05}", 1_000 + below(9, 256) * 190),
            income: 1_100 + 50 * low(10, 110),
            amount: 1_000 + 250 * low(12, 90),
            months: 12 * (1 + below(14, 5)),
            // With no credit file the score cannot be worked out, and a person looks.
            utilisation: (draws[15] >= 5).then(|| Decimal::new(low(16, 100).into(), 2).to_string()),
            late_payments: low(18, 7).saturating_sub(3),
            sex: ["f", "m"][below(20, 2) as usize],
        }
    }
}

/// Logs all of it at once, unless the log has it already.
pub fn load(ledger: &Ledger, applications: u32) -> Result<()> {
    if ledger.read(|snapshot| Ok(snapshot.book(DOMAIN).is_ok()))? {
        return Ok(());
    }
    let first = REVISED.iter().fold(POLICY.to_owned(), |policy, (now, then)| policy.replace(now, then));
    let revised_at = applications / 2;
    ledger.write_alone(|batch| {
        add_version(batch, &first)?;
        (0..revised_at).try_for_each(|number| apply(batch, number, applications))?;
        add_version(batch, POLICY)?;
        (revised_at..applications).try_for_each(|number| apply(batch, number, applications))?;
        STORY.lines().try_for_each(|line| read_json::<ProposalLine>(line.as_bytes())?.take(batch, DOMAIN).map(drop))
    })
}

fn add_version(batch: &mut Batch, file: &str) -> Result<()> {
    let domain = DomainFile::parse(file).map_err(internal)?.domain;
    batch.add_version(&domain, None, None)?.map(drop).map_err(internal)
}

fn apply(batch: &mut Batch, number: u32, of: u32) -> Result<()> {
    let sender = Sender {
        effect_id: Some(format!("a{}", number + 1).into()),
        user: Some(format!("applicant_{}", number + 1).into()),
        role: Some(Name::new("applicant")),
        at: Time::new(START + SPAN * i64::from(number) / i64::from(of), 0),
        ..Sender::default()
    };
    let params = serde_json::to_value(Application::invented(number)).map_err(internal)?;
    batch.propose(DOMAIN, &sender, "apply", &params).map(drop)
}

//! An audit whose hashing is done apart from its replay, as in the app's two workers, says what one pass says.

use futures_util::{Stream, StreamExt, TryStreamExt};
use lineage_audit::{Audit, CheckError, Client, Piece, Ranges, Reply, Report, Transport, Trust};
use lineage_proof::log::{Checkpoint, Digest, Leaf};
use lineage_proof::record::bundle::{Bundle, Run, RunItem};
use lineage_proof::record::{Closing, Draft, Sealed, Status};
use lineage_proof::verify::{Claim, KeySource, Verdict, Verified, hash_bundle, open_checkpoint, read_hashed};
use serde_json::json;

use crate::audits::{assert_fails, invest, key, sign};
use crate::indexer::Indexer;

/// Entries to a reply.
const BUNDLE: usize = 8;

/// Serves a log, and hashes it as the second worker does.
struct Apart {
    log: Bundle,
    /// The proving side dies after handing over this many pieces.
    pieces: usize,
    /// What it proves into, if not the audit's checkpoint.
    checkpoint: Option<Verified<Checkpoint>>,
}

impl Transport for Apart {
    async fn send(&self, path: &str, _: Option<String>) -> Result<Reply, String> {
        if path.starts_with("/tlog") {
            return Err("it serves no tiles".into());
        }
        let from = path.split(['?', '&']).find_map(|pair| pair.strip_prefix("from=")?.parse().ok()).unwrap_or(0);
        let runs = self.log.runs.iter().skip(from).take(BUNDLE).cloned().collect();
        Ok(Reply { status: 200, body: Bundle { runs, ..self.log.clone() }.to_bytes() })
    }

    fn proved(
        &self,
        ranges: Ranges,
        checkpoint: Verified<Checkpoint>,
    ) -> impl Stream<Item = Result<Piece, CheckError>> {
        let checkpoint = self.checkpoint.clone().unwrap_or(checkpoint);
        let read = move |bundle: Bundle| read_hashed(&hash_bundle(&bundle), checkpoint.clone()).unwrap();
        Piece::of_all(ranges.bundles(self).map_ok(read)).take(self.pieces)
    }
}

impl Apart {
    fn new(log: Bundle) -> Self {
        Self { log, pieces: usize::MAX, checkpoint: None }
    }

    fn audit(self) -> Report {
        let mut client = Client::new(self, "invest", Trust::given(key().verifier()));
        pollster::block_on(client.audit(|_, _| {})).unwrap()
    }
}

/// With a revision of the index in each bundle's reach, which rests on the salts and the leaves that cross over.
fn indexed(drafts: Vec<Draft>) -> Bundle {
    let mut log = sign(drafts);
    log.cover.index = Some(Indexer::new(&log).revise(5).revise(20).up_to_date().for_audit());
    log
}

/// Gives the report, which must be that of one pass.
#[track_caller]
fn same_report(log: Bundle) -> Report {
    let mut trust = Trust::given(key().verifier());
    let audit = Audit::new("invest", trust.admit(&log).unwrap(), KeySource::Given);
    let mut audit = audit.with_index(&log, &trust).unwrap();
    let stopped = audit.take(&log).err();
    let (one, two) = (audit.finish(stopped.map(Into::into)), Apart::new(log).audit());
    assert_eq!(
        (one.verdict, one.claims.fault(), json!(one.counts)),
        (two.verdict, two.claims.fault(), json!(two.counts))
    );
    two
}

fn sealed(run: &mut Run) -> &mut Sealed {
    let RunItem::Record(sealed) = &mut run.items[0] else { panic!("it holds a leaf") };
    sealed
}

#[test]
fn an_honest_log_is_verified_with_its_index() {
    let report = same_report(indexed(invest()));
    assert_eq!((report.verdict, report.counts.replayed), (Verdict::Verified, 34));
    assert!(report.claims.holds(Claim::NothingNewer));
}

#[test]
fn any_changed_byte_of_a_record_gives_the_fault_of_one_pass() {
    let mut honest = sign(invest()[..10].to_vec());
    let Sealed { envelope, parts } = sealed(&mut honest.runs[9]).clone();
    for position in (0..envelope.len() + parts.len()).step_by(13) {
        let mut log = honest.clone();
        let Sealed { envelope, parts } = sealed(&mut log.runs[9]);
        *envelope.iter_mut().chain(parts).nth(position).unwrap() ^= 1;
        assert_ne!(same_report(log).verdict, Verdict::Verified, "byte {position}");
    }
}

#[test]
fn a_changed_run_gives_the_fault_of_one_pass() {
    let fault = |lie: &dyn Fn(&mut Vec<Run>)| {
        let mut log = indexed(invest());
        lie(&mut log.runs);
        same_report(log).claims.fault().map(|fault| (fault.claim, fault.entry.unwrap()))
    };
    let withhold = |run: &mut Run, at: usize| {
        let closed = sealed(run).close(|position| (position == at).then_some(Closing::Withheld)).unwrap();
        *sealed(run) = closed;
    };
    assert_eq!(fault(&|runs| withhold(&mut runs[17], 0)), Some((Claim::Complete, 17)));
    assert_eq!(fault(&|runs| withhold(&mut runs[17], 2)), Some((Claim::Complete, 17)));
    assert_eq!(fault(&|runs| runs[17].items = runs[16].items.clone()), Some((Claim::Logged, 17)));
    assert_eq!(fault(&|runs| runs[17].previous = Digest::default()), Some((Claim::Logged, 17)));
    assert_eq!(fault(&|runs| runs[17].proof[0] = Digest::default()), Some((Claim::Logged, 17)));
    assert_eq!(fault(&|runs| runs[17].items.clear()), Some((Claim::Logged, 17)));
    assert_eq!(fault(&|runs| runs[17].start = u64::MAX), Some((Claim::NoGaps, 17)));
    assert_eq!(fault(&|runs| runs.swap(17, 18)), Some((Claim::NoGaps, 17)));
    assert_eq!(fault(&|runs| runs.truncate(17)), Some((Claim::NoGaps, 17)));
    let only_its_leaf = |runs: &mut Vec<Run>| {
        let (record, entry) = (sealed(&mut runs[17]).digest(), runs[18].previous);
        runs[17].items = vec![RunItem::Leaf(Leaf::new(invest()[17].kind(), "invest".into(), record, entry))];
    };
    assert_eq!(fault(&only_its_leaf), Some((Claim::NoGaps, 17)));
}

#[test]
fn a_false_verdict_is_reported_before_a_later_record_that_fails_its_proof() {
    let mut drafts = invest();
    drafts[11].envelope.status = Some(Status::Confirmed);
    let mut log = sign(drafts);
    sealed(&mut log.runs[12]).parts[1] ^= 1;
    assert_fails(&same_report(log).claims, Claim::Replayed, 11, "verdict");
}

#[test]
fn a_proving_side_that_stops_anywhere_leaves_the_log_not_checked() {
    let log = sign(invest());
    let later = log.runs.len() - BUNDLE;
    let all = later + later.div_ceil(BUNDLE) + 1;
    for pieces in [0, 1, 2, BUNDLE + 1, all - 1] {
        let report = Apart { pieces, ..Apart::new(log.clone()) }.audit();
        assert_eq!(report.verdict, Verdict::Unchecked, "after {pieces}");
        assert!(report.claims.get(Claim::Logged).reason.contains("stopped before their end"));
    }
    assert_eq!(Apart { pieces: all, ..Apart::new(log) }.audit().verdict, Verdict::Verified);
}

#[test]
fn runs_that_were_proved_into_another_checkpoint_are_refused() {
    let mut drafts = invest();
    drafts[30].envelope.role = None;
    let (mut log, fork) = (sign(invest()), sign(drafts));
    log.runs[BUNDLE..].clone_from_slice(&fork.runs[BUNDLE..]);
    let checkpoint = open_checkpoint(&fork.checkpoint, &key().verifier()).ok();
    let report = Apart { checkpoint, ..Apart::new(log) }.audit();
    assert_fails(&report.claims, Claim::Logged, BUNDLE as u64, "another checkpoint");
}

#[test]
fn only_a_whole_message_is_read() {
    let log = sign(invest());
    let checkpoint = open_checkpoint(&log.checkpoint, &key().verifier()).unwrap();
    let message = hash_bundle(&log);
    assert!(read_hashed(&message, checkpoint.clone()).is_some());
    for broken in [&message[..message.len() - 1], &message[1..], &log.to_bytes()[..], &message[..0]] {
        assert!(read_hashed(broken, checkpoint.clone()).is_none());
    }
}

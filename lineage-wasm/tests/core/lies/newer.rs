//! Lies about what is newest, and what the index of heads tells a reader.

use lineage_audit::{Audit, Subject, Trust};
use lineage_proof::heads::tree::top_level;
use lineage_proof::heads::{Cell, MemoryCells, PageProof, Revisions};
use lineage_proof::log::{Digest, Kind, SigningKey, merkle};
use lineage_proof::record::bundle::{Bundle, CarriedIndex};
use lineage_proof::record::{Draft, Envelope, Record, Tag};
use lineage_proof::value::{RowKey, Value};
use lineage_proof::verify::{Claim, Claims, KeySource, Standing, Verdict};
use lineage_rules::access::Reader;
use lineage_rules::review::Outcome;
use serde_json::json;

use super::{ben, claims, withhold};
use crate::audits::{assert_fails, key};
use crate::book::{Book, auditor};
use crate::indexer::{Indexer, MADE, time};
use crate::law::{pay, wallets};
use crate::relay::Log;
use crate::scenarios::story;

fn customer() -> Reader {
    Reader::new("customer", "user_x")
}

fn decision(effect_id: &str) -> Subject {
    Subject::Decision(effect_id.into())
}

/// The refusal `e29` is appealed (32), a message is sent (33), and a review (34) has it decided again (35).
fn case() -> Book {
    let mut book = story("deals");
    book.appeal("e29", ("customer", "user_x"), "I was away").unwrap();
    book.message_about("e29", ("support", "sam"));
    book.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();
    book
}

fn without(entry: u64) -> impl Fn(usize, &mut Bundle) -> bool {
    move |_, bundle| {
        bundle.runs.retain(|run| run.start != entry);
        bundle.cover.items.retain(|item| *item != entry);
        true
    }
}

fn audited(log: &Log, index: CarriedIndex) -> Claims {
    audited_since(log, index, None)
}

fn audited_since(log: &Log, index: CarriedIndex, index_checkpoint: Option<String>) -> Claims {
    let mut bundle = log.signed.clone();
    bundle.cover.index = Some(index);
    let mut trust = Trust { index_checkpoint, ..Trust::given(key().verifier()) };
    let audit = Audit::new(&bundle.cover.domain, trust.admit(&bundle).unwrap(), KeySource::Given);
    let mut audit = audit.with_index(&bundle, &trust).unwrap();
    let stopped = audit.take(&bundle).err();
    audit.finish(stopped.map(Into::into)).claims
}

#[track_caller]
fn assert_named(claims: &Claims, words: &str) {
    let fault = claims.fault().expect("nothing failed");
    assert!(fault.claim == Claim::NothingNewer && fault.reason.contains(words), "{fault}");
}

#[test]
fn an_honest_index_holds_as_of_its_date_on_a_page_and_in_an_audit() {
    let log = Log::indexed(case(), |index| (1..=36).fold(index, Indexer::revise));
    for subject in [decision("e29"), Subject::Row(RowKey::new("Deal", "deal_44"))] {
        let claims = claims(log.open(&auditor(), &subject, &|_, _| true));
        assert_eq!((claims.verdict(), claims.as_of()), (Verdict::Verified, Some(time(MADE + 10))));
    }
    let claims = audited(&log, log.index().for_audit());
    assert!(claims.get(Claim::NothingNewer).reason.contains("(36 in all)"), "{claims:?}");
}

#[test]
fn a_revision_just_behind_the_log_covers_a_page_as_of_its_own_time() {
    for size in 29..36 {
        let log = Log::indexed(case(), |index| index.revise(size));
        assert_eq!(claims(log.open(&customer(), &decision("e29"), &|_, _| true)).as_of(), Some(time(MADE)));
    }
}

#[test]
fn with_no_index_a_page_says_that_newer_records_were_not_checked() {
    let claims = claims(Log::new(case()).open(&customer(), &decision("e29"), &without(34)));
    let newer = claims.get(Claim::NothingNewer);
    assert_eq!((newer.standing, claims.as_of()), (Standing::NotChecked, None));
    assert_eq!(newer.reason, "Whether newer records were left out was not checked.");
}

#[test]
fn a_page_names_no_entry_past_what_is_proved() {
    let named = |log: Log, left_out: u64| {
        let page = log.open(&customer(), &decision("e29"), &without(left_out)).unwrap();
        assert_eq!(page.claims.verdict(), Verdict::Verified);
        page.shown.document(Default::default()).size - 1
    };
    assert_eq!(named(Log::new(case()), 34), 29);
    assert_eq!(named(Log::indexed(case(), |index| index.revise(33)), 34), 32);
    assert_eq!(named(Log::indexed(case(), Indexer::up_to_date), 36), 35);
}

#[test]
fn a_dropped_newest_record() {
    let (log, account) = (Log::indexed(story("invest"), Indexer::up_to_date), RowKey::new("Account", "acc_ben"));
    let lineage: Vec<_> = log.lineage(&account).iter().map(|record| record.index).collect();
    for kept in 1..lineage.len() {
        let last = lineage[kept - 1];
        let opened = |proves_own: bool| {
            claims(log.open(&ben(), &Subject::Row(account.clone()), &|_, bundle| {
                bundle.runs.retain(|run| run.start <= last);
                bundle.cover.items.truncate(kept);
                if proves_own {
                    bundle.cover.index = Some(log.index().for_page(&[last]));
                }
                true
            }))
        };
        assert_fails(&opened(true), Claim::NothingNewer, last, "a newer record of Account acc_ben was left out");
        assert_fails(&opened(false), Claim::NothingNewer, last, "the index does not prove that");
    }
}

#[test]
fn a_dropped_reversal() {
    let log = Log::indexed(story("invest"), Indexer::up_to_date);
    let undoes =
        |record: &&lineage_proof::verify::Verified<Record>| record.undone().named.iter().any(|id| *id == "e24");
    let reversal = log.book.records.iter().find(undoes).unwrap().index;
    let dropped = claims(log.open(&ben(), &decision("e24"), &without(reversal)));
    assert_fails(&dropped, Claim::NothingNewer, 24, "its reversal was left out");
    let nameless =
        claims(log.open(&ben(), &decision("e24"), &|_, bundle| withhold(bundle, &[Tag::Target, Tag::Fallen])));
    assert_fails(&nameless, Claim::NothingNewer, 24, "its reversal was left out");
}

#[track_caller]
fn assert_missed(kind: Kind) {
    let log = Log::indexed(case(), Indexer::up_to_date);
    let entry = log.book.records.iter().rfind(|record| record.kind() == kind).unwrap().index;
    let claims = claims(log.open(&customer(), &decision("e29"), &without(entry)));
    assert_fails(&claims, Claim::NothingNewer, 29, "an appeal, a review or a message about it was left out");
}

#[test]
fn a_dropped_appeal() {
    assert_missed(Kind::Appeal);
}

#[test]
fn a_dropped_message() {
    assert_missed(Kind::Message);
}

#[test]
fn a_dropped_review() {
    assert_missed(Kind::Review);
}

#[test]
fn a_dropped_decision_of_a_review() {
    assert_missed(Kind::Decision);
}

#[test]
fn a_dropped_reversal_of_the_decision_of_a_review() {
    let mut book = case();
    book.take(
        &json!({"id": "undo", "reverse": "again-e29", "user": "sam", "role": "support", "at": "2027-02-01T00:00:00Z"}),
    );
    let log = Log::indexed(book, Indexer::up_to_date);
    assert!(claims(log.open(&customer(), &decision("e29"), &|_, _| true)).holds(Claim::NothingNewer));
    assert_fails(&claims(log.open(&customer(), &decision("e29"), &without(36))), Claim::NothingNewer, 35, "reversal");
}

#[test]
fn dropped_newer_rules() {
    let mut book = story("invest");
    book.add_version(&crate::scenarios::read("public/demo/invest.yaml").replace("< 80", "< 70"));
    let log = Log::indexed(book, Indexer::up_to_date);
    assert_fails(&claims(log.open(&ben(), &decision("e24"), &without(35))), Claim::NothingNewer, 35, "newer rules");
}

#[test]
fn a_false_revision() {
    // The operator leaves the review out of the cell, so that the page which lacks it passes.
    let log = Log::indexed(case(), |mut index| {
        index = index.revise(34);
        index.records[34].draft.parts.retain(|part| part.label.tag != Tag::Target);
        index.up_to_date()
    });
    let only_there = |request, bundle: &mut Bundle| request > 0 || without(34)(request, bundle);
    assert!(claims(log.open(&customer(), &decision("e29"), &only_there)).holds(Claim::NothingNewer));
    assert_fails(&audited(&log, log.index().for_audit()), Claim::NothingNewer, 35, "revision 1 of the index is false");
    assert_named(&claims(log.open(&customer(), &decision("e29"), &|_, _| true)), "the revision is false");
}

#[test]
fn a_stale_revision() {
    let log = Log::indexed(case(), |index| index.revise(34).up_to_date());
    let served = |index: CarriedIndex| {
        claims(log.open(&customer(), &decision("e29"), &|request, bundle| {
            bundle.cover.index = bundle.cover.index.as_ref().map(|_| index.clone());
            request > 0 || (without(34)(request, bundle) && without(35)(request, bundle))
        }))
    };
    assert_named(&served(log.index().for_page_at(0, &[29])), "stale or false: it is not the last");

    let mut earlier = Indexer::new(&log.signed).revise(34);
    earlier.dated = Some(MADE + 10);
    assert_named(&served(earlier.for_page(&[29])), "stale: it is dated as the newest, but the log has gone past it");

    let gone_back = log.index().clone().revise(34);
    assert_named(&audited(&log, gone_back.for_audit()), "revision 2 of the index is stale");
}

#[test]
fn a_stale_reply_that_was_true_once_does_not_hold_now() {
    for dated in [MADE - 3600, MADE + 3600] {
        let log = Log::indexed(case(), |index| {
            let mut index = index.up_to_date();
            index.dated = Some(dated);
            index
        });
        let claims = claims(log.open(&customer(), &decision("e29"), &|_, _| true));
        assert_eq!(claims.as_of(), None);
        assert!(claims.get(Claim::NothingNewer).reason.starts_with("The proof is stale"), "{claims:?}");
    }
}

#[test]
fn a_split_view() {
    // In the other history, the review refuses.
    let mut other = story("deals");
    other.appeal("e29", ("customer", "user_x"), "I was away").unwrap();
    other.review("e29", ("support", "sam"), Outcome::Reject).unwrap();
    let (log, other) = (Log::indexed(case(), Indexer::up_to_date), Log::indexed(other, Indexer::up_to_date));
    let mixed = claims(log.open(&customer(), &decision("e29"), &|_, bundle| {
        bundle.cover.index = Some(other.index().for_page(&[29]));
        true
    }));
    assert_named(&mixed, "the view is split");
    assert_named(&audited(&log, other.index().for_audit()), "the view is split");

    // An auditor is sent true revisions, under the checkpoint of an index that holds others.
    let shown = CarriedIndex { checkpoint: other.index().note(), ..log.index().for_audit() };
    assert_named(&audited(&log, shown), "the view is split");
}

#[test]
fn a_split_view_of_the_index_alone_fails_an_audit_that_is_given_the_other() {
    let log = Log::indexed(case(), |index| index.revise(20).up_to_date());
    let since = |seen: Indexer| audited_since(&log, log.index().for_audit(), Some(seen.note()));
    assert!(since(Indexer::new(&log.signed).revise(20)).holds(Claim::NothingNewer));
    let mut shown = Indexer::new(&log.signed).revise(20);
    shown.records[34].draft.parts.retain(|part| part.label.tag != Tag::Target);
    assert_named(&since(shown.up_to_date()), "the view is split: the index does not extend the 2 revisions");
}

#[test]
fn a_revision_that_is_kept_from_an_audit() {
    let log = Log::indexed(case(), |index| index.revise(20).up_to_date());
    let mut index = log.index().for_audit();
    let mut revisions = Revisions::from_text(&index.proof).unwrap();
    revisions.all.pop();
    index.proof = revisions.to_text();
    assert_named(&audited(&log, index), "revision 1 of the index was not sent");
}

#[test]
fn an_index_that_another_key_signed() {
    let log = Log::indexed(case(), Indexer::up_to_date);
    let thief = SigningKey::new("test.example/index", &[9; 32]).unwrap();
    let claims = claims(log.open(&customer(), &decision("e29"), &|_, bundle| {
        let index = bundle.cover.index.as_mut().unwrap();
        index.checkpoint = thief.sign(&format!("{}\n", index.checkpoint.split("\n\n").next().unwrap()));
        true
    }));
    assert_named(&claims, "not signed by the key");
}

#[test]
fn no_byte_of_a_proof_can_change_unseen() {
    use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
    let log = Log::indexed(case(), |index| index.revise(9).revise(33));
    let honest = log.index().for_page(&[29]);
    let bytes = BASE64.decode(&honest.proof).unwrap();
    let key = key().verifier();
    let main = lineage_proof::verify::open_checkpoint(&log.signed.checkpoint, &key).unwrap();
    let records = &log.index().records;
    let holds = |bytes: &[u8]| {
        let carried = CarriedIndex { proof: BASE64.encode(bytes), ..honest.clone() };
        let heads = lineage_proof::verify::Heads::open(&carried, &key, &main, "deals").ok().flatten();
        heads.is_some_and(|heads| heads.check_decision(&records[29], &[&records[32]]).is_ok())
    };
    assert!(holds(&bytes));
    for position in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[position] ^= 1;
        assert!(!holds(&altered), "byte {position}");
    }
}

#[test]
fn a_cell_does_not_tell_whether_a_hidden_row_has_later_records() {
    // Each payment joins both wallets. Only the last is the newest of Bob's, which Ann does not see.
    let mut book = wallets();
    (0..40).for_each(|number| pay(&mut book, &format!("p{number}"), "ann", "bob"));
    let log = Log::indexed(book, Indexer::up_to_date);
    let ann = Reader::new("holder", "ann");
    let mut bits = Vec::new();
    for number in 0..39 {
        let page = log.open(&ann, &decision(&format!("p{number}")), &|_, _| true).unwrap();
        let record = &page.shown.items[0];
        assert_eq!((record.hidden_links(), record.salts.link_bits[1]), (1, 0));
        bits.push(PageProof::from_text(&log.index().for_page(&[record.index]).proof).unwrap().cells[0].cell.links[1]);
    }
    let set = bits.iter().filter(|bit| **bit == 1).count();
    assert!((10..30).contains(&set), "the same fact reads as {bits:?}");
}

#[test]
fn what_only_staff_see_moves_no_cell() {
    let log = Log::indexed(case(), Indexer::up_to_date);
    let cell_after = |kind: Option<Kind>| {
        let mut cells = MemoryCells::default();
        log.index().records.iter().for_each(|record| cells.take(record, 0).unwrap());
        if let Some(kind) = kind {
            let mut draft = Draft::new(Envelope::new(kind, "deals".into(), None, time(MADE)));
            draft.note(Tag::Target, Value::text("e29"));
            cells.take(&Record { index: 36, digest: Digest::default(), draft }, 0).unwrap();
        }
        cells.prove(29).unwrap().cell
    };
    for kind in [Kind::Assignment, Kind::Retention, Kind::File, Kind::Reversal] {
        assert_eq!(cell_after(Some(kind)), cell_after(None), "{kind:?}");
    }
    assert_eq!(cell_after(Some(Kind::Correction)).followers, cell_after(None).followers + 1);
}

#[test]
fn the_paged_tree_is_the_plain_one_at_every_size_and_in_any_batches() {
    let record = |index: u64| {
        let mut draft = Draft::new(Envelope::new(Kind::Recorded, "d".into(), None, time(MADE)));
        draft.salts.head = [index as u8; 16];
        Record { index: 3 * index, digest: Digest::default(), draft }
    };
    let leaf = |index: u64| {
        let mut bytes = Vec::new();
        Cell::default().put_leaf(&mut bytes, &[index as u8; 16], 3 * index);
        merkle::leaf_hash(&bytes)
    };
    let leaves: Vec<_> = (0..4200).map(leaf).collect();
    for ends in [(1..=40).collect(), vec![16, 256, 257, 4096, 4097], vec![1, 300, 4200]] {
        let (mut cells, mut count) = (MemoryCells::default(), 0);
        for end in ends {
            (count..end).for_each(|index| cells.take(&record(index), 0).unwrap());
            count = end;
            let root = cells.head().unwrap().root;
            assert_eq!(root, merkle::root(&leaves[..end as usize]), "{end} cells, {} levels", top_level(end));
            for position in [0, end / 2, end - 1] {
                let proof = cells.prove(3 * position).unwrap().proof;
                assert!(merkle::verify_inclusion(position, end, &leaves[position as usize], &proof, &root));
            }
        }
    }
}

#[test]
fn a_fault_file_proves_a_log_that_went_back_or_an_index_that_forked_and_nothing_less() {
    let log = Log::new(case());
    let note = |sizes: &[u64], dated: i64| {
        let mut index = sizes.iter().copied().fold(Indexer::new(&log.signed), Indexer::revise);
        index.dated = Some(dated);
        index.note()
    };
    let confirmed = |earlier: String, later: String| {
        let fault = Claim::NotRewritten.fails(None, "the monitor says so");
        let fork = json!({"earlier": earlier, "later": later, "root": null, "proof": []});
        let key = key().verifier().to_string();
        let file = json!({"lineageFault": 1, "domain": "deals", "key": key, "fault": fault, "fork": fork});
        let section = lineage_audit::Inspection::default().evidence(file.to_string().as_bytes(), |_, _| {});
        section.ok().map(|section| section.claims.fault().unwrap().reason)
    };
    let seen = || note(&[20, 30], MADE);
    assert!(confirmed(seen(), note(&[20], MADE + 301)).unwrap().contains("has gone back"));
    assert!(confirmed(seen(), note(&[20, 31], MADE)).unwrap().contains("two histories"));
    for innocent in [note(&[20], MADE + 300), note(&[20], MADE - 900), seen(), note(&[20, 30, 31], MADE + 900)] {
        assert_eq!(confirmed(seen(), innocent), None);
    }
}

//! Changes of key and origin, and what a thief who holds only the old key can make a reader believe.

use lineage_audit::{CheckError, Trust};
use lineage_proof::log::{Checkpoint, Digest, KeyChange, KeyStatement, LogKey, SigningKey};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::evidence::{Evidence, Manifest, Scope};
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, KeySource};
use lineage_reader::{Expected, check_file};

use crate::audits::{invest, sign};

const OLD: u8 = 1;
const NEW: u8 = 2;
const THIRD: u8 = 3;
const THIEF: u8 = 9;

fn key(seed: u8) -> SigningKey {
    SigningKey::new("log,example", &[seed; 32]).unwrap()
}

fn state(entry: u64, from: u8, change: KeyChange, signer: u8) -> KeyStatement {
    KeyStatement::sign(entry, Time::default(), key(from).verifier(), change, &key(signer))
}

fn next(entry: u64, from: u8, to: u8) -> KeyStatement {
    state(entry, from, KeyChange::Next(key(to).verifier().commitment()), from)
}

fn rotate(entry: u64, from: u8, to: u8) -> KeyStatement {
    state(entry, from, KeyChange::Rotate(key(to).verifier()), to)
}

fn note(signer: &SigningKey, size: u64, statements: &[KeyStatement]) -> String {
    Checkpoint::sign(signer, size, Digest::of("root")).note + &KeyStatement::line(statements)
}

fn committed() -> Trust {
    let text = format!("{},{}", key(OLD).verifier(), key(NEW).verifier().commitment());
    Trust::given(text.parse::<LogKey>().unwrap())
}

/// Every checkpoint here has one root, so those of one size agree.
fn admit(mut trust: Trust, note: String) -> Result<Trust, CheckError> {
    trust.admit(&Bundle { checkpoint: note, ..Bundle::default() }).map(|_| trust)
}

#[track_caller]
fn assert_fails(outcome: Result<impl std::fmt::Debug, CheckError>, claim: Claim, words: &str) {
    let Err(CheckError::Fault(fault)) = outcome else { panic!("nothing failed: {outcome:?}") };
    assert!(fault.claim == claim && fault.reason.contains(words), "{fault}");
}

#[test]
fn a_succession_is_confirmed_only_by_a_commitment_that_the_reader_had() {
    let once = [next(3, OLD, NEW), rotate(5, OLD, NEW)];
    let twice = [&once[..], &[next(6, NEW, THIRD), rotate(7, NEW, THIRD)]].concat();
    let source = |trust, note| admit(trust, note).unwrap().key_source();
    assert_eq!(source(committed(), note(&key(NEW), 9, &once)), KeySource::Successor);
    assert_eq!(source(Trust::given(key(OLD).verifier()), note(&key(NEW), 9, &once)), KeySource::Unconfirmed);
    assert_eq!(source(Trust::given(key(NEW).verifier()), note(&key(NEW), 9, &once)), KeySource::Given);
    assert_eq!(source(committed(), note(&key(THIRD), 9, &twice)), KeySource::Unconfirmed);

    let followed = admit(committed(), note(&key(THIRD), 9, &twice)).unwrap().key.unwrap();
    let written = format!("{},7:{},5:{}", key(THIRD).verifier(), key(NEW).verifier(), key(OLD).verifier());
    assert_eq!(followed.to_string(), written);
    assert_eq!(written.parse::<LogKey>().unwrap().retired_at(&key(OLD).verifier()), Some(5));
}

#[test]
fn a_forged_succession_fails() {
    let forgeries = [
        vec![next(3, OLD, THIEF), rotate(5, OLD, THIEF)],
        vec![next(3, OLD, NEW), rotate(5, OLD, THIEF)],
        vec![next(3, OLD, NEW), next(4, OLD, THIEF), rotate(5, OLD, THIEF)],
        vec![rotate(5, OLD, THIEF)],
        vec![next(3, OLD, NEW), state(5, OLD, KeyChange::Rotate(key(NEW).verifier()), OLD)],
    ];
    let has_seen = admit(Trust::given(key(OLD).verifier()), note(&key(OLD), 9, &[next(3, OLD, NEW)])).unwrap();
    for statements in forgeries {
        for reader in [committed(), has_seen.clone()] {
            assert_fails(admit(reader, note(&key(THIEF), 9, &statements)), Claim::Logged, "a forged succession");
        }
    }
    assert_fails(admit(has_seen, note(&key(OLD), 9, &[])), Claim::NotRewritten, "a forged succession");
}

#[test]
fn a_stranger_cannot_claim_a_log_as_their_past() {
    let seen = Trust { checkpoint: Some(note(&key(OLD), 9, &[])), ..Trust::given(key(THIEF).verifier()) };
    let claimed = note(&key(THIEF), 9, &[rotate(9, OLD, THIEF)]);
    assert_fails(admit(seen, claimed), Claim::NotRewritten, "not the log that was seen before");
}

#[test]
fn a_server_cannot_go_on_with_a_retired_key() {
    let statements = [next(3, OLD, NEW), rotate(5, OLD, NEW)];
    let rotated = admit(committed(), note(&key(NEW), 9, &statements)).unwrap();
    // An old link gives the old key again, and the browser has only the checkpoint to go by.
    let with_old_link = Trust { checkpoint: rotated.checkpoint.clone(), ..committed() };
    for size in [4, 9] {
        assert_fails(admit(with_old_link.clone(), note(&key(OLD), size, &[])), Claim::Logged, "retired at 5 entries");
    }
    let fooled = Trust { checkpoint: Some(note(&key(OLD), 9, &[])), ..committed() };
    assert_fails(admit(fooled, note(&key(NEW), 9, &statements)), Claim::NotRewritten, "retired at 5 entries");
}

#[test]
fn a_new_origin_is_told_and_hides_no_more_than_it_names() {
    let renamed = key(OLD).named("log.example/2").unwrap();
    let change = KeyChange::Origin { key: renamed.verifier(), size: 8, root: Digest::of("root") };
    let served = note(&renamed, 6, &[state(5, OLD, change, OLD)]);
    let saw =
        |size, is_remembered| Trust { checkpoint: Some(note(&key(OLD), size, &[])), is_remembered, ..committed() };
    assert_fails(
        admit(saw(8, false), served.clone()),
        Claim::NotRewritten,
        "was restored to 5 entries, and goes on as",
    );
    assert_fails(admit(saw(9, true), served.clone()), Claim::NotRewritten, "retired at 8 entries");
    let followed = admit(saw(8, true), served).unwrap().key.unwrap();
    assert_eq!((followed.name(), followed.next()), ("log.example/2", Some(key(NEW).verifier().commitment())));
}

#[test]
fn a_statement_by_a_retired_key_excuses_no_rewrite() {
    let rotated = [next(3, OLD, NEW), rotate(5, OLD, NEW)];
    let seen = Trust { checkpoint: Some(note(&key(NEW), 9, &rotated)), is_remembered: true, ..committed() };
    for size in [6, 9] {
        let elsewhere = key(OLD).named("log.example/2").unwrap().verifier();
        let unused = state(6, OLD, KeyChange::Origin { key: elsewhere, size, root: Digest::of("root") }, OLD);
        let shorter = note(&key(NEW), 7, &[&rotated[..], &[unused]].concat());
        assert_fails(admit(seen.clone(), shorter), Claim::NotRewritten, "had 9 entries when it was last seen");
    }
}

/// A file of four entries that the old key signs, checked by a reader who has the key `given`.
fn old_file(statements: &[KeyStatement], given: String, now: Option<Time>) -> Result<Option<KeySource>, CheckError> {
    let mut bundle = sign(invest()[..4].to_vec());
    let root = Checkpoint::parse(&bundle.checkpoint).unwrap().root;
    bundle.checkpoint = Checkpoint::sign(&key(OLD), 4, root).note + &KeyStatement::line(statements);
    let (signer, query) = (key(OLD).verifier().to_string(), String::new());
    let manifest = Manifest { domain: "invest".into(), key: signer, scope: Scope::Domain, query, size: 4 };
    let file = Evidence::write(&manifest, vec![bundle.to_bytes()], &key(OLD));
    let trust = Trust::given(given.parse::<LogKey>().unwrap());
    let answer = check_file(&file, trust, &Expected { now, ..Expected::default() })?;
    Ok(answer.claims.get(Claim::Logged).key)
}

#[test]
fn a_thief_of_the_old_key_cannot_pass_a_file_under_todays_key() {
    let copied = [next(3, OLD, NEW), rotate(5, OLD, NEW)];
    let forged = old_file(&copied, key(NEW).verifier().to_string(), None);
    assert_fails(forged, Claim::Logged, "a key that it says had been retired");
}

#[test]
fn a_retired_key_signs_an_old_file_but_no_fresh_one() {
    let full = || format!("{},5:{}", key(NEW).verifier(), key(OLD).verifier());
    assert_eq!(old_file(&[next(3, OLD, NEW)], full(), None).unwrap(), Some(KeySource::Retired));
    assert_fails(old_file(&[], full(), Some(Time::default())), Claim::Logged, "a key that the log has retired");
}

#[test]
fn a_fork_under_a_retired_key_is_not_laid_to_todays() {
    let [earlier, later] = ["one", "other"].map(|root| Checkpoint::sign(&key(OLD), 4, Digest::of(root)).note);
    let file = serde_json::json!({
        "lineageFault": 1,
        "domain": "invest",
        "key": format!("{},5:{}", key(NEW).verifier(), key(OLD).verifier()),
        "fault": Claim::NotRewritten.fails(None, "the thief says so"),
        "fork": {"earlier": earlier, "later": later, "root": null, "proof": []},
    });
    let section = lineage_audit::Inspection::default().evidence(file.to_string().as_bytes(), |_, _| {}).unwrap();
    let reason = section.claims.fault().unwrap().reason;
    assert!(reason.contains(&format!("under the key {}, which it has retired", key(OLD).verifier())), "{reason}");
}

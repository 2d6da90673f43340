//! Policies, quorums, and what a page says of its witnesses.

use lineage_audit::{CheckError, Page, Trust};
use lineage_proof::log::{Checkpoint, Digest, Policy, SigningKey, merkle};
use lineage_proof::record::bundle::{Bundle, Cosigned};
use lineage_proof::verify::{Claim, Finding, KeySource, Standing, leaf_hashes};

use crate::audits::{invest, key, sign};

fn witness(name: char) -> SigningKey {
    SigningKey::new(&format!("{name}.example"), &[name as u8; 32]).unwrap()
}

/// `a` has a key of type 1, and the others of type 4.
fn policy(rest: &str) -> String {
    let others = ['b', 'c'].map(|name| format!("witness {name} {}\n", witness(name).verifier().as_cosigner()));
    format!("witness a {} https://a.example\n{}{rest}\n", witness('a').verifier(), others.concat())
}

const TWO: &str = "group two 2 a b c\nquorum two";

/// A log of ten entries, of which a page shows entry 5.
fn bundle() -> Bundle {
    let mut bundle = sign(invest()[..10].to_vec());
    bundle.cover.items = vec![5];
    bundle
}

fn cosigned(names: &str, size: u64, root: Option<Digest>) -> Cosigned {
    let leaves: Vec<_> = bundle().runs.iter().flat_map(leaf_hashes).collect();
    let root_of = |span: std::ops::Range<u64>| merkle::root(&leaves[span.start as usize..span.end as usize]);
    let checkpoint = Checkpoint::sign(&key(), size, root.unwrap_or(root_of(0..size)));
    let lines: String = names.chars().map(|name| witness(name).cosign(checkpoint.text(), 86_400)).collect();
    let proof = if size < 10 { merkle::consistency_path(size, 10) } else { Vec::new() };
    Cosigned { checkpoint: checkpoint.note + &lines, proof: proof.into_iter().map(root_of).collect() }
}

fn finding(given: Option<String>, handed: Option<String>, cosigned: Vec<Cosigned>) -> Finding {
    let mut bundle = bundle();
    bundle.runs.retain(|run| [0, 5].contains(&run.start));
    bundle.cover.witnessing.policy = handed;
    bundle.cover.witnessing.cosigned = cosigned;
    let mut trust = given.iter().fold(Trust::given(key().verifier()), |trust, text| trust.with_policy(text).unwrap());
    let page = lineage_audit::Proved::of(&mut trust, &bundle, "invest", None)
        .and_then(|proved| Ok(Page::of(proved, None, KeySource::Given)?));
    page.as_ref().map_or_else(CheckError::claims, |page| page.claims.clone()).get(Claim::Witnessed).clone()
}

#[track_caller]
fn assert_reads(finding: Finding, standing: Standing, words: &str) {
    assert!(finding.standing == standing && finding.reason.contains(words), "{finding:?}");
}

#[test]
fn a_record_is_witnessed_once_a_quorum_has_seen_it() {
    let read = |cosigned| finding(Some(policy(TWO)), None, cosigned);
    let said = "a.example vouched for the first 6 entries at 1970-01-02T00:00:00Z";
    assert_reads(read(vec![cosigned("ab", 6, None)]), Standing::Holds, said);
    assert_reads(read(vec![cosigned("c", 10, None), cosigned("a", 6, None)]), Standing::Holds, "seen the first 6");
    assert_reads(read(vec![cosigned("abc", 5, None)]), Standing::NotChecked, "Entry 5 is not yet witnessed");
    assert_reads(read(vec![cosigned("c", 10, None), cosigned("a", 5, None)]), Standing::NotChecked, "not yet");
    for short in [vec![], vec![cosigned("aad", 9, None)], vec![cosigned("a", 9, None), cosigned("a", 8, None)]] {
        assert_reads(read(short), Standing::Fails, "no quorum of your policy");
    }
}

#[test]
fn the_servers_policy_is_its_word_and_never_replaces_the_readers() {
    let handed = || Some(policy("quorum c"));
    assert_reads(finding(None, handed(), vec![cosigned("c", 9, None)]), Standing::Holds, "the operator's word");
    assert_reads(finding(None, handed(), vec![]), Standing::NotChecked, "not yet witnessed");
    assert_reads(finding(Some(policy(TWO)), handed(), vec![cosigned("c", 9, None)]), Standing::Fails, "no quorum");
    assert_reads(
        finding(None, Some(policy("quorum none")), vec![cosigned("c", 9, None)]),
        Standing::NotChecked,
        "asks for no",
    );
    assert_reads(finding(None, None, vec![cosigned("c", 9, None)]), Standing::NotChecked, "No policy");
}

#[test]
fn a_split_view_fails() {
    for size in [6, 10] {
        let other = cosigned("c", size, Some(Digest::of("another history")));
        assert_reads(
            finding(Some(policy(TWO)), None, vec![cosigned("ab", 9, None), other]),
            Standing::Fails,
            "a split view",
        );
    }
}

#[test]
fn a_false_cosignature_the_logs_own_key_and_another_logs_policy_fail() {
    let mut moved = cosigned("ab", 9, None);
    moved.checkpoint = moved.checkpoint.replacen("\n9\n", "\n10\n", 1);
    assert_reads(finding(Some(policy(TWO)), None, vec![moved]), Standing::Fails, "is wrong");
    let own = format!("witness own {}\nquorum own", key().named("other.example").unwrap().verifier());
    assert_reads(finding(None, Some(own), vec![]), Standing::Fails, "the log's own key");
    let foreign = policy(&format!("log {}\n{TWO}", witness('z').verifier()));
    assert_reads(finding(Some(foreign), None, vec![cosigned("ab", 9, None)]), Standing::Fails, "other logs");
}

#[test]
fn groups_nest_and_a_bad_policy_names_its_line() {
    let text = format!("\u{feff}# Ours\n\n{}", policy("group ab any a b\n\tgroup top all ab c \nquorum top"));
    let nested: Policy = text.replace('\n', "\r\n").parse().unwrap();
    let met: Vec<_> = (0..8).filter(|set| nested.is_met(&|place| set >> place & 1 == 1)).collect();
    assert_eq!(met, [0b101, 0b110, 0b111]);
    let twin = format!("witness d {}", witness('a').named("d.example").unwrap().verifier().as_cosigner());
    let problems = [
        ("", "no line `quorum NAME`"),
        ("quorum a\nquorum none", "line 5: a policy has only one"),
        ("quorum d", "line 4: no earlier line defines \"d\""),
        ("group g 0 a", "line 4: a group needs"),
        ("group g 3 a b", "line 4: a group needs"),
        ("group g all", "line 4: a group needs"),
        ("group g 2 a a", "line 4: \"a\" is in a group already"),
        ("group a any b", "line 4: the name \"a\" is taken"),
        ("witness d d+00000000+AQ==", "line 4: the key does not match its own id"),
        ("Quorum a", "line 4: a line reads"),
        (&twin, "line 4: an earlier witness has the same key"),
    ];
    for (rest, expected) in problems {
        let problem = policy(rest).parse::<Policy>().unwrap_err();
        assert!(problem.contains(expected), "{rest}: {problem}");
    }
}

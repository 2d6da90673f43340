//! Other people's test vectors: RFC 6962 proofs, signed notes, tiled logs, and World's hashes.
//!
//! They are not in this repository. Name their folder in `LINEAGE_VECTORS`, and pass `--include-ignored`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_audit::commit::Commit;
use lineage_audit::tiles::{self, Tile, Tree, WIDTH};
use lineage_proof::log::merkle::{self, Frontier};
use lineage_proof::log::{Checkpoint, Digest, Note, NoteError, VerifierKey, World};
use lineage_proof::verify::{check_extends, open_checkpoint};
use serde_json::Value as Json;

fn vectors(folder: &str) -> PathBuf {
    let root = std::env::var_os("LINEAGE_VECTORS").expect("LINEAGE_VECTORS must name the folder of test vectors");
    Path::new(&root).join(folder)
}

fn text(folder: &Path, file: &str) -> String {
    std::fs::read_to_string(folder.join(file)).unwrap()
}

fn key(folder: &Path, file: &str) -> VerifierKey {
    text(folder, file).parse().unwrap()
}

/// Some cases hold hashes of other lengths. Hashing those keeps equal ones equal, and no others.
fn digest(json: &Json) -> Digest {
    let bytes = BASE64.decode(json.as_str().unwrap_or_default()).unwrap();
    bytes.clone().try_into().map_or_else(|_| Digest::of_all(&[b"odd length", &bytes]), Digest)
}

/// Runs each case of a file, and gives how many there were and how many were valid.
fn run_cases(folder: &Path, file: &str, verify: impl Fn(&Json, &[Digest]) -> bool) -> (usize, usize) {
    let cases: Vec<Json> = text(folder, file).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for case in &cases {
        let proof: Vec<_> = case["proof"].as_array().into_iter().flatten().map(digest).collect();
        assert_eq!(verify(case, &proof), case["wantErr"] == false, "{}", case["file"]);
    }
    (cases.len(), cases.iter().filter(|case| case["wantErr"] == false).count())
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn every_inclusion_case_gives_its_verdict() {
    let folder = vectors("transparency/rfc6962");
    let counts = run_cases(&folder, "inclusion.jsonl", |case, proof| {
        let (index, size) = (case["leafIdx"].as_u64().unwrap(), case["treeSize"].as_u64().unwrap());
        // A leaf that is not 32 bytes never becomes a `Digest`.
        let is_hash = BASE64.decode(case["leafHash"].as_str().unwrap_or_default()).unwrap().len() == 32;
        is_hash && merkle::verify_inclusion(index, size, &digest(&case["leafHash"]), proof, &digest(&case["root"]))
    });
    assert_eq!(counts, (86, 6));
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn every_consistency_case_gives_its_verdict() {
    let folder = vectors("transparency/rfc6962");
    let counts = run_cases(&folder, "consistency.jsonl", |case, proof| {
        let (old, new) = (case["size1"].as_u64().unwrap(), case["size2"].as_u64().unwrap());
        merkle::verify_consistency((old, &digest(&case["root1"])), (new, &digest(&case["root2"])), proof)
    });
    assert_eq!(counts, (98, 6));
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn the_reference_tree_has_its_roots() {
    let folder = vectors("transparency/rfc6962");
    let tree: Json = serde_json::from_str(&text(&folder, "tree.json")).unwrap();
    let column = |name: &str| -> Vec<_> {
        tree[name].as_array().unwrap().iter().map(|item| hex::decode(item.as_str().unwrap()).unwrap()).collect()
    };
    let leaves: Vec<_> = column("leavesHex").iter().map(|leaf| merkle::leaf_hash(leaf)).collect();
    let mut frontier = Frontier::default();
    for (size, root) in column("rootsHexBySize").iter().enumerate() {
        assert_eq!(merkle::root(&leaves[..size]).0, root[..]);
        assert_eq!(frontier.root().0, root[..]);
        leaves.get(size).map(|leaf| frontier.push(*leaf));
    }
    assert_eq!(frontier.size(), 8);
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn published_notes_verify_and_altered_ones_do_not() {
    let folder = vectors("transparency");
    let cases = [
        ("signed-note/c2sp.note", "signed-note/c2sp.vkey"),
        ("signed-note/go.note", "signed-note/go.vkey"),
        ("signed-note/go-two-signatures.note", "signed-note/go.vkey"),
        ("witness/cosigned.checkpoint", "witness/witness.vkey"),
        ("tiled-log-300/checkpoint", "tiled-log-300/cosigner.vkey"),
    ];
    for (note, signer) in cases {
        let (note, signer) = (text(&folder, note), key(&folder, signer));
        let verdict = |note: &str, key: &VerifierKey| Note::parse(note).unwrap().verify(key);
        assert_eq!(verdict(&note, &signer), Ok(()));
        assert!(matches!(verdict(&format!("x{note}"), &signer), Err(NoteError::BadSignature(_))));
        assert!(matches!(verdict(&note, &key(&folder, "tiled-log/log.vkey")), Err(NoteError::Unsigned(_))));
    }
}

#[test]
fn a_cosignature_bears_its_time_and_covers_its_checkpoint_alone() {
    let key = crate::audits::key().for_log("index");
    let checkpoint = Checkpoint::sign(&key, 3, Digest::of("root"));
    let at = |note: &str| Note::parse(note).unwrap().cosigned_at(&key.verifier());
    let cosigned = |seconds| checkpoint.note.clone() + &key.cosign(checkpoint.text(), seconds);
    assert_eq!(at(&cosigned(1_700_000_000)), Ok(1_700_000_000));
    assert!(open_checkpoint(&cosigned(5), &crate::audits::key().verifier().for_log("index")).is_ok());
    assert!(matches!(at(&checkpoint.note), Err(NoteError::Unsigned(_))));
    assert!(matches!(at(&cosigned(5).replace("\n3\n", "\n4\n")), Err(NoteError::BadSignature(_))));
    assert!(matches!(at(&cosigned(1 << 63)), Err(NoteError::Malformed(_))));
}

fn tile(folder: &Path, level: Option<u32>, number: u64, size: u64) -> Vec<u8> {
    let tile = Tile::in_tree(level, number, size).unwrap();
    assert_eq!(Tile::parse(&tile.to_string()), Some(tile));
    std::fs::read(folder.join(format!("tile/{tile}"))).unwrap()
}

fn roots(folder: &Path, size: u64, ranges: Vec<Range<u64>>) -> Vec<Digest> {
    let read = |level, at: Range<u64>| {
        let hashes = tiles::hashes(&tile(folder, Some(level), at.start / WIDTH, size)).ok_or(())?;
        Ok::<_, ()>(hashes.into_iter().skip((at.start % WIDTH) as usize).take(at.count()).collect())
    };
    Tree::new(read).roots(ranges).unwrap()
}

fn assert_included(folder: &Path, checkpoint: &Checkpoint, index: u64, entry: &[u8]) {
    let proof = roots(folder, checkpoint.size, merkle::inclusion_path(index..index + 1, checkpoint.size));
    let proves =
        |entry| merkle::verify_inclusion(index, checkpoint.size, &merkle::leaf_hash(entry), &proof, &checkpoint.root);
    assert!(proves(entry) && !proves(b"another entry"), "entry {index} of {}", checkpoint.size);
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn a_tessera_log_proves_every_entry_and_prefix_at_every_size() {
    let folder = vectors("transparency/tiled-log");
    let open = |file: &str| open_checkpoint(&text(&folder, file), &key(&folder, "log.vkey")).unwrap();
    let all: Vec<_> = (0..=15).map(|size| open(&format!("checkpoint.{size}"))).collect();
    assert_eq!((all[0].root, open("checkpoint").root), (merkle::root(&[]), all[15].root));
    for checkpoint in &all[1..] {
        let bundle = tile(&folder, None, 0, checkpoint.size);
        let entries = tiles::read_bundle(&bundle).unwrap();
        assert_eq!((entries.len() as u64, tiles::write_bundle(entries.clone())), (checkpoint.size, bundle.clone()));
        (0..).zip(entries).for_each(|(index, entry)| assert_included(&folder, checkpoint, index, entry));
        for old in &all[1..checkpoint.size as usize] {
            let proof = roots(&folder, checkpoint.size, merkle::consistency_path(old.size, checkpoint.size));
            check_extends(old, checkpoint, &proof).unwrap();
            assert!(check_extends(checkpoint, old, &proof).is_err());
        }
    }
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn a_sunlight_log_proves_every_entry_across_two_levels() {
    let folder = vectors("transparency/tiled-log-300");
    let checkpoint = Checkpoint::parse(&text(&folder, "checkpoint")).unwrap();
    (0..300).for_each(|index| assert_included(&folder, &checkpoint, index, format!("record {index}").as_bytes()));
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn worlds_published_hashes_recompute() {
    let folder = vectors("world/reconstructed");
    let cases: Vec<Json> = serde_json::from_str(&text(&folder, "hash-vectors.json")).unwrap();
    assert_eq!(cases.len(), 13);
    for case in &cases {
        assert_eq!(case["ref"], Digest::of(case["utf8"].as_str().unwrap()).to_string());
    }
    let published = |name: &str| &cases.iter().find(|case| case["name"] == name).unwrap()["ref"];
    let Commit { entry, world, .. } =
        Commit::parse(text(&folder, "golden-commit-1-invocation.json").as_bytes()).unwrap();
    assert_eq!(*published("golden/entry-hash-scheme-A"), entry.header.flat_hash(entry.transition_ref).to_string());
    let derived = World::derived(world.revision, world.state_root, world.log_head);
    assert_eq!(*published("golden/world-ref-scheme-A"), derived.reference.to_string());
}

//! The evidence file's own seal. What it holds is checked as any bundle is.

use lineage_proof::log::{Checkpoint, SigningKey};
use lineage_proof::record::evidence::{Evidence, EvidenceError, Manifest, Scope};

fn key(seed: u8) -> SigningKey {
    SigningKey::new("log.example", &[seed; 32]).unwrap()
}

fn file(signer: &SigningKey) -> Vec<u8> {
    let key = key(1).verifier().to_string();
    let manifest = Manifest { domain: "deals".into(), key, scope: Scope::Row, query: "id=42".into(), size: 9 };
    Evidence::write(&manifest, vec![b"first".into(), vec![7; 200]], signer)
}

#[test]
fn a_file_reads_back() {
    let bytes = file(&key(1));
    let read = Evidence::read(&bytes).unwrap();
    assert_eq!((read.key, read.bundles), (key(1).verifier(), vec![&b"first"[..], &[7; 200]]));
}

#[test]
fn every_flipped_bit_reads_as_altered() {
    let bytes = file(&key(1));
    for bit in 0..bytes.len() * 8 {
        let mut altered = bytes.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(Evidence::read(&altered), Err(EvidenceError::Altered(_))), "byte {}", bit / 8);
    }
}

#[test]
fn every_prefix_reads_as_cut_off() {
    let bytes = file(&key(1));
    for length in 0..bytes.len() {
        assert_eq!(Evidence::read(&bytes[..length]).unwrap_err(), EvidenceError::CutOff(length));
    }
}

#[test]
fn only_the_named_key_seals_a_file() {
    assert!(matches!(Evidence::read(&file(&key(2))), Err(EvidenceError::Altered(_))));
}

#[test]
fn a_seal_is_no_checkpoint() {
    let text = String::from_utf8_lossy(&file(&key(1))).into_owned();
    assert!(Checkpoint::parse(&text[text.find("lineage-evidence/v1").unwrap()..]).is_err());
}

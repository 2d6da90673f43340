//! Seeded mutations of good input. No parser may panic, and what one accepts must be what was signed.
//!
//! `LINEAGE_FUZZ` multiplies the rounds. A failure names its seed, which `LINEAGE_FUZZ_FROM` starts at.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lineage_audit::{Audit, Inspection, Page, Trust};
use lineage_explain::document::Options;
use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::bundle::{Bundle, RunItem};
use lineage_proof::record::evidence::{Evidence, Manifest, Scope};
use lineage_proof::record::{Draft, Sealed, Status};
use lineage_proof::value::{RowKey, Time, Value};
use lineage_proof::verify::{KeySource, Verified, open_checkpoint};
use lineage_rules::domain::{DomainFile, Version};
use lineage_rules::language::{Edition, parse};
use serde_json::json;

use crate::audits::{audit, invest, key, sign};
use crate::book::auditor;
use crate::sample::{ada, sample};
use crate::scenarios::read;

/// Lengths, counts and varints at their edges.
const BYTES: &[&[u8]] = &[
    b"\0",
    b"\x01",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\xff\xff\xff\xff\x0f",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"\n",
];

const WORDS: &str = "( ) [ ] { } ' \" , . : - * / + = < >= not in and or for where if( sum( round( len( null true now today \
    days me.id row client amount 0 -1 0.0000000000000000000000000001 9999999999999999999999999999 1e999 é 😀 \u{feff} \0 \
    &a *a !!x | > # --- ~ \t \n \r";

const EXPRESSIONS: [&str; 7] = [
    "amount <= client.limit and client.tier in ('basic', 'it''s') or not client.vip",
    "sum(l.amount for l in Loan where l.client = client and l.term >= 3) + amount * 1.05 <= 2000 / term",
    "client.since + 30 days >= now - 2 hours and not exists(l for l in Loan where l.client = client)",
    "round(abs(-amount) / 3, 2) = coalesce(income, max(l.amount for l in Loan), 0)",
    "if(starts_with(purpose, 'é'), len(concat(purpose, 'x')), len(client.tags)) > 1",
    "contains(client.tags, 'web') and purpose not in ['a', 'b'] and today <= now",
    "count(l for l in Loan where l.amount > min(m.amount for m in Loan)) * amount * amount < 5",
];

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound.max(1) as u64) as usize
    }

    fn pick<'a, T>(&mut self, from: &'a [T]) -> &'a T {
        &from[self.below(from.len())]
    }

    /// Replaces one to three short spans: with nothing, with another span, or with what `fresh` gives.
    fn splice<T: Clone>(&mut self, good: &[T], fresh: impl Fn(&mut Self) -> Vec<T>) -> Vec<T> {
        let mut items = good.to_vec();
        for _ in 0..=self.below(5).saturating_sub(2) {
            let (start, other) = (self.below(items.len()), self.below(good.len()));
            let end = items.len().min(start + *self.pick(&[0, 1, 1, 1, 1, 2, 5, 1 << 20]));
            let new = match self.below(4) {
                0 => Vec::new(),
                1 => good.iter().skip(other).take(*self.pick(&[1, 1, 1, 8])).cloned().collect(),
                _ => fresh(self),
            };
            items.splice(start..end, new);
        }
        items
    }

    fn bytes(&mut self, good: &[u8]) -> Vec<u8> {
        self.splice(
            good,
            |dice| if dice.below(2) == 0 { vec![dice.below(256) as u8] } else { dice.pick(BYTES).to_vec() },
        )
    }

    /// Works on whole words, so that many results still parse.
    fn text(&mut self, good: &str) -> String {
        let (words, fresh): (Vec<_>, Vec<_>) = (good.split(' ').collect(), WORDS.split(' ').collect());
        self.splice(&words, |dice| vec![*dice.pick(&fresh); *dice.pick(&[1, 1, 1, 1, 1, 2, 300])]).join(" ")
    }
}

/// `case` says whether its input was accepted. Some must be and some not, or the rounds tried too little.
fn fuzz(rounds: u64, case: impl Fn(&mut Dice) -> bool) {
    let number = |name, default| std::env::var(name).map_or(default, |text: String| text.parse::<u64>().unwrap());
    let (from, count) = (number("LINEAGE_FUZZ_FROM", 0), rounds * number("LINEAGE_FUZZ", 1));
    let results: Vec<_> = (from..from + count)
        .map(|seed| catch_unwind(AssertUnwindSafe(|| case(&mut Dice(seed)))).map_err(|_| seed))
        .collect();
    let failed: Vec<_> = results.iter().filter_map(|result| result.err()).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(results.contains(&Ok(true)) && results.contains(&Ok(false)));
}

fn records(bundle: &Bundle) -> Vec<Sealed> {
    let items = bundle.runs.iter().flat_map(|run| &run.items);
    items.filter_map(|item| if let RunItem::Record(sealed) = item { Some(sealed.clone()) } else { None }).collect()
}

#[test]
fn checkpoints() {
    let good = Checkpoint::parse(&sign(invest()).checkpoint).unwrap();
    fuzz(3_000, |dice| {
        let note = String::from_utf8_lossy(&dice.bytes(good.note.as_bytes())).into_owned();
        let opened = open_checkpoint(&note, &key().verifier());
        assert!(
            opened
                .iter()
                .all(|opened| (&opened.origin, opened.size, opened.root) == (&good.origin, good.size, good.root))
        );
        Checkpoint::parse(&note).is_ok()
    });
}

#[test]
fn sealed_records() {
    let whole = records(&sign(invest()));
    let closed =
        whole.iter().map(|sealed| sealed.close(|at| (at % 3 == 1).then_some(lineage_proof::record::Closing::Withheld)));
    let all: Vec<_> = closed.map(Result::unwrap).chain(whole.clone()).collect();
    fuzz(5_000, |dice| {
        let good = dice.pick(&all);
        if dice.below(4) == 0 {
            return Sealed { envelope: dice.bytes(&good.envelope), parts: good.parts.clone() }.open().is_ok();
        }
        let changed = Sealed { envelope: good.envelope.clone(), parts: dice.bytes(&good.parts) };
        drop((changed.erased(), changed.close(|_| None)));
        let Ok(draft) = changed.open() else { return false };
        let signed = good.open().unwrap().parts;
        assert_eq!(draft.parts.len(), signed.len());
        assert!(draft.parts.iter().zip(&signed).all(|(part, signed)| part == signed || part.value.is_hidden()));
        true
    });
}

#[test]
fn bundles() {
    let mut good = sign(invest());
    good.runs.truncate(6);
    good.cover.items = (1..6).collect();
    let (bytes, digests): (_, Vec<_>) = (good.to_bytes(), records(&good).iter().map(Sealed::digest).collect());
    fuzz(2_000, |dice| {
        let Ok(bundle) = Bundle::from_bytes(&dice.bytes(&bytes)) else { return false };
        if let Ok(proved) = lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &bundle, "invest", None) {
            assert!(
                proved
                    .items
                    .iter()
                    .chain(&proved.related)
                    .all(|record| digests[record.index as usize] == record.digest)
            );
        }
        if let Ok(admitted) = Trust::given(key().verifier()).admit(&bundle) {
            drop(Audit::new("invest", admitted, KeySource::Given).take(&bundle));
        }
        true
    });
}

#[test]
fn evidence_files() {
    let mut bundle = sign(invest());
    bundle.runs.truncate(3);
    bundle.cover.items = vec![1, 2];
    let (signer, bundle) = (key().verifier().to_string(), bundle.to_bytes());
    let manifest = Manifest { domain: "invest".into(), key: signer, scope: Scope::List, query: String::new(), size: 3 };
    let good = Evidence::write(&manifest, vec![bundle.clone()], &key());
    let inspection = Inspection { trust: Trust::given(key().verifier()), witnesses: Vec::new(), domains: Vec::new() };
    fuzz(1_000, |dice| {
        let changed = dice.bytes(&good);
        assert_eq!(Evidence::read(&changed).is_ok(), changed == good);
        // Signed again, so that the damage gets past the file's own seal.
        let scope = *dice.pick(&[Scope::List, Scope::Row, Scope::Decision, Scope::Domain]);
        let signed = Evidence::write(&Manifest { scope, ..manifest.clone() }, vec![dice.bytes(&bundle)], &key());
        inspection.evidence(&signed, |_, _| {}).is_ok()
    });
}

/// One part, or the envelope, of one record made into something that no honest server writes.
fn distort(dice: &mut Dice, drafts: &mut [Draft]) {
    // The domain version comes first, and has no parts.
    let drafts = &mut drafts[1..];
    let donor = dice.pick(drafts);
    let other = dice.pick(&donor.parts).clone();
    let edges =
        [Value::Null, Value::ERASED, Value::text(""), Value::List(Vec::new()), u64::MAX.into(), Value::Bool(true)];
    let draft = &mut drafts[dice.below(drafts.len())];
    let (at, value) =
        (dice.below(draft.parts.len()), if dice.below(2) == 0 { &other.value } else { dice.pick(&edges) });
    match (dice.below(9), &draft.parts[at].value) {
        (0, _) => draft.parts[at].label.tag = other.label.tag,
        (1, _) => draft.parts[at].label.slot = *dice.pick(&[0, 1, 2, 9, u32::MAX]),
        (2, _) => draft.parts = dice.splice(&draft.parts, |_| vec![other.clone()]),
        (3, _) => draft.envelope.kind = Kind::from_byte(1 + dice.below(8) as u8).unwrap(),
        (4, _) => {
            draft.envelope.status =
                *dice.pick(&[None, Some(Status::Confirmed), Some(Status::Rejected), Some(Status::Referred)])
        }
        (5..=7, Value::List(items)) => draft.parts[at].value = Value::List(dice.splice(items, |_| vec![value.clone()])),
        _ => draft.parts[at].value = value.clone(),
    }
}

/// The key's holder can sign anything, so a valid signature must not be what keeps a reader from crashing.
#[test]
fn signed_nonsense() {
    let (good, row) = (invest(), RowKey::new("Account", "acc_anna"));
    fuzz(150, |dice| {
        let mut drafts = good.clone();
        distort(dice, &mut drafts);
        let joins = |(index, draft): (u64, &Draft)| draft.links().any(|link| link.row == row).then_some(index);
        let items = (0..).zip(&drafts).filter_map(joins).collect();
        let mut bundle = sign(drafts);
        bundle.cover.items = items;
        let proved = lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &bundle, "invest", None);
        if let Some(page) = proved.ok().and_then(|proved| Page::of(proved, Some(row.clone()), KeySource::Given).ok()) {
            page.shown.document(Options::default());
        }
        audit(&bundle).claims.fault().is_none()
    });
}

#[test]
fn expressions() {
    let conditions = |source: &str| json!([{"name": "rule", "check": source}]);
    fuzz(4_000, |dice| {
        let good = *dice.pick(&EXPRESSIONS);
        let source = dice.text(good);
        if let Err(error) = parse(&source, Edition::One) {
            assert!(source.is_char_boundary(error.offset), "{source}");
            return false;
        }
        if DomainFile::parse(&crate::sample::source(&conditions(&source), &json!([]))).is_err() {
            return false;
        }
        let mut book = sample(conditions(&source), json!([]));
        book.borrow("small", json!({"amount": 10, "term": 0, "purpose": "é"}));
        book.borrow("large", json!({"amount": "9999999999999999999999999999", "term": 7, "income": 1}));
        [ada(), auditor()].iter().all(|reader| book.document(reader, None).is_some())
    });
}

#[test]
fn domain_files() {
    let files = ["deals", "invest"].map(|name| read(&format!("public/demo/{name}.yaml")));
    fuzz(600, |dice| {
        let good = dice.pick(&files);
        let source = if dice.below(4) == 0 {
            String::from_utf8_lossy(&dice.bytes(good.as_bytes())).into()
        } else {
            dice.text(good)
        };
        let Ok(file) = DomainFile::parse(&source) else { return false };
        // A file that was accepted is logged for good, so its logged form must read back.
        let (record, sealed) =
            Verified::seal(file.domain.draft(Time::default(), None, None), 0, [0; 16], Time::default());
        Version::of(&Verified::stored(&sealed, 0, record.digest).unwrap()).unwrap();
        true
    });
}

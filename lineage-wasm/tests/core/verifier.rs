//! The verdict of an evidence file with no rule run, as the npm package's small verifier gives it.

use lineage_proof::log::Digest;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::evidence::{Evidence, Manifest, Scope};
use lineage_proof::record::{Closing, Tag};
use lineage_proof::value::{RowKey, Value};
use lineage_proof::verify::{Claim, Claims, Standing, Verdict};
use lineage_reader::{Expected, Subject, Trust, check_file};

use crate::audits::{invest, key, sign};
use crate::relay::close;

fn anna() -> RowKey {
    RowKey::new("Account", "acc_anna")
}

/// The whole log, with a cover that lists one row's records.
fn of_row() -> Bundle {
    let drafts = invest();
    let joining = (0..).zip(&drafts).filter(|(_, draft)| draft.links().any(|link| link.row == anna()));
    let items = joining.map(|(index, _)| index).collect();
    let mut bundle = sign(drafts);
    bundle.cover.items = items;
    bundle.cover.subject = Some(anna());
    bundle
}

fn checked(bundle: &Bundle, scope: Scope, expected: &Expected) -> Claims {
    let size = invest().len() as u64;
    let manifest =
        Manifest { domain: "invest".into(), key: key().verifier().to_string(), scope, query: String::new(), size };
    let file = Evidence::write(&manifest, vec![bundle.to_bytes()], &key());
    check_file(&file, Trust::given(key().verifier()), expected)
        .map_or_else(|error| error.claims(), |answer| answer.claims)
}

fn failing(bundle: &Bundle, scope: Scope, expected: &Expected) -> Option<Claim> {
    checked(bundle, scope, expected).fault().map(|fault| fault.claim)
}

#[test]
fn an_honest_file_is_verified_and_is_said_not_to_be_replayed() {
    for scope in [Scope::Row, Scope::Domain] {
        let claims = checked(&of_row(), scope, &Expected::default());
        assert_eq!((claims.verdict(), claims.get(Claim::Replayed).standing), (Verdict::Verified, Standing::NotChecked));
    }
    assert_eq!(checked(&of_row(), Scope::List, &Expected::default()).verdict(), Verdict::Unchecked);
}

#[test]
fn a_dropped_record_breaks_a_link() {
    for dropped in [0, 2] {
        let mut bundle = of_row();
        bundle.cover.items.remove(dropped);
        assert_eq!(failing(&bundle, Scope::Row, &Expected::default()), Some(Claim::NoGaps));
    }
}

#[test]
fn a_false_link_fails_a_whole_domain() {
    let mut drafts = invest();
    let parts = drafts.iter_mut().flat_map(|draft| &mut draft.parts);
    let link = parts.filter(|part| part.label.tag == Tag::Row).nth(3).unwrap();
    link.value = Value::List(vec![link.id().clone(), Value::Null]);
    assert_eq!(failing(&sign(drafts), Scope::Domain, &Expected::default()), Some(Claim::NoGaps));
}

#[test]
fn a_part_that_is_owed_cannot_be_withheld() {
    for scope in [Scope::Row, Scope::Domain] {
        let mut bundle = of_row();
        bundle.runs.iter_mut().for_each(|run| close(run, Closing::Withheld, |_, part| part.label.tag == Tag::After));
        assert_eq!(failing(&bundle, scope, &Expected::default()), Some(Claim::Complete));
    }
}

#[test]
fn a_true_file_of_something_else_fails() {
    let about = |subject| Expected { subject: Some(subject), ..Expected::default() };
    assert_eq!(failing(&of_row(), Scope::Row, &about(Subject::Row(anna()))), None);
    let others = [
        (Scope::Row, about(Subject::Row(RowKey::new("Account", "acc_ben")))),
        (Scope::Row, about(Subject::Decision("e1".into()))),
        (Scope::Domain, about(Subject::Row(anna()))),
        (Scope::Row, Expected { domain: Some("deals".into()), ..Expected::default() }),
    ];
    for (scope, expected) in others {
        assert_eq!(failing(&of_row(), scope, &expected), Some(Claim::Logged));
    }
    let receipt = Expected { receipt: Some(Digest::of("never logged")), ..Expected::default() };
    assert_eq!(failing(&of_row(), Scope::Row, &receipt), Some(Claim::NoGaps));
}

#[test]
fn a_file_for_another_role_than_was_asked_for_fails() {
    let asked = |role: &str| Expected { role: Some(role.into()), ..Expected::default() };
    assert_eq!(failing(&of_row(), Scope::Row, &asked("auditor")), None);
    assert_eq!(failing(&of_row(), Scope::Row, &asked("investor")), Some(Claim::Complete));
}

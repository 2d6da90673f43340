//! What of a domain file reaches auditors alone.

use lineage_proof::record::Tag;
use lineage_proof::value::Value;
use lineage_proof::verify::{Verdict, check_replay};
use lineage_rules::access::{Reader, Sight};
use lineage_rules::domain::{DomainFile, Version, Versions};
use lineage_rules::engine::Reading;
use serde_json::json;

use super::{LOANS, drafts};
use crate::audits::{audit, sign};
use crate::book::{Book, auditor};

/// Everything secret in it holds `MARK` or `7777`.
const SECRETIVE: &str = include_str!("../../../../tests/scenarios/secretive.yaml");

fn decided() -> Book {
    let mut book = Book::new(SECRETIVE);
    for (id, amount) in [("small", 10), ("large", 900_000)] {
        let params = json!({"amount": amount, "town": "Ely", "since": "2020-01-01"});
        book.take(&json!({"id": id, "user": "cy", "role": "customer", "intent": "ask", "params": params}));
    }
    book
}

fn is_marked(text: &str) -> bool {
    text.contains("MARK") || text.contains("7777")
}

#[test]
fn a_customer_is_sent_no_secret_and_can_still_replay() {
    let (book, reader) = (decided(), Reader::new("customer", "cy"));
    let sight = Sight::new(&book.versions, &book, &reader);
    let sent: Vec<_> = book.records.iter().map(|record| sight.masked(record)).collect();
    let bytes = format!(
        "{} {:?}",
        sent[0].envelope.definition.as_ref().unwrap(),
        sent.iter().map(|record| &record.parts).collect::<Vec<_>>()
    );
    assert!(!is_marked(&bytes) && bytes.contains("Cambridge"), "{bytes}");

    // The browser has only what it was sent. The server, which has everything, must tell the reader the same.
    let own = Versions::new(Version::of(&sent[0]).unwrap());
    for record in &sent[1..] {
        let reading = Reading::of(&own, record).unwrap();
        assert!(
            !reading.values_as_stated.is_empty()
                && check_replay(record.verified(), &reading.replayed(record), false).is_ok()
        );
    }
    let on_server = book.shown(&reader, None).unwrap();
    let in_browser = lineage_explain::document::Shown { versions: own, ..on_server.clone() };
    let [told, worked_out] =
        [on_server, in_browser].map(|shown| serde_json::to_value(shown.document(Default::default())).unwrap());
    assert_eq!(told, worked_out);
    assert_eq!(
        (&told["lineage"][0]["status"], &told["lineage"][1]["status"]),
        (&json!("confirmed"), &json!("rejected"))
    );
    let words = told["lineage"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| format!("{} {} {}", item["account"], item["conditions"], item["values"]));
    assert!(!is_marked(&words.collect::<String>()));
    assert!(is_marked(&book.item(&auditor(), "large").to_string()));
}

#[test]
fn auditors_must_be_sent_the_rules_that_others_are() {
    let book = decided();
    assert_eq!(audit(&sign(drafts(&book))).verdict, Verdict::Verified);
    let mut version = (*book.records[0]).clone();
    let whole = version.draft.parts.iter_mut().find(|part| part.label.tag == Tag::Rule).unwrap();
    let Value::Json(text) = &whole.value else { panic!("the whole definition is JSON") };
    whole.value = Value::Json(text.replace("Cambridge", "Oxford").into());
    assert!(Version::of(&version).unwrap_err().message.contains("not those that other readers are"));
    version.draft.parts.retain(|part| part.label.tag != Tag::Rule);
    assert!(Version::of(&version).is_err(), "the formulas are nowhere, so no auditor could run them");
}

#[test]
fn a_shown_value_that_is_computed_from_a_secret_is_warned_of() {
    let warnings = |file: &str| {
        let all = DomainFile::parse(file).unwrap().domain.warnings.into_iter();
        all.filter(|warning| warning.code == Some("shows-secret"))
            .map(|warning| warning.message.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(warnings(LOANS), ["`offer` is shown to `applicant`, but is computed from the secret `points`"]);
    let unlisted = LOANS.replace("shownTo: [applicant, underwriter]", "shownTo: []");
    assert_eq!(
        warnings(&unlisted),
        ["`Loan.instalment` is shown to `applicant`, but is computed from the secret `points`"]
    );
    assert_eq!(warnings(SECRETIVE), ["`fee` is shown to `customer`, but is computed from the secret `fees`"]);
    let check = "{name: enough, check: x >= cutoff, secret: true, reason: 'You need {cutoff}.'}";
    let telling = format!(
        "domain: d\nedition: 2\nconstants: {{cutoff: 7}}\nentities: {{}}\nroles: {{c: {{can: [go]}}}}\nintents: {{go: {{params: {{x: number}}, conditions: [{check}]}}}}"
    );
    assert_eq!(warnings(&telling), ["a text of the secret check `enough` names `cutoff`, so everyone is sent it"]);
    assert!(warnings(&telling.replace("{cutoff}.", "more than {x}.")).is_empty());
}

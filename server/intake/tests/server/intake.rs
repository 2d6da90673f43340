//! Request bodies and imported lines, and in whose name they are logged.

use lineage_api::{ReviewBody, ReviewReply, ReviewSummary, to_json};
use lineage_explain::document::Options;
use lineage_intake::{ExecBody, Tally, import_proposals, people, read_object};
use lineage_ledger::Appended;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Class, Result};
use lineage_ledger::read::View;
use lineage_proof::record::Status;

use crate::broker::{Broker, caller, refusal};

fn deposit(broker: &Broker, caller: &Caller, body: &str) -> Result<Appended> {
    let body = read_object(body.as_bytes())?;
    Ok(broker.ledger.write_alone(|batch| lineage_intake::exec(batch, caller, "invest", "deposit", body))?.0)
}

#[test]
fn a_bad_body_is_refused_with_its_cause() {
    for (body, words) in [
        (r#"{"parms": {}}"#, "parms"),
        (r#"{"id": true}"#, "expected an id"),
        (r#"{"proposer": {"role": 7}}"#, "proposer.role"),
        ("[{}]", "not an array"),
        ("{} {}", "trailing"),
        (r#"{"params": {"$serde_json::private::Number": "1"}}"#, "is reserved"),
    ] {
        let error = read_object::<ExecBody>(body.as_bytes()).unwrap_err();
        assert_eq!(error.class, Class::BadRequest);
        assert!(error.message.contains(words), "{body}: {error}");
    }
}

#[test]
fn a_numeric_id_keeps_every_digit() {
    let body: ExecBody = read_object(br#"{"id": 12345678901234567890123}"#).unwrap();
    assert_eq!(body.id.unwrap().0, "12345678901234567890123");
}

#[test]
fn a_resent_key_gives_the_first_decision_and_refuses_other_content() {
    let broker = Broker::new();
    let anna = caller("investor", "anna");
    let body = |amount: u32| format!(r#"{{"id": "k", "params": {{"account": "a", "amount": {amount}}}}}"#);
    let first = deposit(&broker, &anna, &body(5)).unwrap();
    let again = deposit(&broker, &anna, &body(5)).unwrap();
    assert_eq!((first.repeated, again.repeated, again.record.digest), (false, true, first.record.digest));
    assert_eq!(refusal(deposit(&broker, &anna, &body(6))), Class::KeyReused);
    assert_eq!(broker.size(), first.record.index + 1);
}

#[test]
fn only_a_role_that_acts_for_another_proposes_in_their_name() {
    let broker = Broker::new();
    let body = r#"{"params": {"account": "a", "amount": 5}, "proposer": {"id": "anna", "role": "investor"}}"#;
    assert_eq!(refusal(deposit(&broker, &caller("investor", "ben"), body)), Class::Forbidden);
    assert!(deposit(&broker, &caller("backend", "app"), body).unwrap().record.stands());
}

#[test]
fn an_import_names_a_bad_line_and_logs_no_line_twice() {
    let broker = Broker::new();
    let import = |text: &str| import_proposals(&broker.ledger, "invest", text.as_bytes(), &mut Tally::default());
    let line = r#"{"id": "more", "at": "2026-04-14T08:00:00Z", "user": "ben", "role": "investor", "intent": "deposit", "params": {"account": "b", "amount": 1}}"#;
    let before = broker.size();
    let error = import(&format!("{line}\n{{\"id\": \n")).unwrap_err();
    assert!(error.message.contains("line 2"), "{error}");
    import(&format!("\u{feff}{line}\r\n")).unwrap();
    import(line).unwrap();
    assert_eq!(broker.size(), before + 1);
}

#[test]
fn a_form_reads_the_forecast_that_the_server_writes() {
    let broker = Broker::new();
    let (anna, olga, own) = (caller("investor", "anna"), caller("operations", "olga"), ActingAs::default());
    let appeal = read_object(br#"{"effectId": "refused", "statement": "Please look again."}"#).unwrap();
    broker.ledger.write_alone(|batch| people::appeal(batch, &anna, "invest", &own, appeal)).unwrap();
    let body: ReviewBody = read_object(br#"{"effectId": "refused", "outcome": "confirm", "reason": "Fair."}"#).unwrap();
    let review = broker.ledger.read(|snapshot| {
        let (ruling, reader) = people::ruling(snapshot, &olga, "invest", &own, body)?;
        let book = snapshot.book("invest")?;
        let unlogged = book.rehearse_review(&ruling)?;
        View { book, reader }.review(&ruling.target, &unlogged, Options::default())
    });
    let text = to_json(&ReviewReply::dry_run(review.unwrap()));
    assert!(text.contains(r#""decision":{"effectId":null"#) && text.contains(r#""entryIndex":null,"record":null"#));

    // Waiving `covered` would overdraw the account, which an invariant forbids.
    let summary: ReviewSummary = serde_json::from_str(&text).unwrap();
    assert_eq!((summary.status(), summary.reasons().len(), &summary.receipt), (Some(Status::Rejected), 1, &None));
}

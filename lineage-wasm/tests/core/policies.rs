//! Edition 2's engine: named values, scorecards and reasons, on the lender of examples/loans.yaml.

mod secrets;
mod values;

use lineage_proof::record::{Draft, Status, Tag};
use lineage_proof::value::{Time, Value};
use lineage_proof::verify::{Claim, Verdict, Verified, check_replay};
use lineage_rules::access::Reader;
use lineage_rules::engine::Reading;
use lineage_rules::erasure::Scope;
use lineage_rules::review::Outcome;
use serde_json::{Value as Json, json};

use crate::audits::{assert_fails, audit, sign};
use crate::book::{Book, assert_covers, auditor};

pub const LOANS: &str = include_str!("../../../examples/loans.yaml");
const CASES: &str = include_str!("../../../tests/scenarios/loans.cases.jsonl");

fn drafts(book: &Book) -> Vec<Draft> {
    book.records.iter().map(|record| record.draft.clone()).collect()
}

/// Ada's application `id`, which passes unless `changes` make it fail. It scores 520 + 41 + 89 + 43 = 693.
fn apply(book: &mut Book, id: &str, changes: Json) {
    let mut params = json!({"born": "1990-05-01", "employedSince": "2019-07-28", "country": "ES", "postcode": "28013",
        "income": 2200, "amount": 5000, "months": 36, "utilisation": 0.45, "latePayments": 0});
    params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    book.take(&json!({"id": id, "user": "ada", "role": "applicant", "intent": "apply", "params": params}));
}

pub fn lender(source: &str, changes: Json) -> Book {
    let mut book = Book::new(source);
    apply(&mut book, "a", changes);
    book
}

fn ada() -> Reader {
    Reader::new("applicant", "ada")
}

fn underwriter() -> Reader {
    Reader::new("underwriter", "uma")
}

fn withheld() -> Json {
    json!({"withheld": true})
}

#[track_caller]
fn assert_says(item: &Json, words: &str) {
    assert!(item["explanation"].to_string().contains(words), "{words:?} is not in {}", item["explanation"]);
}

#[test]
fn every_case_of_the_lender_passes_and_its_log_audits() {
    let mut book = Book::new(LOANS);
    let cases: Vec<Json> = CASES.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for case in &cases {
        let at = case["proposal"]["at"].as_str().unwrap();
        let is_summer_in_madrid = ("2026-03-29T01".."2026-10-25T01").contains(&at);
        book.offset = if is_summer_in_madrid { 7200 } else { 3600 };
        book.take(&case["proposal"]);
    }
    let options = lineage_explain::document::Options { recourse: false, ..Default::default() };
    let items = book.shown(&auditor(), None).unwrap().document(options).lineage;
    assert_eq!(items.len(), 40);
    for (item, case) in items.iter().zip(&cases) {
        let reasons: Vec<_> = item.reasons.iter().flatten().map(|reason| &reason.name).collect();
        assert_covers(&json!({"status": item.status, "reasons": reasons, "values": item.values}), &case["expected"]);
    }
    let report = audit(&sign(drafts(&book)));
    assert_eq!((report.verdict, report.counts.replayed), (Verdict::Verified, 40));
    assert!(book.records.iter().all(|record| record.envelope.v == 2));
}

#[test]
fn each_reader_is_shown_the_values_that_are_theirs() {
    let book = lender(LOANS, json!({}));
    let values = |reader: Reader| book.item(&reader, "a")["values"].clone();
    let mut all =
        json!({"age": 35, "tenure": 80, "points": 693, "offer": {"apr": 11.9, "limit": 15000}, "instalment": 165.83});
    assert_covers(&values(auditor()), &all);
    assert_covers(&values(underwriter()), &all);
    all["points"] = withheld();
    assert_covers(&values(ada()), &all);

    // With no `shownTo`, what is computed from a secret is shown to nobody, however many steps lie between.
    let book = lender(&LOANS.replace("shownTo: [applicant, underwriter]", "shownTo: []"), json!({}));
    assert_covers(
        &book.item(&ada(), "a")["values"],
        &json!({"age": 35, "offer": withheld(), "instalment": withheld()}),
    );
    assert_covers(&book.item(&underwriter(), "a")["values"], &json!({"instalment": 165.83}));
}

#[test]
fn reasons_are_ranked_carry_codes_and_hold_no_points() {
    let book = lender(LOANS, json!({"country": "PT", "utilisation": 0.95, "latePayments": 3}));
    let reasons = json!([
        {"name": "served", "code": "E03", "text": "We do not lend in your country."},
        {"name": "late_payments", "code": "R02", "text": "You have paid late."},
        {"name": "credit_in_use", "code": "R01", "text": "You use much of the credit that you already have."},
    ]);
    for reader in [ada(), underwriter(), auditor()] {
        assert_eq!(book.item(&reader, "a")["reasons"], reasons);
    }
    let item = book.item(&ada(), "a");
    assert_says(&item, r#"does not meet our policy.","You have paid late.","You use much"#);
    assert_says(&item, "The order of the reasons for the score is taken as the record states it.");
    assert!(!book.item(&auditor(), "a")["explanation"].to_string().contains("as the record states"));
}

#[test]
fn values_and_the_row_that_applied_are_told_in_words() {
    let book = lender(LOANS, json!({}));
    let told = json!([
        {"label": "Age", "value": "35", "note": null},
        {"label": "Time in your job", "value": "80\u{a0}months"},
        {"label": "Score", "value": "withheld"},
        {"label": "Yearly interest rate", "value": "11.9%", "note": "as stated"},
        {"label": "Most that we can lend", "value": "€15,000.00"},
        {"label": "Monthly instalment", "value": "€165.83", "note": null},
    ]);
    let item = book.item(&ada(), "a");
    assert_covers(&item["account"]["computed"], &told);
    assert_says(&item, "Row 3 of the table “pricing” applied (amount: up to 5,000).");
    assert_says(&item, "since you lack the formula or an input: “offer”.");
    let item = book.item(&auditor(), "a");
    assert_says(&item, "Row 3 of the table “pricing” applied (score: 660 to under 700; amount: up to 5,000).");
    let scores = "520 to start with; credit in use: 41 of 73; late payments: 89 of 89; short employment: 43 of 43";
    assert_eq!(item["account"]["computed"][2]["note"], scores);
}

#[test]
fn explain_reasons_leaves_only_what_the_author_wrote() {
    let young = json!({"born": "2010-01-01", "amount": 100});
    let item = lender(LOANS, young.clone()).item(&ada(), "a");
    assert_covers(&item["account"]["failed"][0], &json!({"reason": "You must be 18.", "detail": null}));
    assert_eq!(item["conditions"][0]["expression"], "age >= 18");
    assert_says(&item, "is less than €500");

    let item = lender(&LOANS.replace("edition: 2", "edition: 2\nexplain: reasons"), young).item(&ada(), "a");
    assert_eq!(item["account"]["failed"][1]["reason"], "The check “terms” failed.");
    assert_covers(&item["account"], &json!({"recourse": []}));
    assert!(item["account"].get("tables").is_none());
}

#[test]
fn an_error_is_referred_where_the_check_says_so_and_is_never_waived() {
    let unscored = json!({"utilisation": null});
    let mut book = lender(&LOANS.replace("edition: 2", "edition: 2\nreviewWithin: 10 days"), unscored.clone());
    let referred = json!({"status": "referred", "reasons": [], "values": {"age": 35, "points": null, "offer": null},
        "review": {"due": "2026-04-24", "waivable": []}});
    assert_covers(&book.item(&auditor(), "a"), &referred);
    assert_says(&book.item(&auditor(), "a"), "could not be evaluated: the share of credit in use is not set.");
    assert_eq!(book.review("a", ("underwriter", "uma"), Outcome::Confirm), Ok(Some(Status::Rejected)));

    let book = lender(&LOANS.replace("offer.limit\n        onError: refer", "offer.limit"), unscored);
    assert_eq!(book.item(&auditor(), "a")["status"], "rejected");
}

#[test]
fn a_review_computes_the_values_again() {
    let mut book = lender(LOANS, json!({"employedSince": "2026-01-01"}));
    book.appeal("a", ("applicant", "ada"), "My contract is permanent").unwrap();
    assert_eq!(book.review("a", ("underwriter", "uma"), Outcome::Confirm), Ok(Some(Status::Confirmed)));
    assert_covers(&book.item(&auditor(), "a")["values"], &json!({"tenure": 3, "points": 661}));
    assert_covers(&book.item(&auditor(), "again-a")["values"], &json!({"tenure": 12, "points": 679}));
}

#[test]
fn a_recourse_is_found_through_a_table_and_an_instalment() {
    // At 10.9% over 36 months, €9,635 costs €314.98 a month and €9,636 costs €315.01.
    let too_much = json!({"income": 900, "amount": 16000});
    let found = json!({"changes": [{"param": "amount", "value": 9635}], "unresolved": [], "notRerun": []});
    let book = lender(LOANS, too_much.clone());
    let own = book.item(&auditor(), "a");
    assert_covers(&own["recourse"], &found);
    assert!(own["recourse"].get("byServer").is_none());
    let told = book.item(&ada(), "a");
    assert_covers(&told["recourse"], &found);
    assert_eq!(told["recourse"]["byServer"], true);
    assert_says(&told, r#""An amount of up to €9,635 would have passed.","That is the server’s word"#);
    for (amount, status) in [(9635, "confirmed"), (9636, "rejected")] {
        assert_eq!(lender(LOANS, json!({"income": 900, "amount": amount})).item(&auditor(), "a")["status"], status);
    }

    let book = lender(&LOANS.replace("recourseThroughSecrets: true", ""), too_much);
    assert_covers(&book.item(&auditor(), "a")["recourse"], &found);
    for reader in [ada(), underwriter()] {
        let item = book.item(&reader, "a");
        assert_covers(&item["recourse"]["changes"], &json!([]));
        assert_says(&item, "cannot be worked out from what you are shown");
    }
}

#[test]
fn a_false_value_or_ranking_is_caught() {
    let book = lender(LOANS, json!({"utilisation": 0.95, "latePayments": 3}));
    let caught = |words: &str, lie: &dyn Fn(&mut Draft)| {
        let mut drafts = drafts(&book);
        lie(&mut drafts[1]);
        let own = Reading::of(&book.versions, &drafts[1]).unwrap().replayed(&drafts[1]);
        let (record, _) = Verified::seal(drafts[1].clone(), 1, [1; 16], Time::default());
        let fault = check_replay(&record, &own, false).err().expect("a page would not see it");
        assert!(fault.reason.contains(words), "{fault}");
        assert_fails(&audit(&sign(drafts)).claims, Claim::Replayed, 1, words);
    };
    let part = |draft: &Draft, tag, name: &str| {
        draft.parts.iter().position(|part| part.label.tag == tag && part.label.name == name).unwrap()
    };
    for name in ["age", "points", "instalment"] {
        caught(name, &|draft| {
            let at = part(draft, Tag::Computed, name);
            draft.parts[at].value = 40.into();
        });
    }
    caught("the value", &|draft| _ = draft.parts.remove(part(draft, Tag::Computed, "tenure")));
    caught("more or fewer", &|draft| _ = draft.parts.remove(part(draft, Tag::Factors, "")));
    caught("ranking", &|draft| {
        let at = part(draft, Tag::Factors, "");
        draft.parts[at].value = Value::List(draft.parts[at].value.items().iter().rev().cloned().collect());
    });
}

#[test]
fn an_erasure_takes_what_was_computed_from_personal_values() {
    let mut book = lender(&LOANS.replace("      age: {", "      years: months / 12\n      age: {"), json!({}));
    apply(&mut book, "b", json!({"utilisation": 0.95, "latePayments": 3}));
    book.assert_holds(&["165.83", "693", "11.9", "\"late_payments\""], &[]);
    book.erase(Scope::User("ada".into()));
    let erased = json!({"erased": true});
    let values =
        json!({"years": 3, "age": erased, "tenure": erased, "points": erased, "offer": erased, "instalment": erased});
    assert_covers(&book.item(&auditor(), "a")["values"], &values);
    let reasons = json!([{"name": "creditworthy", "text": "Your credit history does not meet our policy."}]);
    assert_covers(&book.item(&ada(), "b")["reasons"], &reasons);
    book.assert_holds(&[], &["165.83", "Number(693)", "Text(\"late_payments\")"]);
}

//! The sentences that explain a record.

use lineage_explain::document::Options;
use lineage_proof::record::Status;
use lineage_proof::value::{RowKey, Set};
use lineage_rules::access::Reader;
use lineage_rules::engine::{RecordedRow, Recording};
use serde_json::{Value as Json, json};

use crate::book::{Book, auditor};
use crate::sample::{ada, decided, sample};
use crate::scenarios::story;

#[test]
fn a_refusal_gives_reason_remedy_recourse_and_who_answers() {
    let item = story("invest").told(&Reader::new("investor", "anna"), "e11", "en");
    let account = &item.account;
    assert_eq!((&*account.title, &*account.status), ("Place an order for the holder", "Refused"));
    assert_eq!(
        account.failed[0].reason,
        "With this order, the day's orders would exceed the daily limit of €1,000.00."
    );
    assert!(account.failed[0].detail.as_ref().unwrap().contains("(€910.00) plus the order amount (€150.00)"));
    assert!(account.failed[0].remedy.as_ref().unwrap().starts_with("Place a smaller order"));
    assert_eq!(account.recourse, ["An order amount of up to €90.00 would have passed."]);
    assert_eq!(account.withheld, ["Withheld from you: “Note” and “Account: risk score”."]);
    assert_eq!(account.passed.len(), 7);
    assert_eq!(item.explanation[0], "This request was refused.");
    assert!(item.explanation.contains(&"Rules decided this automatically, with no person taking part.".into()));
    assert!(item.explanation.last().unwrap().starts_with("Example Broker Ltd answers"));
}

#[test]
fn german_uses_the_authors_german_and_local_numbers() {
    let account = story("invest").told(&auditor(), "e11", "de-CH").account;
    assert!(account.failed[0].reason.ends_with("das Tageslimit von 1.000,00\u{a0}€ überschreiten."));
    assert_eq!(account.recourse, ["Mit bis zu 90,00\u{a0}€ als Orderbetrag wäre der Antrag angenommen worden."]);
}

#[test]
fn every_form_of_expression_becomes_a_sentence() {
    for (rule, sentence) in [
        ("amount <= client.limit", "The amount (€1,200.00) is more than the client’s limit (€1,000.00)."),
        ("500 > amount", "The amount (€1,200.00) is at least €500.00."),
        ("client.vip", "The client is not marked “vip”."),
        ("not client.tier = 'basic'", "The client’s tier is “basic”."),
        ("purpose = null", "The purpose (“car”) is set."),
        ("client.note != null", "The client’s note is not set."),
        ("purpose in ('home', 'boat')", "The purpose (“car”) is not among “home” and “boat”."),
        ("'web' not in client.tags", "“web” is among the client’s tags (“new”, “web”)."),
        ("amount > 0 and term > 12", "The term (12) is not more than 12."),
        ("client.vip or term < 6", "The client is not marked “vip” and the term (12) is at least 6."),
        (
            "client.since <= now - 30 days",
            "The client’s since (1 April 2026, 09:00 UTC) is later than 15 March 2026, 09:00 UTC, which is 30 days before the decision.",
        ),
        (
            "today - client.since > 20 days",
            "The time from the client’s since (1 April 2026, 09:00 UTC) to the start of the day (14 April 2026), which makes 12 days 15 hours, is not more than 20 days.",
        ),
        (
            "(amount + 60) / term < 100",
            "[the amount (€1,200.00) plus €60.00] divided by the term (12), which makes €105.00, is at least €100.00.",
        ),
        (
            "-amount * 2 > -5",
            "Minus the amount (€1,200.00) (-€1,200.00) times 2, which makes -€2,400.00, is not more than -€5.00.",
        ),
        (
            "exists(l for l in Loan where l.client = client)",
            "There are no loan records [where their client is this client].",
        ),
        ("count(l for l in Loan) > 0", "The number of loan records (0) is not more than 0."),
        ("max(l.amount for l in Loan) != null", "The highest amount of the loan records is not set."),
        ("starts_with(purpose, 'h')", "The purpose (“car”) does not start with “h”."),
        ("contains(client.tags, 'old')", "The client’s tags (“new”, “web”) does not contain “old”."),
        (
            "len(concat(purpose, me.id)) = 1",
            "The length of the text made of the purpose (“car”) and the requester (“ada”) (“carada”) (6) is not 1.",
        ),
        ("round(term, 0) = abs(-3)", "The term (12) rounded to 0 places (12) is not the size of -3 (3)."),
        ("if(client.vip, true, term < 6)", "The client is not marked “vip” and the term (12) is at least 6."),
        (
            "amount < if(client.vip, 900, 300)",
            "The amount (€1,200.00) is at least [€900.00 if the client is marked “vip”, otherwise €300.00] (€300.00).",
        ),
        (
            "coalesce(client.note, me.role) = 'x'",
            "The first that is set of the client’s note (not set) and the requester’s role (“client”) (“client”) is not “x”.",
        ),
        ("false", "The rule never allows this."),
    ] {
        let mut book = sample(json!([{"name": "it", "check": rule}]), json!([]));
        book.borrow("it", json!({"amount": 1200, "term": 12, "purpose": "car"}));
        assert_eq!(book.told(&auditor(), "it", "en").account.failed[0].reason, sentence);
        let german = &book.told(&auditor(), "it", "de").account.failed[0].reason;
        assert!(german.ends_with('.') && !german.contains(['{', '$']) && !german.contains(" the "), "{german}");
    }
}

#[test]
fn a_passed_check_says_what_held() {
    let checks = json!([{"name": "it", "check": "client.vip or amount <= client.limit", "reason": "Too much."}]);
    let passed = decided(checks, json!({"amount": 5})).account.passed;
    assert_eq!(passed[0].reason, "The amount (€5.00) is not more than the client’s limit (€1,000.00).");
}

#[test]
fn a_withheld_value_is_named_and_not_shown() {
    let checks =
        json!([{"name": "it", "check": "amount <= client.hiddenLimit", "reason": "Over {client.hiddenLimit}."}]);
    let item = decided(checks, json!({"amount": 900}));
    assert_eq!(item.account.failed[0].reason, "Over (withheld).");
    assert_eq!(item.account.withheld, ["Withheld from you: “Client: hidden limit”."]);
    assert!(!json!([item.account, item.explanation]).to_string().contains("777"));
}

#[test]
fn a_result_that_is_withheld_is_not_announced() {
    let checks = json!([{"name": "it", "check": "amount + 1 <= client.hiddenLimit + 2"}]);
    assert_eq!(
        decided(checks, json!({"amount": 900})).account.failed[0].reason,
        "The amount (€900.00) plus €1.00, which makes €901.00, is more than the client’s hidden limit (withheld) plus €2.00."
    );
}

#[test]
fn another_value_is_spoken_of_only_where_one_could_have_helped() {
    let deals = story("deals");
    // A late refund, a third deal at once, and an id that is taken: none turns on the amount.
    for id in ["e29", "e9", "e25"] {
        assert_eq!(deals.told(&auditor(), id, "en").account.recourse, [""; 0], "{id}");
    }
    let hopeless = decided(json!([{"name": "it", "check": "amount * 0 > 1"}]), json!({"amount": 5}));
    assert_eq!(hopeless.account.recourse, ["No other value for the amount was found that would have helped."]);
}

#[test]
fn a_check_that_a_reversal_names_is_given_its_label() {
    let notes = story("invest").told(&auditor(), "e29", "de").account.notes;
    assert!(notes.iter().any(|note| note.contains("„Guthaben nicht negativ“")), "{notes:?}");
}

#[test]
fn a_secret_rule_gives_its_reason_only() {
    let check = json!({"name": "it", "check": "amount < 4321", "secret": true, "reason": "It looks unusual.", "remedy": "Ask for less."});
    let mut book = sample(json!([check]), json!([]));
    let item = book.borrow("it", json!({"amount": 5000})).told(&ada(), "it", "en");
    let finding = &item.account.failed[0];
    assert_eq!((&*finding.reason, &finding.detail, &finding.remedy), ("It looks unusual.", &None, &None));
    assert_eq!(item.account.withheld, ["One rule is secret; an auditor can see it."]);
    assert!(book.told(&auditor(), "it", "en").account.failed[0].detail.as_ref().unwrap().contains("€4,321.00"));
}

#[test]
fn an_error_is_never_given_as_the_rules_own_reason() {
    for (rule, cause) in [("not term > 3", "the term is not set"), ("amount / 0 > 1", "it divides by zero")] {
        let item = decided(
            json!([{"name": "long_enough", "check": rule, "reason": "Too short.", "remedy": "Wait."}]),
            json!({"amount": 1}),
        );
        let expected = format!("The check “long enough” could not be evaluated, which counts as a failure: {cause}.");
        assert_eq!(item.account.failed[0].reason, expected);
        assert!(!item.explanation.concat().contains("Too short") && item.account.failed[0].remedy.is_none());
    }
}

#[test]
fn stages_transitions_and_reversals_are_explained() {
    let (deals, invest) = (story("deals"), story("invest"));
    for (book, id, sentence) in [
        (&deals, "e10", "A record that the request names does not exist, or is not open to the requester."),
        (&deals, "e12", "The role “executor” may not make this request."),
        (&deals, "e16", "The deal’s status may not change from “completed” to “cancelled”."),
        (&deals, "e17", "Rules checked this automatically and left the decision to a person."),
        (&deals, "e20", "It would also undo decision e13, which cannot be undone. The money has left."),
        (&deals, "e22", "It was undone by reversal e24."),
        (&deals, "e25", "The id for the new deal has been used before."),
        (&invest, "e29", "Decision e26 fell with it, because it then failed the check “cash not negative”."),
        (&invest, "e30", "That decision is not in force: it was never confirmed, or is already reversed."),
    ] {
        let explanation = book.told(&auditor(), id, "en").explanation;
        assert!(explanation.iter().any(|given| given == sentence), "{id}: {explanation:?}");
    }
}

#[test]
fn every_reader_gets_whole_sentences_in_every_language() {
    for (name, role, user) in
        [("deals", "auditor", "a"), ("deals", "support", "s"), ("invest", "auditor", "a"), ("invest", "agent", "bot_1")]
    {
        let shown = story(name).shown(&Reader::new(role, user), None).unwrap();
        for item in ["en", "de", "es", "fr"]
            .iter()
            .flat_map(|language| shown.document(Options { language, recourse: true }).lineage)
        {
            for sentence in item.explanation.iter().chain(item.account.passed.iter().map(|finding| &finding.reason)) {
                let is_garbled =
                    ["{", "?", ",.", ",,", " ,", "  ", "\u{1}", "rule-"].iter().any(|mark| sentence.contains(mark));
                assert!(sentence.ends_with(['.', '”', '“', '»']) && !is_garbled, "{sentence}");
            }
        }
    }
}

fn recorded(reasons: &[(&str, &str)], source: Json) -> Vec<String> {
    let mut book = Book::new("{domain: app, open: true, roles: {auditor: {audits: true}}}");
    let subject = RecordedRow {
        row: RowKey::new("Post", "p1"),
        owner: None,
        set: Default::default(),
        creates: true,
        removes: false,
    };
    let recording = Recording {
        origin: Book::origin(&json!({"id": "it"})),
        intent: "publish_post".into(),
        status: Status::Rejected,
        subjects: vec![subject],
        params: Json::Null,
        shown_to: Vec::new(),
        reasons: reasons
            .iter()
            .map(|(name, text)| lineage_rules::grounds::GivenReason::plain(Some((*name).into()), text))
            .collect(),
        score: None,
        source: serde_json::from_value(source).unwrap(),
        cost: None,
    };
    book.append(recording.draft(book.versions.newest(), &book.state).unwrap(), Set::default(), Set::default());
    book.told(&auditor(), "it", "en").explanation
}

#[test]
fn a_recorded_decision_gives_only_what_its_source_said() {
    let (refused, kept) =
        ("This request was refused.", "This was recorded as another system reported it. No rules ran here.");
    let silent = [refused, "The source gave no reason.", kept, "The source does not say whether a person took part."];
    assert_eq!(recorded(&[], json!({})), silent);
    let told = [
        refused,
        "<b>Spam</b> { $x }",
        kept,
        "The source names the model “m-2”.",
        "The source says that a person decided.",
    ];
    assert_eq!(recorded(&[("spam", "<b>Spam</b> { $x }")], json!({"model": "m-2", "automated": "human"})), told);
}

#[test]
fn an_appeal_its_review_and_the_waiver_are_explained() {
    let (mut book, customer) = (story("deals"), Reader::new("customer", "user_x"));
    let accounts = |book: &Book| {
        let lineage = book.document(&customer, Some(RowKey::new("Deal", "deal_42"))).unwrap().lineage;
        lineage
            .into_iter()
            .filter(|item| item.effect_id == "e29" || item.concerns.as_text().is_some_and(|id| id == "e29"))
            .map(|item| item.account)
            .collect::<Vec<_>>()
    };
    book.appeal("e29", ("customer", "user_x"), "I was ill").unwrap();
    assert_eq!(accounts(&book)[0].review, ["A person is due to review it by 28 February 2027."]);
    book.review("e29", ("support", "sam"), lineage_rules::review::Outcome::Confirm).unwrap();
    let [refusal, appeal, review, again] = &accounts(&book)[..] else { panic!("expected four records") };
    assert_eq!(refusal.review[0], "A person reviewed it on 31 January 2027 and found for the request.");
    assert_eq!(refusal.review[2], "The request was then decided again, and confirmed.");
    assert_eq!(appeal.sentences()[..2], ["A person was asked to review decision e29.", "The statement: “I was ill”"]);
    assert_eq!(review.outcome, "A person reviewed decision e29 and found for the request.");
    assert_eq!(again.waived[0].reason, "Refunds are open for 14 days after payment.");
    assert_eq!(again.involvement, ["A person reviewed the original request. The rules then ran again."]);
}

//! The rules in words, and what a version changed.

use lineage_explain::rulebook::{Changed, Rulebook};

use crate::book::Book;
use crate::scenarios::read;

fn rulebook(source: &str, shows_secrets: bool) -> Rulebook {
    Rulebook::of(Book::new(source).versions.newest(), shows_secrets, "en")
}

fn sentences(book: &Rulebook, name: &str) -> String {
    let mut entries = book.chapters.iter().flat_map(|it| &it.parts).flat_map(|it| &it.entries);
    entries.find(|entry| entry.name == name).unwrap().sentences.join(" ")
}

#[test]
fn a_check_is_told_in_general() {
    let loans = rulebook(&read("examples/loans.yaml"), true);
    assert_eq!(sentences(&loans, "adult"), "It passes if the age is at least 18. The reason given: “You must be 18.”");
    assert!(sentences(&loans, "affordable").contains("A reviewer may waive it."));
}

#[test]
fn every_example_is_told_with_no_gap_in_either_language() {
    for path in ["examples/loans.yaml", "examples/mortgage.yaml", "public/demo/deals.yaml", "public/demo/invest.yaml"] {
        let book = Book::new(&read(path));
        for (language, gap) in [("en", "not available"), ("de", "nicht verfügbar")] {
            let told = format!("{:?}", Rulebook::of(book.versions.newest(), true, language));
            assert!(!told.contains(gap), "{path}: {told}");
        }
    }
}

#[test]
fn secrets_are_left_out_even_when_they_are_held() {
    let first_edition = "
domain: d
intents:
  ask:
    params: {n: number}
    conditions: [{name: low, check: n < 627, secret: true, remedy: Stay under 520.}]
";
    for source in [first_edition.into(), read("examples/loans.yaml")] {
        let [whole, public] = [true, false].map(|shows_secrets| format!("{:?}", rulebook(&source, shows_secrets)));
        for secret in ["627", "520"] {
            assert!(whole.contains(secret) && !public.contains(secret), "{secret}");
        }
        let stricter = source.replace("627", "640");
        assert_eq!(rulebook(&stricter, true).changes_since(&rulebook(&source, true)).len(), 1);
        assert_eq!(rulebook(&stricter, false).changes_since(&rulebook(&source, false)), []);
    }
}

#[test]
fn a_change_names_its_place_and_only_the_lines_that_differ() {
    let old = read("examples/loans.yaml");
    let new = old.replace("6.9, 30000", "5.9, 30000");
    let new = new.replace("name: terms", "name: offered").replace("en: terms", "en: offered");
    let changes = rulebook(&new, true).changes_since(&rulebook(&old, true));
    let outline: Vec<_> = changes.iter().map(|change| (change.how, change.title.as_str())).collect();
    let expected = [
        (Changed::Added, "Apply for a loan: Offered (E05)"),
        (Changed::Altered, "Tables: Pricing"),
        (Changed::Removed, "Apply for a loan: Terms (E05)"),
    ];
    assert_eq!(outline, expected);
    let row = |rate| {
        format!("Score: 700 or more; Amount: any → Yearly interest rate: {rate}%; Most that we can lend: €30,000.00")
    };
    assert_eq!((&changes[1].before, &changes[1].after), (&vec![row("6.9")], &vec![row("5.9")]));
}

#[test]
fn checks_in_another_order_are_a_change() {
    let source = |a, b| {
        format!(
            "{{domain: d, intents: {{ask: {{conditions: [{{name: {a}, check: 1 < 2}}, {{name: {b}, check: 1 < 2}}]}}}}}}"
        )
    };
    let changes = rulebook(&source("two", "one"), true).changes_since(&rulebook(&source("one", "two"), true));
    assert_eq!(changes.iter().map(|change| &change.after).collect::<Vec<_>>(), [&["Two", "One"]]);
}

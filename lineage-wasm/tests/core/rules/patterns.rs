//! The patterns of `matches`, held to the `regex-lite` crate.

use lineage_rules::language::Pattern;
use proptest::prelude::*;

use super::edition_two::seeded;

/// Whether it matches, and the work that it took.
fn run(pattern: &Pattern, text: &str) -> (bool, usize) {
    let mut work = 0;
    let spend = |more| {
        work += more;
        Ok::<_, ()>(())
    };
    (pattern.matches(text, spend).unwrap(), work)
}

fn patterns() -> impl Strategy<Value = String> {
    let atoms = ["a", "b", "é", ".", "[ab]", "[^a]", "[a-c1-]", "[]a]", "\\d", "\\W", "\\s", "\\.", "[\\w.]", "()"];
    let repeats = || prop::sample::select(vec!["*", "+", "?", "{2}", "{0,2}", "{2,}", "{0}", "+?"]);
    prop::sample::select(atoms.to_vec()).prop_map(String::from).prop_recursive(4, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..4).prop_map(|pieces| pieces.concat()),
            prop::collection::vec(inner.clone(), 2..4).prop_map(|pieces| pieces.join("|")),
            (inner, repeats()).prop_map(|(piece, repeat)| format!("(?:{piece}){repeat}")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_pattern_matches_as_in_regex_lite(source in patterns(), texts in prop::collection::vec("[ab1é. \n-]{0,5}", 20)) {
        let theirs = regex_lite::Regex::new(&format!("^(?:{source})$")).unwrap();
        let ours = Pattern::parse(&source).unwrap();
        for text in texts {
            prop_assert_eq!(run(&ours, &text).0, theirs.is_match(&text), "{:?}", text);
        }
    }

    #[test]
    fn no_text_makes_a_pattern_panic(source in "[-a(){}\\[\\]|*+?^$\\\\,19é]{0,10}") {
        match Pattern::parse(&source) {
            Ok(pattern) => _ = run(&pattern, "a1é"),
            Err(error) => prop_assert!(source.is_char_boundary(error.offset)),
        }
    }
}

#[test]
fn the_work_grows_with_the_text_and_no_faster() {
    let pattern = Pattern::parse("(a+)+b").unwrap();
    let (short, long) = (run(&pattern, &"a".repeat(100)), run(&pattern, &"a".repeat(10_000)));
    assert!(!short.0 && !long.0 && long.1 < 101 * short.1, "{short:?} {long:?}");
}

#[test]
fn anchors_are_allowed_and_what_is_not_supported_is_refused() {
    assert!(run(&Pattern::parse("^\\d{5}$|^x$").unwrap(), "28013").0);
    for (source, words) in [
        ("(?i)a", "lower(text)"),
        ("(a)\\1", "backslash"),
        ("a**", "nothing to repeat"),
        ("[z-a]", "write a range"),
        ("[[:alpha:]]", "cannot hold another"),
        ("a{3,2}", "no count"),
        ("(a{100}){100}", "limit of 2000"),
        ("a)", "closes no group"),
        ("a$b", "only at an end"),
    ] {
        assert!(Pattern::parse(source).unwrap_err().to_string().contains(words), "{source}");
    }
}

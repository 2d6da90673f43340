//! Domain files: what is refused, where, and with what advice.

use lineage_proof::value::Time;
use lineage_proof::verify::Verified;
use lineage_rules::domain::{DomainFile, Problem, Version};

const FILE: &str = "\
domain: shop
entities:
  Client:
    owner: [userId]
    fields:
      userId: text
      name: {type: text, personal: true}
      sex: {type: text, protected: true}
      group: text
      score: number
roles:
  client:
    can: [rename]
    sees:
      Client: {rows: own, fields: [name, group]}
intents:
  rename:
    params:
      client: Client
      name: text
      score: number
    conditions:
      - name: short
        check: len(name) < 40
        reason: Too long, {name}.
    effects:
      - {replace: client.name, with: name}
";

fn edited(old: &str, new: &str) -> Result<DomainFile, Problem> {
    assert!(FILE.contains(old), "{old}");
    DomainFile::parse(&FILE.replacen(old, new, 1))
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str, (usize, usize), &str)]) {
    for (old, new, place, words) in cases {
        let problem = edited(old, new).err().unwrap_or_else(|| panic!("{new} was accepted"));
        assert!(problem.to_string().contains(words) && problem.position == Some(*place), "{new}: {problem}");
        assert!(problem.suggestion.is_some(), "{problem}");
    }
}

#[test]
fn a_mistake_has_a_line_a_column_and_advice() {
    assert_refused(&[
        ("entities:", "entites:", (2, 1), "did you mean `entities`?"),
        ("domain: shop", "domain: global", (1, 9), "cannot name a domain"),
        ("group: text", "group: txet", (9, 14), "did you mean `text`?"),
        ("group: text", "score: text", (10, 7), "appears twice"),
        ("can: [rename]", "can: [renam]", (13, 11), "did you mean `rename`?"),
        ("[name, group]", "[name, grup]", (15, 42), "did you mean `group`?"),
        ("len(name) < 40", "len(nme) < 40", (24, 20), "did you mean `name`?"),
        ("len(name) < 40", ">-\n          score > 1 and\n          client.scor < 2", (26, 18), "did you mean `score`?"),
        ("len(name) < 40", "\"name = 'é' or score = name\"", (24, 39), "expected number"),
        ("len(name) < 40", "len(name)", (24, 16), "compare it with something"),
        ("{name}.", "{nam}.", (25, 28), "did you mean `name`?"),
        ("{name}.", "{name.", (25, 27), "never closed"),
        ("name: short", "name: role", (23, 15), "another check is named"),
        ("with: name", "with: score", (27, 38), "expected text, found number"),
        ("with: name", "with: hello", (27, 38), "write text as 'hello'"),
        ("domain: shop", "domain:\u{a0}shop", (2, 9), "line 1 has a no-break space"),
        ("personal: true", "personal: yes", (7, 36), "neither true nor false"),
    ]);
}

#[test]
fn a_protected_value_cannot_reach_a_verdict() {
    let copied = "len(client.group) < 40\n    effects:\n      - {replace: client.group, with: client.sex}";
    let model = "      age: {type: number, protected: true}\n      score: {type: number, from: [age]}\n    conditions";
    assert_refused(&[
        ("len(name) < 40", "client.sex = 'f'", (24, 16), "`sex` holds a protected value"),
        (
            "len(name) < 40\n        reason: Too long, {name}.\n    effects:",
            copied,
            (24, 20),
            "`group` holds a protected value",
        ),
        ("      score: number\n    conditions", model, (22, 35), "`age` is protected"),
        ("name: text\n", "name: {type: text, protected: true, adjustable: true}\n", (20, 55), "cannot be adjustable"),
    ]);
}

#[test]
fn what_is_never_erased_cannot_be_personal_and_copies_are_erasable() {
    assert_refused(&[
        ("userId: text", "userId: {type: text, personal: true}", (6, 7), "cannot hold a personal value"),
        ("client: Client", "client: {type: Client, personal: true}", (19, 40), "a reference cannot be personal"),
        ("{replace: client.name, with: name}", "{add: Client, id: client.name}", (27, 27), "an id cannot be made"),
    ]);
    let domain = edited("client.name, with: name", "client.group, with: client.name").unwrap().domain;
    assert!(domain.is_erasable("Client", "group") && !domain.is_erasable("Client", "score"));
}

#[test]
fn a_secret_rule_is_in_no_envelope() {
    let domain = edited("< 40\n", "< 40\n        secret: true\n").unwrap().domain;
    let (record, sealed) = Verified::seal(domain.draft(Time::default(), None, None), 0, [7; 16], Time::default());
    let envelope = String::from_utf8(sealed.envelope).unwrap();
    assert!(envelope.contains("Too long") && !envelope.contains("len(name)"));
    let rule = Version::of(&record).unwrap().intents[0].conditions[0].rule.clone();
    assert_eq!(rule.unwrap().source, "len(name) < 40");
}

#[test]
fn scans_and_leaks_are_warned_of() {
    assert_eq!(DomainFile::parse(FILE).unwrap().domain.warnings, []);
    for (old, new, place, words) in [
        ("len(name) < 40", "exists(c for c in Client where c.name = name)", (24, 16), "must scan every Client"),
        ("with: name", "with: client.userId", (27, 38), "Client.userId is hidden from `client`"),
    ] {
        let mut warnings = edited(old, new).unwrap().domain.warnings;
        warnings.retain(|warning| matches!(warning.code, Some("scan" | "leak")));
        let [warning] = &warnings[..] else { panic!("expected one warning: {new}") };
        assert!(warning.message.contains(words) && warning.position == Some(place), "{warning}");
    }
}

#[test]
fn the_way_that_a_file_was_saved_makes_no_difference() {
    let clean = DomainFile::parse(FILE).unwrap().domain.definition;
    let saved = [
        format!("\u{feff}{FILE}"),
        FILE.replace('\n', " \r\n"),
        format!("---\n# Shop\n{FILE}\n...\n"),
        clean.to_string(),
    ];
    saved.iter().for_each(|file| assert_eq!(DomainFile::parse(file).unwrap().domain.definition, clean));
}

#[test]
fn a_file_that_would_exhaust_the_reader_is_refused() {
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for file in [format!("a0: &a0 x\n{aliases}"), "[".repeat(200), " ".repeat(2 << 20)] {
        assert!(DomainFile::parse(&file).err().unwrap().message.contains("limit"));
    }
}

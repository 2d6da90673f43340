//! An erasure that a hold splits in two: the log audits in between, and in the end nothing is left that one would have taken.

use lineage_proof::record::Draft;
use lineage_proof::value::{RowKey, Set, Time};
use lineage_proof::verify::Verdict;
use lineage_rules::erasure::{Erasure, Hold, Limits, Scope, Waiting};
use serde_json::json;

use super::{CLUB, club_under, user};
use crate::audits::{audit, sign};
use crate::book::Book;
use crate::scenarios::read;

impl Book {
    fn by_operator(&mut self, draft: impl Fn(&Self, &lineage_rules::engine::Origin) -> Draft) -> Draft {
        let origin = Book::origin(&json!({"id": format!("operator-{}", self.records.len())}));
        let draft = draft(self, &origin);
        self.append(draft.clone(), Set::default(), Set::default());
        draft
    }

    fn erase_despite(&mut self, held: &Scope, scope: &Scope) -> (Hold, Waiting) {
        let logged = self.by_operator(|book, origin| Hold::draft(book.versions.newest(), origin, held, "Why".into()));
        let holds = [Hold::of(&logged).unwrap()];
        let mut erasure = Erasure::plan(&self.versions, self, scope);
        let today = Time::default().day();
        let waiting =
            erasure.spare(&Limits { versions: &self.versions, trail: self, holds: &holds, today, is_expiry: false });
        self.carry_out(erasure);
        let [hold] = holds;
        (hold, waiting)
    }

    fn release_and_finish(&mut self, hold: &Hold, waiting: Waiting) {
        self.by_operator(|book, origin| hold.release(book.versions.newest(), origin, None));
        self.erase(Scope::Postponed(waiting.leftovers));
    }

    fn erased_places(&self) -> Vec<(u64, u64)> {
        let mut places: Vec<_> = self.records.iter().flat_map(|record| record.erases()).collect();
        places.sort();
        places
    }

    #[track_caller]
    fn assert_audits(&self, when: &str) {
        let report = audit(&sign(self.records.iter().map(|record| record.draft.clone()).collect()));
        assert_eq!(report.verdict, Verdict::Verified, "{when}: {:?}", report.claims.fault());
    }
}

/// Gives how many of the pairs made an erasure take some and wait for the rest.
fn split_each(book: &dyn Fn() -> Book, scopes: &[Scope], holds: &[Scope]) -> usize {
    let mut split = 0;
    for scope in scopes {
        let mut at_once = book();
        at_once.erase(scope.clone());
        at_once.assert_audits(&format!("erasing {scope:?} at once"));
        for held in holds {
            let (mut book, when) = (book(), format!("erasing {scope:?} with {held:?} held"));
            let (hold, waiting) = book.erase_despite(held, scope);
            if waiting.leftovers.is_empty() || book.erased_places().is_empty() {
                continue;
            }
            split += 1;
            book.assert_audits(&when);
            book.release_and_finish(&hold, waiting);
            book.assert_audits(&when);
            assert_eq!(book.erased_places(), at_once.erased_places(), "{when}");
        }
    }
    split
}

fn editions(source: &str) -> [String; 2] {
    [source.into(), format!("edition: 2\n{source}")]
}

#[test]
fn copies_in_other_peoples_records_are_found_again_once_their_source_is_gone() {
    let card = |id| Scope::Row(RowKey::new("Card", id));
    let scopes = [user("ann"), user("bob"), Scope::Decision("j1".into())];
    let holds = [user("ann"), user("bob"), user("cy"), user("clerk"), card("c1"), card("c2")];
    for source in editions(CLUB) {
        assert!(split_each(&|| club_under(&source), &scopes, &holds) >= 10);
    }
}

#[test]
fn a_brokers_log_audits_whichever_part_of_a_customer_is_held() {
    // The demo's one personal value cannot be split. Amounts are copied and summed across many records.
    let personal_amounts = read("public/demo/invest.yaml").replace("unit: EUR", "unit: EUR, personal: true");
    for source in editions(&personal_amounts) {
        let book = || {
            let mut book = Book::new(&source);
            for line in read("public/demo/invest.proposals.jsonl").lines() {
                book.take(&serde_json::from_str(line).unwrap());
            }
            book
        };
        let mut rows: Vec<_> = book().state.rows().map(|row| row.key.clone()).collect();
        rows.sort();
        let holds: Vec<_> = rows.into_iter().step_by(3).map(Scope::Row).collect();
        assert!(split_each(&book, &[user("anna")], &holds) >= 2);
    }
}

#[test]
fn a_copy_that_was_made_while_it_waited_goes_too() {
    let mut book = club_under(CLUB);
    let (hold, waiting) = book.erase_despite(&user("ann"), &user("ann"));
    book.propose("c9", "cy", "write_card", json!({"person": "ann", "note": "Written since"}));
    book.assert_holds(&["To Annabel"], &[]);
    book.release_and_finish(&hold, waiting);
    book.assert_holds(&["Written since"], &["Annabel"]);
}

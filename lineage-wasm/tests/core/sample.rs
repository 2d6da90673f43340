//! A small domain with one intent, into which a test puts its own checks.

use lineage_explain::document::{Item, Options};
use lineage_rules::access::Reader;
use serde_json::{Value as Json, json};

use crate::book::Book;

const DOMAIN: &str = "
domain: loans
controller: Example Bank
entities:
  Client:
    owner: [userId]
    fields: {userId: text, tier: text, vip: bool, since: time, tags: list, note: text,
             limit: {type: number, unit: EUR}, hiddenLimit: {type: number, unit: EUR}}
  Loan:
    fields: {client: Client, amount: {type: number, unit: EUR}, term: number}
roles:
  client:
    can: [join, borrow]
    sees:
      Client: {rows: own, fields: [userId, tier, vip, since, tags, note, limit]}
      Loan: {rows: row.client.userId = me.id, fields: all}
  auditor: {audits: true}
intents:
  join:
    effects:
      - add: Client
        id: me.id
        set: {userId: me.id, tier: \"'basic'\", vip: false, since: now, tags: \"['new', 'web']\", limit: 1000, hiddenLimit: 777}
  borrow:
    params:
      client: Client
      amount: {type: number, unit: EUR, adjustable: true}
      term: {type: number, adjustable: true, places: 0, optional: true}
      income: {type: number, unit: EUR, adjustable: true, optional: true}
      score: {type: number, from: [income], optional: true}
      purpose: {type: text, optional: true}
    effects:
      - {add: Loan, set: {client: client, amount: amount, term: term}}
";

pub fn source(conditions: &Json, invariants: &Json) -> String {
    format!("{DOMAIN}    conditions: {conditions}\ninvariants: {invariants}")
}

/// Ada has joined. `conditions` and `invariants` are lists.
pub fn sample(conditions: Json, invariants: Json) -> Book {
    let mut book = Book::new(&source(&conditions, &invariants));
    book.take(
        &json!({"id": "joined", "at": "2026-04-01T09:00:00Z", "user": "ada", "role": "client", "intent": "join"}),
    );
    book
}

pub fn ada() -> Reader {
    Reader::new("client", "ada")
}

impl Book {
    pub fn borrow(&mut self, id: &str, mut params: Json) -> &mut Self {
        params["client"] = "ada".into();
        self.take(&json!({"id": id, "user": "ada", "role": "client", "intent": "borrow", "params": params}));
        self
    }

    pub fn told(&self, reader: &Reader, id: &str, language: &str) -> Item {
        let document = self.shown(reader, None).unwrap().document(Options { language, recourse: true });
        document.lineage.into_iter().find(|item| item.effect_id == id).unwrap()
    }
}

/// Ada's request under `conditions`, as she is shown it.
pub fn decided(conditions: Json, params: Json) -> Item {
    sample(conditions, json!([])).borrow("it", params).told(&ada(), "it", "en")
}

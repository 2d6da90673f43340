//! A server for one signed log, with a relay in front of it that may change any reply but holds no key.

use std::cell::Cell;
use std::collections::HashMap;

use lineage_audit::{CheckError, Client, Page, Reply, Subject, Transport, Trust};
use lineage_proof::log::Kind;
use lineage_proof::record::bundle::{Bundle, Cover, Run, RunItem};
use lineage_proof::record::{Closing, Part, Record};
use lineage_proof::value::{RowKey, Time};
use lineage_rules::access::{Reader, Sight};

use crate::audits::{key, sign};
use crate::book::Book;
use crate::indexer::{Indexer, MADE, time};

pub struct Log {
    pub book: Book,
    pub signed: Bundle,
    index: Option<Indexer>,
}

/// Changes the reply to the request with this number. False answers 404.
pub type Tamper<'a> = &'a dyn Fn(usize, &mut Bundle) -> bool;

struct Relay<'a> {
    log: &'a Log,
    reader: &'a Reader,
    tamper: Tamper<'a>,
    requests: Cell<usize>,
}

/// Replaces the parts of a run's record that `which` picks with their digests.
pub fn close(run: &mut Run, closing: Closing, which: impl Fn(usize, &Part) -> bool) {
    let RunItem::Record(sealed) = &mut run.items[0] else { panic!("a page holds no leaves") };
    let Ok(draft) = sealed.open() else { return };
    *sealed = sealed.close(|position| which(position, &draft.parts[position]).then_some(closing)).unwrap();
}

impl Log {
    pub fn new(book: Book) -> Self {
        Self { signed: sign(book.records.iter().map(|record| record.draft.clone()).collect()), book, index: None }
    }

    /// With an index of heads, whose revisions `revise` makes.
    pub fn indexed(book: Book, revise: impl FnOnce(Indexer) -> Indexer) -> Self {
        let log = Self::new(book);
        Self { index: Some(revise(Indexer::new(&log.signed))), ..log }
    }

    pub fn index(&self) -> &Indexer {
        self.index.as_ref().unwrap()
    }

    pub fn sight<'a>(&'a self, reader: &'a Reader) -> Sight<'a> {
        Sight::new(&self.book.versions, &self.book, reader)
    }

    pub fn lineage(&self, row: &RowKey) -> Vec<&Record> {
        self.book.records.iter().map(|record| &**record).filter(|record| !record.slots_of(row).is_empty()).collect()
    }

    pub fn open(&self, reader: &Reader, subject: &Subject, tamper: Tamper) -> Result<Page, CheckError> {
        let relay = Relay { log: self, reader, tamper, requests: Cell::new(0) };
        let mut client = Client::new(relay, &self.signed.cover.domain, Trust::given(key().verifier()));
        pollster::block_on(client.open(subject, None))
    }

    fn answer(&self, reader: &Reader, query: &HashMap<&str, &str>) -> Option<Bundle> {
        let sight = self.sight(reader);
        let records = || self.book.records.iter().map(|record| &**record).filter(|record| sight.sees(record));
        let subject = query.get("entity").map(|entity| RowKey::new(entity, query["id"]));
        let before = query.get("after").map_or(u64::MAX, |after| after.parse().unwrap());
        let items: Vec<&Record> = match &subject {
            Some(row) if !sight.sees_row(row) => return None,
            Some(row) => self.lineage(row).into_iter().filter(|record| record.index < before).collect(),
            None => vec![records().find(|record| record.effect_id() == query["effectId"])?],
        };
        let is_outcome = |record: &&Record| {
            record.kind() == Kind::Decision && items.iter().any(|item| record.target().is(&item.effect_id()))
        };
        let case: Vec<&Record> = items.iter().copied().chain(records().filter(is_outcome)).collect();
        let concerns = |record: &&Record| {
            case.iter().any(|item| record.concerns().iter().any(|named| named.is(&item.effect_id())))
        };
        let with_cells = if subject.is_some() { &items[items.len() - 1..] } else { &case[..] };
        let with_cells: Vec<_> = with_cells.iter().map(|record| record.index).collect();
        let index = self.index.as_ref().filter(|_| query.contains_key("index"));
        let always = self.book.records.iter().filter(|record| matches!(record.kind(), Kind::Domain | Kind::Erasure));
        let sent = always.map(|record| &**record).chain(items.iter().copied()).chain(records().filter(concerns));
        let runs = sent.map(|record| {
            let (mut run, shown) = (self.signed.runs[record.index as usize].clone(), sight.shown_parts(record));
            close(&mut run, Closing::Withheld, |position, _| !shown[position]);
            run
        });
        let cover = Cover {
            role: reader.role.clone(),
            user: reader.user.clone(),
            subject,
            items: items.iter().map(|record| record.index).collect(),
            confined: reader.within.is_some(),
            index: index.map(|index| index.for_page(&with_cells)),
            ..self.signed.cover.clone()
        };
        Some(Bundle {
            checkpoint: self.signed.checkpoint.clone(),
            cover,
            consistency: Vec::new(),
            runs: runs.collect(),
        })
    }
}

impl Transport for Relay<'_> {
    fn now(&self) -> Option<Time> {
        Some(time(MADE + 20))
    }

    async fn send(&self, path: &str, _body: Option<String>) -> Result<Reply, String> {
        let query = path.split_once('?').unwrap().1.split('&').filter_map(|pair| pair.split_once('=')).collect();
        let request = self.requests.replace(self.requests.get() + 1);
        let bundle = self.log.answer(self.reader, &query);
        Ok(match bundle.and_then(|mut bundle| (self.tamper)(request, &mut bundle).then_some(bundle)) {
            Some(bundle) => Reply { status: 200, body: bundle.to_bytes() },
            None => Reply { status: 404, body: Vec::new() },
        })
    }
}

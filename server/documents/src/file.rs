//! One request for a document, answered a piece at a time.

use lineage_api::parameter::*;
use lineage_explain::document::{Document, Options};
use lineage_explain::report::{Profile, Report, Scope};
use lineage_explain::words::Words;
use lineage_ledger::Snapshot;
use lineage_ledger::auth::Caller;
use lineage_ledger::brand::Branding;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{self, EvidenceFile, MAX_LIMIT, Query, View};
use lineage_ledger::store::Order;

use super::{csv, html, pdf};

/// The parameters that choose records. A token in the query is never among them.
const FILTERS: [Parameter; 13] =
    [ENTITY, ID, EFFECT_ID, WHERE, ATTEMPTS, WITHOUT_EFFECT, MODE, SAMPLE, SEED, SIZE, AFTER, LIMIT, ORDER];

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExportFormat {
    Html,
    Pdf,
    Csv,
    Evidence,
}

pub struct Export {
    format: ExportFormat,
    profile: Option<Profile>,
    words: Words,
    domain: String,
    query: Query,
    /// The rows written so far; `None` before the first piece.
    rows: Option<u64>,
    /// What is left of an evidence file that has begun.
    evidence: Option<EvidenceFile>,
    is_done: bool,
}

impl Export {
    /// `None` if the query asks for no format of ours. A profile alone asks for HTML.
    pub fn of(domain: &str, query: &Query, language: &str) -> Result<Option<Self>> {
        let profile = query.choice(PROFILE, &Profile::ALL.map(|profile| (profile.name(), profile)))?;
        let formats = [
            ("json", None),
            ("html", Some(ExportFormat::Html)),
            ("pdf", Some(ExportFormat::Pdf)),
            ("csv", Some(ExportFormat::Csv)),
            ("evidence", Some(ExportFormat::Evidence)),
        ];
        let Some(format) = query.choice(FORMAT, &formats)?.unwrap_or(profile.map(|_| ExportFormat::Html)) else {
            return profile.map_or(Ok(None), |_| Err(bad_request("`profile` needs `format` to be html, pdf or csv")));
        };
        if format == ExportFormat::Evidence && (profile.is_some() || domain == "global") {
            return Err(bad_request("an evidence file holds the records of one domain, and takes no `profile`"));
        }
        if format == ExportFormat::Csv && !query.without.is_empty() {
            return Err(bad_request("CSV cannot hold a what-if; ask for json, html or pdf"));
        }
        if profile.is_some() && !query.without.is_empty() {
            return Err(bad_request("a profile reports what happened; leave out `profile` or `withoutEffect`"));
        }
        let limit = if query.get(LIMIT).is_some() { query.limit } else { MAX_LIMIT };
        let (words, query) = (Words::new(language), Query { limit, ..query.clone() });
        Ok(Some(Self {
            format,
            profile,
            words,
            domain: domain.into(),
            query,
            rows: None,
            evidence: None,
            is_done: false,
        }))
    }

    pub fn media_type(&self) -> &'static str {
        match self.format {
            ExportFormat::Html => "text/html; charset=utf-8",
            ExportFormat::Pdf => "application/pdf",
            ExportFormat::Csv => "text/csv; charset=utf-8; header=present",
            ExportFormat::Evidence => "application/octet-stream",
        }
    }

    pub fn is_evidence(&self) -> bool {
        self.format == ExportFormat::Evidence
    }

    pub fn is_text(&self) -> bool {
        matches!(self.format, ExportFormat::Html | ExportFormat::Csv)
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    pub fn file_name(&self) -> String {
        let ending = self.query.get(FORMAT).unwrap_or("html").to_ascii_lowercase();
        format!("{}-{}.{ending}", self.domain, self.profile.map_or("decisions", Profile::name))
    }

    /// The next piece. Each may come from a later snapshot, but all read the log at the size that the first did.
    pub fn piece(&mut self, snapshot: &Snapshot, caller: &Caller) -> Result<Vec<u8>> {
        if self.format == ExportFormat::Evidence {
            let view = View::open(snapshot, caller, &self.domain, &self.query.acting_as)?;
            let (piece, rest) = match self.evidence.take() {
                None => view.start_evidence(&self.query)?,
                Some(rest) => view.continue_evidence(rest)?,
            };
            self.is_done = rest.is_none();
            self.evidence = rest;
            return Ok(piece);
        }
        let language = &self.words.preference();
        let options = Options { language, recourse: self.format != ExportFormat::Csv };
        let mut document = read::decisions(snapshot, caller, &self.domain, &self.query, options)?;
        let mut bytes = Vec::new();
        if self.format == ExportFormat::Csv {
            document.lineage.retain(|item| self.profile.is_none_or(|profile| profile.lists(item)));
            if self.query.order == Order::Newest {
                document.lineage.reverse();
            }
            bytes =
                [if self.rows.is_none() { csv::header()? } else { Vec::new() }, csv::rows(&document.lineage)?].concat();
            *self.rows.get_or_insert(0) += document.lineage.len() as u64;
            if document.next.is_some() && self.query.get(LIMIT).is_none() {
                (self.query.after, self.query.size) = (document.next, Some(document.size));
                return Ok(bytes);
            }
        }
        self.is_done = true;
        Ok([bytes, self.ending(snapshot, caller, &document)?].concat())
    }

    /// The piece that names where the document came from. For HTML and PDF it is the only one.
    fn ending(&self, snapshot: &Snapshot, caller: &Caller, document: &Document) -> Result<Vec<u8>> {
        let names = snapshot.domains().map(|versions| &versions.newest().name);
        let mut views: Vec<_> = names
            .filter(|name| **name == self.domain || self.domain == "global")
            .filter_map(|name| View::open(snapshot, caller, name, &self.query.acting_as).ok())
            .collect();
        // Of several domains, only those that hold the row or decision asked for answer for it.
        if views.len() > 1 {
            views.retain(|view| {
                view.select(&Query { limit: 1, sample: None, filter: None, ..self.query.clone() }).is_ok()
            });
        }
        let filters = self.query.pairs.iter().filter(|(key, _)| FILTERS.iter().any(|filter| filter.name == key));
        let scope = Scope {
            domains: views.iter().map(|view| &view.book.domain().domain).collect(),
            filter: filters.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", "),
            reader: &document.reader,
            checkpoint: snapshot.checkpoint_at(document.size)?,
            profile: self.profile,
            words: self.words,
        };
        let branding = match &views[..] {
            [view] => Branding::of(snapshot, Some(&view.book.name))?.or_controller(view.book.domain()),
            _ => Branding::of(snapshot, None)?,
        };
        let mut versions = Vec::new();
        for view in views.iter().filter(|_| self.profile == Some(Profile::Controls)) {
            let entries =
                view.book.versions.all().iter().map(|version| version.index).filter(|entry| *entry < document.size);
            versions.extend(view.book.load(entries)?.iter().map(|stored| view.sight().masked(&stored.record)));
        }
        Ok(match self.format {
            ExportFormat::Html => html::render(&Report::of(document, &versions, &scope), &branding).into_bytes(),
            ExportFormat::Pdf => pdf::render(&Report::of(document, &versions, &scope), &branding)?,
            _ => csv::summary(&scope, self.rows.unwrap_or(0), document.next)?,
        })
    }
}

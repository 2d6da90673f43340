//! One request for a document, answered a piece at a time.

use lineage_api::parameter::*;
use lineage_explain::document::{Document, Options};
use lineage_explain::report::{Block, Profile, Report, Reporter, Scope};
use lineage_explain::words::{Words, capitalised};
use lineage_ledger::Snapshot;
use lineage_ledger::auth::Caller;
use lineage_ledger::brand::Branding;
use lineage_ledger::error::{Class, Result, bad_request};
use lineage_ledger::read::{self, EvidenceFile, MAX_LIMIT, Query, View};
use lineage_ledger::store::Order;
use lineage_proof::verify::Masked;

use super::{csv, html, pdf};

/// The parameters that choose records. A token in the query is never among them.
const FILTERS: [Parameter; 14] =
    [ENTITY, ID, EFFECT_ID, PERSON, WHERE, ATTEMPTS, WITHOUT_EFFECT, MODE, SAMPLE, SEED, SIZE, AFTER, LIMIT, ORDER];
/// A PDF is laid out whole, in memory. Its list stops at the first page of decisions that passes this many bytes of text.
pub(super) const MAX_PDF_TEXT: usize = 2 << 20;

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
    /// The `after` that was asked for, at which each pass starts.
    start: Option<u64>,
    /// The rows of CSV written so far; `None` before the first piece.
    rows: Option<u64>,
    /// An HTML or PDF report that has begun, with the blocks that are not yet sent.
    report: Option<Box<(Reporter, Report)>>,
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
            start: query.after,
            query,
            rows: None,
            report: None,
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

    /// Whether the next piece works out a what-if.
    pub fn asks_what_if(&self) -> bool {
        !self.query.without.is_empty()
    }

    pub fn file_name(&self) -> String {
        let ending = self.query.get(FORMAT).unwrap_or("html").to_ascii_lowercase();
        format!("{}-{}.{ending}", self.domain, self.profile.map_or("decisions", Profile::name))
    }

    /// The next piece, which may be empty. Each may come from a later snapshot, but all read the log at the size that the first did.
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
        let recourse = self.format != ExportFormat::Csv && self.profile != Some(Profile::Controls);
        let mut page = read::decisions(snapshot, caller, &self.domain, &self.query, Options { language, recourse })?;
        if self.query.order == Order::Newest {
            page.lineage.reverse();
        }
        let views = self.views(snapshot, caller);
        let filters = self.query.pairs.iter().filter(|(key, _)| FILTERS.iter().any(|filter| filter.name == key));
        let scope = Scope {
            domains: views.iter().map(|view| &view.book.domain().domain).collect(),
            filter: filters.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", "),
            reader: &page.reader,
            checkpoint: snapshot.checkpoint_at(page.size)?,
            profile: self.profile,
            words: self.words,
        };
        self.query.size = Some(page.size);
        self.query.without.clear();
        match self.format {
            ExportFormat::Csv => self.csv_piece(&page, &scope),
            _ => self.report_piece(snapshot, &views, &page, &scope),
        }
    }

    /// Of several domains, only those that hold the row or decision asked for answer for it.
    fn views<'a>(&self, snapshot: &'a Snapshot, caller: &Caller) -> Vec<View<'a>> {
        let names = snapshot.domains().map(|versions| &versions.newest().name);
        let mut views: Vec<_> = names
            .filter(|name| **name == self.domain || self.domain == "global")
            .filter_map(|name| View::open(snapshot, caller, name, &self.query.acting_as).ok())
            .collect();
        if views.len() > 1 {
            views.retain(|view| {
                view.select(&Query { limit: 1, sample: None, filter: None, ..self.query.clone() }).is_ok()
            });
        }
        views
    }

    /// With a `limit`, a document is one page.
    fn next_after(&self, page: &Document) -> Option<u64> {
        page.next.filter(|_| self.query.get(LIMIT).is_none())
    }

    fn csv_piece(&mut self, page: &Document, scope: &Scope) -> Result<Vec<u8>> {
        let listed = page.lineage.iter().filter(|item| self.profile.is_none_or(|profile| profile.lists(item)));
        let listed: Vec<_> = listed.collect();
        let mut bytes = if self.rows.is_none() { csv::header()? } else { Vec::new() };
        bytes.extend(csv::rows(&listed)?);
        let rows = *self.rows.insert(self.rows.unwrap_or(0) + listed.len() as u64);
        self.query.after = self.next_after(page);
        self.is_done = self.query.after.is_none();
        if self.is_done {
            bytes.extend(csv::summary(scope, rows, page.next)?);
        }
        Ok(bytes)
    }

    fn report_piece(&mut self, snapshot: &Snapshot, views: &[View], page: &Document, scope: &Scope) -> Result<Vec<u8>> {
        let is_first = self.report.is_none();
        let mut begun = self.report.take().unwrap_or_else(|| Reporter::start(page, scope).into());
        let (reporter, report) = &mut *begun;
        self.write(reporter, report, views, page, scope)?;
        let branding = || match views {
            [view] => Branding::of(snapshot, Some(&view.book.name)).map(|it| it.or_controller(view.book.domain())),
            _ => Branding::of(snapshot, None),
        };
        let piece = match self.format {
            ExportFormat::Pdf if self.is_done => pdf::render(report, &branding()?)?,
            ExportFormat::Pdf => Vec::new(),
            _ => {
                // A pass that lists nothing still sends a byte, so that no proxy takes the reply for dead.
                let blocks = if is_first { html::start(report, &branding()?) } else { html::more(&report.blocks) };
                report.blocks.clear();
                (blocks + if self.is_done { html::END } else { "\n" }).into_bytes()
            }
        };
        self.report = Some(begun);
        Ok(piece)
    }

    /// Adds to `report` what one page gives, and moves on to the page that it needs next.
    fn write(
        &mut self,
        reporter: &mut Reporter,
        report: &mut Report,
        views: &[View],
        page: &Document,
        scope: &Scope,
    ) -> Result<()> {
        let next = self.next_after(page);
        let is_only_page = next.is_none() && self.query.after == self.start;
        report.blocks.extend(reporter.page(page, scope));
        while next.is_none() && !reporter.is_listing() {
            report.blocks.extend(reporter.next_pass(&versions(views, page.size)?, scope));
            if !is_only_page {
                self.query.after = self.start;
                return Ok(());
            }
            report.blocks.extend(reporter.page(page, scope));
        }
        let is_full = self.format == ExportFormat::Pdf && report.text_bytes() > MAX_PDF_TEXT;
        if is_full && !reporter.is_listing() {
            return Err(
                Class::TooMuchWork.because("these overrides are too many for a PDF; ask for html, or narrow `where`")
            );
        }
        self.query.after = next;
        self.is_done = next.is_none() || is_full;
        if self.is_done {
            report.blocks.extend(reporter.finish(scope, page.next));
        }
        if let Some(next) = next.filter(|_| is_full) {
            let warning = self.words.say("rows-more", &[("after", &next.to_string())]);
            report.blocks.insert(0, Block::Paragraph(capitalised(&warning)));
        }
        Ok(())
    }
}

/// The version records among the log's first `size` entries, as the reader is shown them.
fn versions(views: &[View], size: u64) -> Result<Vec<Masked>> {
    let mut versions = Vec::new();
    for view in views {
        let entries = view.book.versions.all().iter().map(|version| version.index).filter(|entry| *entry < size);
        versions.extend(view.book.load(entries)?.iter().map(|stored| view.sight().masked(&stored.record)));
    }
    Ok(versions)
}

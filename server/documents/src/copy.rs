//! A person's copy: a document of all that concerns them, and an evidence file for each domain.
//!
//! It is read as the person, through the same filter as their own pages, so it holds nothing that they may not see.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use lineage_api::parameter::{COPY_FORMAT, PERSON};
use lineage_api::{escape, query};
use lineage_explain::document::{Item, Options, state_of};
use lineage_explain::report::{Holding, Report, Scope};
use lineage_explain::words::Words;
use lineage_ledger::Snapshot;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::brand::Branding;
use lineage_ledger::error::{Class, Result, forbidden, internal};
use lineage_ledger::read::{MAX_LIMIT, Query, View, views};
use lineage_proof::value::Name;
use lineage_rules::language::State;

use super::file::MAX_PDF_TEXT;
use super::{html, pdf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyFormat {
    /// Both documents, and the evidence.
    Zip,
    Html,
    Pdf,
}

impl CopyFormat {
    pub fn of(query: &Query) -> Result<Self> {
        let formats = [("zip", Self::Zip), ("html", Self::Html), ("pdf", Self::Pdf)];
        Ok(query.choice(COPY_FORMAT, &formats)?.unwrap_or(Self::Zip))
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Zip => "application/zip",
            Self::Html => "text/html; charset=utf-8",
            Self::Pdf => "application/pdf",
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Zip => "copy.zip",
            Self::Html => "copy.html",
            Self::Pdf => "copy.pdf",
        }
    }
}

pub fn copy(
    snapshot: &Snapshot,
    caller: &Caller,
    acting_as: &ActingAs,
    user: &Name,
    format: CopyFormat,
    words: Words,
) -> Result<Vec<u8>> {
    let callers_views = views(snapshot, caller, acting_as)?;
    if !callers_views.iter().any(|view| view.may_copy(caller, user)) {
        return Err(forbidden(
            "a copy holds what its user sees, so it is for them, an auditor, or a role that acts for them",
        ));
    }
    // By domain: the user in each of their roles.
    let mut own_views: Vec<Vec<View>> = Vec::new();
    for view in &callers_views {
        let readers = view.readers_of_copy(caller, user)?.into_iter();
        own_views.push(readers.map(|reader| View { book: view.book.clone(), reader }).collect());
    }
    own_views.retain(|views| !views.is_empty());
    let Some(first) = own_views.first().and_then(|views| views.first()) else {
        return Err(
            Class::Conflict.because("no role that you may read as sees rows of its own, so this user is shown none")
        );
    };

    let selection = Query::parse(&query([PERSON.is(user)]))?;
    let holdings = own_views.iter().map(|views| snapshot.holding(|| holding(views, user, &selection, words)));
    let holdings = holdings.collect::<Result<Vec<_>>>()?;
    let is_held = |holding: &&Holding| !holding.items.is_empty();
    let held =
        own_views.iter().zip(&holdings).find(|(_, holding)| is_held(holding)).map_or(first, |(views, _)| &views[0]);
    let scope = Scope {
        domains: holdings.iter().map(|holding| holding.domain).collect(),
        filter: format!("{}={user}", PERSON.name),
        reader: &held.reader,
        checkpoint: snapshot.checkpoint.clone(),
        profile: None,
        words,
    };
    let report = Report::copy(&holdings, &scope, snapshot.domains().count() - holdings.len());
    let branding = match holdings.iter().filter(is_held).count() {
        0 | 1 => Branding::of(snapshot, Some(&held.book.name))?.or_controller(held.book.domain()),
        _ => Branding::of(snapshot, None)?,
    };

    let as_html = || html::render(&report, &branding).into_bytes();
    let fits_pdf = report.text_bytes() <= MAX_PDF_TEXT;
    match format {
        CopyFormat::Html => Ok(as_html()),
        CopyFormat::Pdf if fits_pdf => Ok(pdf::render(&report, &branding)?),
        CopyFormat::Pdf => Err(Class::TooMuchWork.because("this copy is too long for a PDF; ask for html or zip")),
        CopyFormat::Zip => {
            let mut files = vec![(CopyFormat::Html.file_name().to_owned(), as_html())];
            if fits_pdf {
                files.push((CopyFormat::Pdf.file_name().into(), pdf::render(&report, &branding)?));
            }
            for view in
                own_views.iter().zip(&holdings).filter(|(_, holding)| is_held(holding)).flat_map(|(views, _)| views)
            {
                let name = format!("{}-{}.evidence", escape(&view.book.name), escape(&view.reader.role));
                files.push((name, view.evidence(&selection)?));
            }
            zipped(&files).map_err(internal)
        }
    }
}

/// `views` are of one domain, and there is at least one.
fn holding<'a>(views: &[View<'a>], user: &Name, selection: &Query, words: Words) -> Result<Holding<'a>> {
    let language = &words.preference();
    let domain = views[0].book.domain();
    let mut rows = BTreeMap::new();
    let mut items = BTreeMap::<u64, Item>::new();
    for view in views {
        let sight = view.sight();
        for key in view.person(user)?.rows {
            let state = view.book.row(&key).and_then(|row| state_of(domain, None, &sight.masked_row(&row)));
            state.into_iter().for_each(|state| _ = rows.entry(key.clone()).or_insert(state));
        }
        let mut page = Query { limit: MAX_LIMIT, ..selection.clone() };
        loop {
            let document = view.document(&page, Options { language, recourse: true })?;
            for item in document.lineage {
                // What they did in one role is told as that role is shown it.
                let role = item.proposer.as_ref().and_then(|proposer| proposer.role.as_text());
                if role == Some(&view.reader.role) || !items.contains_key(&item.entry_index) {
                    items.insert(item.entry_index, item);
                }
            }
            page.after = document.next;
            if page.after.is_none() {
                break;
            }
        }
    }
    Ok(Holding { domain, rows: rows.into_iter().collect(), items: items.into_values().collect() })
}

fn zipped(files: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

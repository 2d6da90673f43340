//! A report written a page of decisions at a time, so that it covers all of its filter and holds none of it.

use lineage_proof::verify::Masked;

use super::controls::Totals;
use super::decisions::has_form;
use super::{Block, Profile, Report, Scope, Writer};
use crate::document::Document;
use crate::words::{capitalised, isolated};

/// What one reading of the selection is for. Only the report on controls takes more than the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pass {
    Totals,
    Overrides,
    Listing,
}

/// Give it each page of the selection, and then ask whether it needs them again.
pub struct Reporter {
    pass: Pass,
    totals: Totals,
    /// How many decisions are listed so far.
    rows: u64,
    has_form: bool,
}

impl Reporter {
    /// From the first page. Also gives the report's title, and what comes before any decision.
    pub fn start(first: &Document, scope: &Scope) -> (Self, Report) {
        let (words, mut writer) = (scope.words, Writer::new(scope));
        if scope.profile.is_none() {
            writer.subject(first);
        }
        let subject =
            first.subject.iter().zip(&scope.domains).map(|(row, domain)| {
                capitalised(&format!("{} {}", words.entity(domain, &row.entity), isolated(&row.id)))
            });
        let report = Report {
            language: words.language(),
            title: words.text(scope.profile.map_or("lineage", Profile::name)),
            subtitle: [scope.owner()].into_iter().chain(subject).collect::<Vec<_>>().join(" · "),
            blocks: writer.blocks,
        };
        let pass = if scope.profile == Some(Profile::Controls) { Pass::Totals } else { Pass::Listing };
        (Self { pass, totals: Totals::default(), rows: 0, has_form: false }, report)
    }

    /// Whether it is on its last pass, which alone may stop short.
    pub fn is_listing(&self) -> bool {
        self.pass == Pass::Listing
    }

    pub fn page(&mut self, page: &Document, scope: &Scope) -> Vec<Block> {
        let listed = page.lineage.iter().filter(|item| scope.profile.is_none_or(|profile| profile.lists(item)));
        let items: Vec<_> = listed.collect();
        let mut writer = Writer::new(scope);
        match (self.pass, scope.profile) {
            (Pass::Totals, _) => items.iter().for_each(|item| self.totals.add(item)),
            (Pass::Overrides, _) => writer.overrides(&items),
            (Pass::Listing, None) => writer.lineage(&items),
            (Pass::Listing, Some(Profile::Gdpr22)) => writer.access_reply(&items),
            (Pass::Listing, Some(Profile::AdverseAction)) => writer.adverse_action(&items),
            (Pass::Listing, Some(Profile::Controls)) => writer.approvals(&items),
        }
        if self.is_listing() {
            self.rows += items.len() as u64;
            self.has_form |= items.iter().any(|item| has_form(item));
        }
        writer.blocks
    }

    /// Ends a pass that is not the last. `versions` are the domain's version records, as the reader is shown them.
    pub fn next_pass(&mut self, versions: &[Masked], scope: &Scope) -> Vec<Block> {
        let mut writer = Writer::new(scope);
        if self.pass == Pass::Totals {
            writer.totals(&self.totals);
        }
        self.pass =
            if self.pass == Pass::Totals && self.totals.has_overrides { Pass::Overrides } else { Pass::Listing };
        if self.is_listing() {
            writer.before_approvals(&self.totals, versions);
        }
        writer.blocks
    }

    /// `next` is where the list would go on, if it stops short.
    pub fn finish(&self, scope: &Scope, next: Option<u64>) -> Vec<Block> {
        let mut writer = Writer::new(scope);
        writer.blocks.extend((self.rows == 0).then(|| Block::Paragraph(scope.words.text("empty"))));
        match scope.profile {
            None => {}
            Some(Profile::Gdpr22) => writer.how_to_contest(self.has_form),
            Some(Profile::AdverseAction) => writer.creditor(),
            Some(Profile::Controls) => writer.note("controls-limits"),
        }
        writer.about(scope, self.rows, next);
        writer.blocks
    }
}

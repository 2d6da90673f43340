//! A report as a tagged PDF, with selectable text in embedded fonts.

mod fonts;
mod layout;
mod letterhead;
mod shaping;
mod structure;
mod text;

use std::io;

pub use fonts::use_fonts;
use krilla::color::rgb;
use krilla::geom::{PathBuilder, Rect};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::Fill;
use krilla::surface::Surface;
use krilla::tagging::{Artifact, ArtifactType, ContentTag, SpanTag};
use layout::{BODY, MARGIN, NOTE, PAGE, PdfLayout, PdfPage, PlacedLine, WIDTH};
pub use letterhead::check_logo;
use lineage_explain::report::{Block, Report};
use lineage_explain::words::Words;
use lineage_ledger::brand::Branding;
use structure::Structure;
use text::{Style, Typesetter};

pub fn render(report: &Report, branding: &Branding) -> io::Result<Vec<u8>> {
    let words = Words::new(report.language);
    let typesetter = Typesetter::new(report.language);
    let mut layout = PdfLayout::new(typesetter.ok_or_else(|| io::Error::other("an embedded font cannot be read"))?);
    let logo = letterhead::lay_out(&mut layout, branding, words);
    layout.text(&report.subtitle, Style { quiet: true, ..BODY });
    layout.title(&report.title);
    report.blocks.iter().for_each(|block| layout.block(block));
    if layout.typesetter.lacks_glyphs {
        layout.block(&Block::Note(words.text("missing-glyph")));
    }
    let mut document = krilla::Document::new();
    let title = format!("{} · {}", report.title, report.subtitle);
    document.set_metadata(Metadata::new().title(title).language(report.language.into()).creator("Lineage".into()));
    let sheets = layout.take_pages();
    let pages = sheets.len().to_string();
    for (mut sheet, number) in sheets.into_iter().zip(1..) {
        let place = words.say("page", &[("page", &number.to_string()), ("pages", &pages)]);
        let footer = layout.typesetter.lines(&format!("{} · {place}", report.title), NOTE, WIDTH);
        for (line, row) in footer.into_iter().zip(0u8..2) {
            let start = (MARGIN, PAGE.1 - 40.0 + 12.0 * f32::from(row));
            sheet.lines.push(PlacedLine { line, style: NOTE, start, element: None });
        }
        let mut page = document.start_page_with(PageSettings::from_wh(PAGE.0, PAGE.1).unwrap_or_default());
        let mut surface = page.surface();
        letterhead::draw(&mut surface, branding, logo.filter(|_| number == 1), &mut layout.structure);
        draw(&mut surface, &sheet, &mut layout.structure);
    }
    document.set_tag_tree(layout.structure.into_tree(report.language));
    document.finish().map_err(|error| io::Error::other(format!("the PDF cannot be written: {error:?}")))
}

/// Marks what a screen reader passes over.
fn decoration(kind: ArtifactType) -> ContentTag<'static> {
    ContentTag::Artifact(Artifact::with_kind(kind))
}

fn draw(surface: &mut Surface, sheet: &PdfPage, structure: &mut Structure) {
    let ink = |(red, green, blue)| Some(Fill { paint: rgb::Color::new(red, green, blue).into(), ..Fill::default() });
    let mut rules = PathBuilder::new();
    sheet.rules.iter().filter_map(|y| Rect::from_xywh(MARGIN, *y, WIDTH, 0.5)).for_each(|rule| rules.push_rect(rule));
    if let Some(rules) = rules.finish() {
        surface.start_tagged(decoration(ArtifactType::Layout));
        surface.set_fill(ink((0xd0, 0xd5, 0xdd)));
        surface.draw_path(&rules);
        surface.end_tagged();
    }
    for PlacedLine { line, style, start, element } in &sheet.lines {
        match element {
            Some(element) => structure.fill(*element, surface.start_tagged(ContentTag::Span(SpanTag::empty()))),
            None => _ = surface.start_tagged(decoration(ArtifactType::PaginationOther)),
        }
        surface.set_fill(ink(if style.quiet { (0x55, 0x5e, 0x6e) } else { (0x1a, 0x1f, 0x29) }));
        text::draw(surface, line, *style, *start);
        surface.end_tagged();
    }
}

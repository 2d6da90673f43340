//! A report as PDF, with selectable text in embedded fonts.

mod layout;
mod letterhead;
mod text;

use std::io;

use krilla::color::rgb;
use krilla::geom::{PathBuilder, Rect};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::Fill;
use krilla::surface::Surface;
use layout::{BODY, MARGIN, NOTE, PAGE, PdfLayout, PdfPage, TITLE, WIDTH};
pub use letterhead::check_logo;
use lineage_explain::report::{Block, Report};
use lineage_explain::words::Words;
use lineage_ledger::brand::Branding;
use text::{Fonts, Style};

pub fn render(report: &Report, branding: &Branding) -> io::Result<Vec<u8>> {
    let fonts = Fonts::new().ok_or_else(|| io::Error::other("an embedded font cannot be read"))?;
    let (words, mut layout) = (Words::new(report.language), PdfLayout::new(&fonts));
    letterhead::lay_out(&mut layout, branding);
    layout.text(&report.subtitle, Style { quiet: true, ..BODY });
    layout.text(&report.title, TITLE);
    report.blocks.iter().for_each(|block| layout.block(block));
    if layout.lacks_glyphs {
        layout.block(&Block::Note(words.text("missing-glyph")));
    }
    let (mut document, sheets) = (krilla::Document::new(), layout.finish());
    let title = format!("{} · {}", report.title, report.subtitle);
    document.set_metadata(Metadata::new().title(title).language(report.language.into()).creator("Lineage".into()));
    let pages = sheets.len().to_string();
    for (mut sheet, number) in sheets.into_iter().zip(1..) {
        let place = words.say("page", &[("page", &number.to_string()), ("pages", &pages)]);
        let footer = fonts.lines(&format!("{} · {place}", report.title), NOTE, WIDTH);
        sheet.lines.extend(footer.into_iter().map(|line| (line, NOTE, (MARGIN, PAGE.1 - 40.0))));
        let mut page = document.start_page_with(PageSettings::from_wh(PAGE.0, PAGE.1).unwrap_or_default());
        let mut surface = page.surface();
        letterhead::draw(&mut surface, branding, number == 1);
        draw(&mut surface, &sheet, &fonts);
    }
    document.finish().map_err(|error| io::Error::other(format!("the PDF cannot be written: {error:?}")))
}

fn draw(surface: &mut Surface, sheet: &PdfPage, fonts: &Fonts) {
    let ink = |(red, green, blue)| Some(Fill { paint: rgb::Color::new(red, green, blue).into(), ..Fill::default() });
    let mut rules = PathBuilder::new();
    sheet.rules.iter().filter_map(|y| Rect::from_xywh(MARGIN, *y, WIDTH, 0.5)).for_each(|rule| rules.push_rect(rule));
    surface.set_fill(ink((0xd0, 0xd5, 0xdd)));
    rules.finish().iter().for_each(|rules| surface.draw_path(rules));
    for (line, style, start) in &sheet.lines {
        surface.set_fill(ink(if style.quiet { (0x55, 0x5e, 0x6e) } else { (0x1a, 0x1f, 0x29) }));
        fonts.draw(surface, line, *style, *start);
    }
}

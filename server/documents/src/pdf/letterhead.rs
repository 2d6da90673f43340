//! The operator's logo, name and contact, at the head of a PDF's first page.

use krilla::geom::{PathBuilder, Rect, Size, Transform};
use krilla::image::Image;
use krilla::paint::Fill;
use krilla::surface::Surface;
use krilla::tagging::{ArtifactType, ContentTag, Tag};
use lineage_explain::words::Words;
use lineage_ledger::brand::{Branding, Logo, LogoFormat};

use super::layout::{BODY, MARGIN, NOTE, PAGE, PdfLayout};
use super::structure::{Element, Structure};
use super::text::Style;

/// The box that a logo fits, in points. It stands in the top margin.
const LOGO: (f32, f32) = (150.0, 30.0);
const BAND_HEIGHT: f32 = 8.0;
/// Each PDF decodes it afresh.
const MAX_PIXELS: u64 = 2_000_000;

fn image(logo: &Logo) -> Result<Image, String> {
    let bytes = logo.bytes().to_vec().into();
    if logo.format() == LogoFormat::Png { Image::from_png(bytes, true) } else { Image::from_jpeg(bytes, true) }
}

/// Writes a PDF that holds it, so that a damaged image is refused now and spoils no customer's download.
pub fn check_logo(logo: &Logo) -> Result<(), String> {
    let damaged = |problem: String| format!("the image is damaged ({problem})");
    let image = image(logo).map_err(damaged)?;
    let (width, height) = image.size();
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("the image is {width} by {height} pixels; 128 px high is enough"));
    }
    let mut document = krilla::Document::new();
    draw_logo(&mut document.start_page().surface(), image);
    document.finish().map(drop).map_err(|_| damaged("it cannot be decoded".into()))
}

/// Gives the logo's place among the tags, if there is a logo.
pub fn lay_out(layout: &mut PdfLayout, branding: &Branding, words: Words) -> Option<Element> {
    let described = branding.name.as_ref().map_or(words.text("logo"), |name| words.say("logo-of", &[("name", name)]));
    let logo = branding.logo.as_ref().map(|_| layout.structure.add(None, Tag::Figure(Some(described))));
    branding.name.iter().for_each(|name| layout.text(name, Style { size: 12.0, strong: true, ..BODY }));
    branding.contact.iter().for_each(|contact| layout.text(contact, NOTE));
    if branding.name.is_some() || branding.contact.is_some() {
        layout.text(" ", BODY);
    }
    logo
}

/// The band of colour on every page, and the logo on the page that is given its `figure`.
pub fn draw(surface: &mut Surface, branding: &Branding, figure: Option<Element>, structure: &mut Structure) {
    let mut band = PathBuilder::new();
    Rect::from_xywh(0.0, 0.0, PAGE.0, BAND_HEIGHT).into_iter().for_each(|rect| band.push_rect(rect));
    if let Some((accent, band)) = branding.accent.zip(band.finish()) {
        let [red, green, blue] = accent.0;
        surface
            .set_fill(Some(Fill { paint: krilla::color::rgb::Color::new(red, green, blue).into(), ..Fill::default() }));
        surface.start_tagged(super::decoration(ArtifactType::Layout));
        surface.draw_path(&band);
        surface.end_tagged();
    }
    if let Some(figure) = figure
        && let Some(Ok(image)) = branding.logo.as_ref().map(image)
    {
        structure.fill(figure, surface.start_tagged(ContentTag::Other));
        draw_logo(surface, image);
        surface.end_tagged();
    }
}

fn draw_logo(surface: &mut Surface, image: Image) {
    let (width, height) = (image.size().0 as f32, image.size().1 as f32);
    let scale = (LOGO.0 / width).min(LOGO.1 / height);
    let Some(size) = Size::from_wh(width * scale, height * scale) else { return };
    surface.push_transform(&Transform::from_translate(MARGIN, MARGIN - size.height() - 4.0));
    surface.draw_image(image, size);
    surface.pop();
}

//! A report as one HTML file that needs no script and loads nothing.

use lineage_explain::report::{Block, Report};
use lineage_ledger::brand::Branding;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// Also in the file itself, so that it holds for a saved copy.
pub const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub const END: &str = "</main></body></html>";

pub fn render(report: &Report, branding: &Branding) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(report.language) {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (report.title) " · " (report.subtitle) }
                style { (PreEscaped(include_str!("print.css"))) }
            }
            body {
                (letterhead(branding))
                main {
                    p.subtitle { (report.subtitle) }
                    h1 { (report.title) }
                    @let headed = report.blocks.iter().position(|block| matches!(block, Block::Heading(_)));
                    @for (position, one) in report.blocks.iter().enumerate() { (block(one, Some(position) > headed)) }
                }
            }
        }
    };
    page.into_string()
}

/// What [`render`] gives, less its [`END`], for a report of which more is to come.
pub fn start(report: &Report, branding: &Branding) -> String {
    render(report, branding).trim_end_matches(END).into()
}

pub fn more(blocks: &[Block]) -> String {
    html! { @for one in blocks { (block(one, true)) } }.into_string()
}

fn letterhead(branding: &Branding) -> Markup {
    html! {
        @if branding.name.is_some() || branding.logo.is_some() {
            header style=[branding.accent.map(|accent| format!("border-color:{accent}"))] {
                @if let Some(logo) = &branding.logo { img src=(logo.data_url()) alt=""; }
                p {
                    @if let Some(name) = &branding.name { strong { (name) } br; }
                    @if let Some(contact) = &branding.contact { span.note { (contact) } }
                }
            }
        }
    }
}

/// Before the first heading a subheading moves up a level, so that none is skipped.
fn block(block: &Block, is_under_heading: bool) -> Markup {
    html! {
        @match block {
            Block::Heading(text) => h2 { (text) },
            Block::Subheading(text) if is_under_heading => h3 { (text) },
            Block::Subheading(text) => h2 { (text) },
            Block::Paragraph(text) => p { (text) },
            Block::Note(text) => p.note { (text) },
            Block::List(items) => ul { @for item in items { li { (item) } } },
            Block::Pairs(pairs) => dl { @for (label, value) in pairs { div { dt { (label) } dd { (value) } } } },
            Block::Table { columns, rows } => {
                @let whole: u32 = columns.iter().map(|(_, share)| u32::from(*share)).sum();
                div.table tabindex="0" { table {
                    thead { tr { @for (title, share) in columns {
                        th scope="col" style={ "width:" (u32::from(*share) * 100 / whole) "%" } { (title) }
                    } } }
                    tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
                } }
            },
        }
    }
}

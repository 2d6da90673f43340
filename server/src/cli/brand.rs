//! `brand set`, `brand show` and `brand clear`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use lineage_ledger::Snapshot;
use lineage_ledger::brand::{Branding, Colour, Logo};
use lineage_ledger::error::{Result, bad_request, not_found};

use super::place::{Data, Remote, read_file};

const MAX_TEXT: usize = 200;

#[derive(Subcommand)]
pub enum Verb {
    /// Change what is named, and keep the rest. Anyone can read it. Running servers follow
    Set(Changes),
    /// Print what pages and documents use
    Show(Whose),
    /// Forget all that was set
    Clear(Whose),
}

#[derive(Args)]
pub struct Whose {
    /// One domain; without it, every domain that has no brand of its own
    #[arg(long)]
    domain: Option<String>,
    #[command(flatten)]
    data: Data,
}

#[derive(Args)]
pub struct Changes {
    /// The operator's name. The default is that of the domain's `controller`
    #[arg(long, value_parser = one_line)]
    name: Option<String>,
    /// Whom a customer can ask: an e-mail address, an https address or other words
    #[arg(long, value_parser = one_line)]
    contact: Option<String>,
    /// Such as '#0a7d55'. Text gets a darker or lighter shade where it needs one to be legible
    #[arg(long, value_name = "COLOUR")]
    accent: Option<Colour>,
    /// A PNG or a JPEG of up to 100 KiB
    #[arg(long, value_name = "FILE")]
    logo: Option<PathBuf>,
    #[command(flatten)]
    whose: Whose,
}

fn one_line(text: &str) -> Result<String, String> {
    let text = text.trim();
    let is_plain = (1..=MAX_TEXT).contains(&text.chars().count()) && !text.contains(char::is_control);
    is_plain.then(|| text.into()).ok_or_else(|| format!("write one line of 1 to {MAX_TEXT} characters"))
}

fn read_logo(path: &Path) -> Result<Logo> {
    let logo = Logo::new(read_file(path)?).map_err(|error| error.at(path.display()))?;
    lineage_documents::check_logo(&logo).map_err(|problem| bad_request(problem).at(path.display()))?;
    Ok(logo)
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Set(changes) => changes.save(remote),
            Self::Show(whose) => whose.data.open_to_read()?.read(|snapshot| whose.show(snapshot, remote)),
            Self::Clear(whose) => {
                let ledger = whose.data.open()?;
                ledger.write_alone(|batch| Branding::clear(batch, whose.checked(batch)?))?;
                ledger.read(|snapshot| whose.show(snapshot, remote))
            }
        }
    }
}

impl Changes {
    fn save(self, remote: &Remote) -> Result<()> {
        let Self { name, contact, accent, logo, whose } = self;
        if name.is_none() && contact.is_none() && accent.is_none() && logo.is_none() {
            return Err(bad_request("give at least one of --name, --contact, --accent and --logo"));
        }
        let logo = logo.as_deref().map(read_logo).transpose()?;
        let ledger = whose.data.open()?;
        ledger.write_alone(|batch| {
            let domain = whose.checked(batch)?;
            let old = Branding::stored(batch, domain)?.unwrap_or_default();
            let new = Branding {
                name: name.or(old.name),
                contact: contact.or(old.contact),
                accent: accent.or(old.accent),
                logo: logo.or(old.logo),
            };
            new.save(batch, domain)
        })?;
        ledger.read(|snapshot| whose.show(snapshot, remote))
    }
}

impl Whose {
    fn checked(&self, snapshot: &Snapshot) -> Result<Option<&str>> {
        match self.domain.as_deref() {
            Some(domain) if snapshot.book(domain).is_err() => {
                Err(not_found(format!("no domain {domain:?} is in force; add it with `lineage domain add`")))
            }
            domain => Ok(domain),
        }
    }

    fn show(&self, snapshot: &Snapshot, remote: &Remote) -> Result<()> {
        let domain = self.checked(snapshot)?;
        let mut branding = Branding::of(snapshot, domain)?;
        if let Some(book) = domain.and_then(|domain| snapshot.book(domain).ok()) {
            branding = branding.or_controller(book.domain());
        }
        let logo = branding.logo.as_ref().map(|logo| format!("{}, {} bytes", logo.media_type(), logo.bytes().len()));
        let brand = branding.reply(domain.unwrap_or("global"));
        let accent = brand.accent.as_ref().map(|accent| {
            format!(
                "{}; as text {} in the light scheme and {} in the dark",
                accent.given, accent.light.text, accent.dark.text
            )
        });
        let lines = [("Name", &brand.name), ("Contact", &brand.contact), ("Accent", &accent), ("Logo", &logo)];
        let lines = lines.map(|(label, value)| format!("{label:<9}{}", value.as_deref().unwrap_or("not set")));
        remote.tell(&brand, lines.join("\n"))
    }
}

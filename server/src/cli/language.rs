//! `language`, and the flag that gives any verb an operator's languages.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use lineage_explain::words::files::SHIPPED;
use lineage_ledger::error::{Result, bad_request};
use serde::Serialize;

use super::output::{emit, say, say_json, warn};
use super::place::Remote;
use crate::languages::folder::Folder;

#[derive(Subcommand)]
pub enum Verb {
    /// Print the messages of a language that ships, as one file to translate or reword
    Show {
        /// `en`, `de`, `es` or `fr`
        #[arg(default_value = "en")]
        tag: String,
    },
    /// Check a folder of language files, and name the messages that each language leaves in English
    Check {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Serialize)]
struct Checked<'a> {
    language: &'a str,
    untranslated: Vec<&'static str>,
}

fn read(folder: &Path) -> Result<Folder> {
    let folder = Folder::read(folder)?;
    folder.warnings.iter().for_each(|warning| warn(format!("warning: {warning}")));
    Ok(folder)
}

pub fn install(folder: &Path) -> Result<()> {
    read(folder).map(|folder| folder.files.install())
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Show { .. } if remote.json => Err(bad_request("this verb prints no JSON; leave out --json")),
            Self::Show { tag } => show(&tag),
            Self::Check { folder } => check(&folder, remote),
        }
    }
}

fn show(tag: &str) -> Result<()> {
    let own = SHIPPED.iter().filter(|(language, ..)| language.eq_ignore_ascii_case(tag));
    let files: Vec<_> = own.map(|(_, name, text)| format!("### {name}\n\n{text}")).collect();
    if files.is_empty() {
        return Err(bad_request(format!("no language `{tag}` ships; choose en, de, es or fr")));
    }
    emit(files.join("\n").as_bytes())
}

fn check(folder: &Path, remote: &Remote) -> Result<()> {
    let files = read(folder)?.files;
    let checked: Vec<_> =
        files.added().map(|language| Checked { language, untranslated: files.untranslated(language) }).collect();
    if remote.json {
        return say_json(&checked);
    }
    checked.iter().try_for_each(|Checked { language, untranslated }| match untranslated.len() {
        0 => say(format!("{language} has every message that a customer can meet.")),
        count => say(format!("{language} leaves {count} in English: {}", untranslated.join(", "))),
    })
}

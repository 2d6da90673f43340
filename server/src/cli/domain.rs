//! The verbs under `domain`, and a domain file with its text.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::Subcommand;
use lineage_ledger::error::{Error, Result, bad_request};
use lineage_ledger::{check_zone, warnings};
use lineage_rules::domain::{Domain, DomainFile, MAX_FILE, Problem};
use serde_json::json;

use super::output::{say, warn};
use super::place::{Data, Remote, open_file};

const SCHEMA: &str = include_str!("domain.schema.json");
/// As the starter file names it.
const SCHEMA_FILE: &str = "domain.schema.json";

#[derive(Subcommand)]
pub enum Verb {
    /// Write a starter file, NAME.yaml, and its schema for editors
    Init {
        name: String,
        #[command(flatten)]
        data: Data,
    },
    /// Check a domain file
    Check {
        file: PathBuf,
        #[command(flatten)]
        data: Data,
    },
    /// Run a domain file's tests
    Test {
        file: PathBuf,
        #[command(flatten)]
        data: Data,
    },
    /// Print a DMN model as a domain file
    Convert {
        model: PathBuf,
        /// The name of the domain
        #[arg(long)]
        domain: String,
    },
    /// Print a first domain file for the tools of an MCP server
    Draft {
        /// The name of the domain
        #[arg(long)]
        domain: String,
        #[command(flatten)]
        server: crate::mcp::Target,
    },
    /// Print the JSON Schema of a domain file
    Schema,
    /// Log a domain file as a new version, in the data folder or through a server
    Add(super::domain_add::Args),
}

/// A domain file with its text, from which problems are quoted.
pub struct Source<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, text: read_text(path)? })
    }

    /// The path of a file that the domain file names.
    fn beside(&self, name: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }

    /// Checks it, and prints its warnings.
    pub fn parse(&self) -> Result<DomainFile> {
        self.parse_with_files().map(|(file, _)| file)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Also gives the text of each file that it names.
    pub fn parse_with_files(&self) -> Result<(DomainFile, BTreeMap<String, String>)> {
        let files = RefCell::new(BTreeMap::new());
        let beside = |name: &str| {
            let text = read_text(&self.beside(name)).map_err(|error| error.message)?;
            files.borrow_mut().insert(name.to_owned(), text.clone());
            Ok(text)
        };
        let file = DomainFile::parse_with(&self.text, &beside).map_err(|problem| self.refusal(&problem))?;
        check_zone(&file.domain).map_err(|problem| self.refusal(&file.locate(problem)))?;
        warnings(&file.domain).for_each(|warning| warn(self.quote(Level::WARNING, warning)));
        Ok((file, files.into_inner()))
    }

    pub fn refusal(&self, problem: &Problem) -> Error {
        warn(self.quote(Level::ERROR, problem));
        bad_request(problem).at(self.path.display())
    }

    pub fn quote(&self, level: Level, problem: &Problem) -> String {
        let (line, column) = problem.position.unwrap_or((1, 1));
        let csv_path = problem.file.as_ref().map(|name| self.beside(name));
        let csv = csv_path.as_ref().map(|path| read_text(path).unwrap_or_default());
        let text = csv.as_ref().unwrap_or(&self.text).lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let path = csv_path.as_deref().unwrap_or(self.path).display().to_string();
        let start = text.char_indices().nth(column - 1).map_or(text.len(), |(at, _)| at);
        let end =
            text[start..].find(|c: char| !c.is_alphanumeric() && c != '_').map_or(text.len(), |length| start + length);
        let mark = AnnotationKind::Primary.span(start..end).label(problem.suggestion.as_deref());
        let snippet = Snippet::source(text).line_start(line).path(&path).annotation(mark);
        let place = if csv.is_some() { "the table in the domain file" } else { "this line" };
        let note = problem.code.map(|code| format!("if it is intended, write `# lineage: allow {code}` above {place}"));
        let report = level.primary_title(&problem.message).element(snippet);
        Renderer::plain().render(&[report.elements(note.map(|note| Level::NOTE.message(note)))])
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let mut file = open_file(path)?.take(MAX_FILE as u64 + 1);
    file.read_to_end(&mut bytes).map_err(|error| bad_request(error).at(path.display()))?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text.lines().position(|line| line.contains('\u{fffd}')) {
        _ if bytes.len() > MAX_FILE => {
            Err(bad_request(format!("{}: the file is over the limit of {MAX_FILE} bytes", path.display())))
        }
        Some(line) if is_damaged => {
            Err(bad_request(format!("{}: line {} is not UTF-8; save the file as UTF-8", path.display(), line + 1)))
        }
        _ => Ok(text.into_owned()),
    }
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Init { name, .. } => init(&name, remote),
            Self::Check { file, .. } => {
                let domain = Source::read(&file)?.parse()?.domain;
                let (entities, roles, intents) = (domain.entities.len(), domain.roles.len(), domain.intents.len());
                remote.tell(
                    &json!({"domain": domain.name, "entities": entities, "roles": roles, "intents": intents}),
                    format!("{} is valid: {entities} entities, {roles} roles, {intents} intents.", domain.name),
                )
            }
            Self::Test { file, .. } => super::trial::run(&Source::read(&file)?, remote.json),
            Self::Convert { model, domain } => super::convert::run(&model, valid_name(&domain)?),
            Self::Draft { domain, server } => {
                let name = valid_name(&domain)?;
                say(lineage_intake::mcp::draft::domain_file(name, &crate::mcp::tool_list::fetch(&server)?))
            }
            Self::Schema => say(SCHEMA.trim_end()),
            Self::Add(args) => args.run(remote),
        }
    }
}

fn valid_name(name: &str) -> Result<&str> {
    let refusal =
        || bad_request(format!("{name:?} cannot name a domain: use a-z, 0-9, _ and -, starting with a letter"));
    Some(name).filter(|name| Domain::is_valid_name(name)).ok_or_else(refusal)
}

fn init(name: &str, remote: &Remote) -> Result<()> {
    let path = format!("{}.yaml", valid_name(name)?);
    let mut file = std::fs::File::create_new(&path).map_err(|error| bad_request(error).at(&path))?;
    file.write_all(include_str!("starter.yaml").replace("NAME", &format!("\"{name}\"")).as_bytes())?;
    // One that is there already may be someone's own.
    if !Path::new(SCHEMA_FILE).exists() {
        std::fs::write(SCHEMA_FILE, SCHEMA).map_err(|error| bad_request(error).at(SCHEMA_FILE))?;
    }
    remote.tell(&json!({"file": path}), format!("Wrote {path}. Edit it, then run: lineage domain add {path}"))
}

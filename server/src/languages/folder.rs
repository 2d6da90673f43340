//! Reads the folder that `--languages` names.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use lineage_explain::words::files::{Files, Problem, language_tag};
use lineage_ledger::error::{Error, Result, bad_request};

const LAYOUT: &str = "write a language's messages in TAG.ftl or TAG/NAME.ftl, as in pt-BR.ftl";
/// Left in English, these would make 1.234 read as a little more than one.
const FORMATS: [&str; 3] = ["number-group", "number-point", "date"];

pub struct Folder {
    /// Ours, with the operator's over them.
    pub files: Files,
    pub warnings: Vec<String>,
}

fn failed(path: &Path, why: impl Display) -> Error {
    bad_request(format!("{}: {why}", path.display()))
}

/// In order, and without hidden files, such as an editor's or a mounted volume's own.
fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(|error| failed(folder, error))? {
        let entry = entry.map_err(|error| failed(folder, error))?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn is_fluent(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ftl"))
}

impl Folder {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut read = Self { files: Files::shipped(), warnings: Vec::new() };
        for entry in listed(folder)? {
            let paths = if entry.is_dir() { listed(&entry)? } else { vec![entry.clone()] };
            for path in paths {
                if is_fluent(&path) {
                    let name = entry.file_stem().unwrap_or_default().to_string_lossy();
                    let tag = language_tag(&name);
                    read.add(
                        &tag.ok_or_else(|| failed(&entry, format!("`{name}` is not a language tag; {LAYOUT}")))?,
                        &path,
                    )?;
                } else if path.file_stem().is_some_and(|stem| is_fluent(stem.as_ref())) {
                    read.warnings
                        .push(format!("{}: it is not read, since its name does not end in .ftl", path.display()));
                }
            }
        }
        if read.files.added().next().is_none() {
            return Err(failed(folder, format!("it holds no language; {LAYOUT}")));
        }
        for tag in read.files.added() {
            let mut lacking = read.files.untranslated(tag);
            lacking.retain(|id| FORMATS.contains(id));
            if !lacking.is_empty() {
                let ids = lacking.join(", ");
                read.warnings.push(format!("{tag} writes numbers or dates as English does, since it lacks: {ids}"));
            }
        }
        Ok(read)
    }

    fn add(&mut self, tag: &str, path: &Path) -> Result<()> {
        let placed = |Problem { line, message }| format!("{}:{line}: {message}", path.display());
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(|error| failed(path, error))?;
        std::io::copy(&mut lineage_intake::text::decoded(file, None), &mut bytes)
            .map_err(|error| failed(path, error))?;
        let text = std::str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
            bad_request(placed(Problem { line, message: "this is not UTF-8; save the file as UTF-8".into() }))
        })?;
        let warnings = self.files.add(tag, text).map_err(|problem| bad_request(placed(problem)))?;
        self.warnings.extend(warnings.into_iter().map(placed));
        Ok(())
    }
}

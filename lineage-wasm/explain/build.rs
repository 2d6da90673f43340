//! Lists the files under `languages/`, for `src/words/files/mod.rs` to include.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

#[path = "../schema_aliases.rs"]
mod schema_aliases;

fn main() -> Result<(), Box<dyn Error>> {
    schema_aliases::main();
    println!("cargo::rerun-if-changed=../../languages");
    let mut paths = Vec::new();
    for folder in fs::read_dir("../../languages")? {
        for file in fs::read_dir(folder?.path())? {
            paths.push(file?.path());
        }
    }
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "ftl"));
    paths.sort();
    let mut table = String::from("&[\n");
    for path in paths {
        let language = path.parent().and_then(Path::file_name).unwrap_or_default();
        let name = path.file_name().unwrap_or_default();
        let place = format!("/{}", path.display());
        writeln!(table, "({language:?}, {name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {place:?}))),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("languages.rs"), table + "]")?)
}

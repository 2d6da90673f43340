//! `domain convert`.

use std::io::Read;
use std::path::Path;

use lineage_intake::dmn;
use lineage_ledger::error::{Result, bad_request};

use super::output::say;
use super::place::open_file;

pub fn run(model: &Path, domain: &str) -> Result<()> {
    let mut bytes = Vec::new();
    let mut file = open_file(model)?.take(dmn::MAX_MODEL as u64 + 1);
    file.read_to_end(&mut bytes).map_err(|error| bad_request(error).at(model.display()))?;
    let converted = dmn::convert(&bytes, domain).map_err(|refusal| bad_request(refusal).at(model.display()))?;
    say(converted.trim_end())
}

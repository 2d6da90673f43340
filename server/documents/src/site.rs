//! The app and a log as static files.

use std::path::Path;

use lineage_api::{ExportedDomain, LogInfo, to_json};
use lineage_audit::EXPORT_VERSION;
use lineage_audit::tiles::Tile;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{self, Query, View};
use lineage_ledger::{PublicLog, SideLog, Snapshot};
use lineage_proof::log::Checkpoint;

/// As the server's own, but the app may open any log's address.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src *; style-src 'self'; \
    img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'none'";

/// Each file with its path, which starts with a slash.
pub struct Site<'a>(&'a Path);

impl<'a> Site<'a> {
    /// The folder must be empty, so that no part of an earlier export is published by mistake.
    pub fn new(folder: &'a Path) -> Result<Self> {
        if folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            return Err(bad_request(format!("{} is not empty; name a new folder", folder.display())));
        }
        Ok(Self(folder))
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let file = self.0.join(path.trim_start_matches('/'));
        let written =
            std::fs::create_dir_all(file.parent().unwrap_or(self.0)).and_then(|()| std::fs::write(&file, bytes));
        written.map_err(|error| bad_request(error).at(file.display()))
    }

    /// Its page has relative addresses, so the folder can be served under any path.
    pub fn app(&self, files: Vec<(&str, Vec<u8>)>, has_log: bool) -> Result<()> {
        let holds = if has_log { "log" } else { "app" };
        let head = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<meta name=\"lineage-export\" content=\"{holds}\">\n\
             <script defer src=\"./from-disk.js\"></script>\n<title>"
        );
        files.into_iter().try_for_each(|file| match file {
            ("/index.html", page) => self.write(
                "/index.html",
                String::from_utf8_lossy(&page).replace("=\"/", "=\"./").replacen("<title>", &head, 1),
            ),
            (path, bytes) => self.write(path, bytes),
        })
    }

    /// One C2SP log under `prefix`.
    fn tiles(&self, prefix: &str, checkpoint: &Checkpoint, read: impl Fn(&str) -> Result<Vec<u8>>) -> Result<()> {
        for level in [None].into_iter().chain((0..8).map(Some)) {
            for tile in (0..).map_while(|number| Tile::in_tree(level, number, checkpoint.size)) {
                self.write(&format!("{prefix}/tile/{tile}"), read(&tile.to_string())?)?;
            }
        }
        self.write(&format!("{prefix}/checkpoint"), &checkpoint.note)
    }

    /// The checkpoint, the tiles and the leaves, and for each of `domains` what `acting_as` sees of it.
    pub fn log(&self, snapshot: &Snapshot, domains: &[String], acting_as: &ActingAs) -> Result<()> {
        let evidence =
            |domain: &String| View::open(snapshot, &Caller::Operator, domain, acting_as)?.evidence(&Query::parse("")?);
        // All are made first, so that a wrong name leaves nothing behind.
        for (domain, file) in domains.iter().zip(domains.iter().map(evidence).collect::<Result<Vec<_>>>()?) {
            self.write(&format!("/{domain}.evidence"), file)?;
        }
        let checkpoint = &snapshot.checkpoint;
        let cosigned = Checkpoint { note: snapshot.with_cosignatures(checkpoint)?, ..checkpoint.clone() };
        self.tiles("/tlog", &cosigned, |path| read::tlog::tile(snapshot, path))?;
        if let Some(last) = snapshot.last_revision()? {
            self.tiles("/tlog/index", &last.checkpoint, |path| snapshot.side_log(SideLog::Index).tile(path))?;
        }
        let info = LogInfo {
            export: Some(EXPORT_VERSION),
            key: snapshot.key().to_string(),
            origin: checkpoint.origin.clone(),
            witnessing: snapshot.witnessing(PublicLog::Main, checkpoint.size)?,
            domains: domains.iter().map(|name| ExportedDomain { name: name.clone() }).collect(),
        };
        self.write("/api/session", to_json(&info))
    }
}

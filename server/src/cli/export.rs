//! `export`: the app and a log as static files.

use std::path::PathBuf;

use lineage_api::reads::Actor;
use lineage_documents::Site;
use lineage_ledger::auth::ActingAs;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::{Ledger, Watch};
use lineage_proof::log::Digest;
use lineage_proof::value::Name;

use super::output::{say, warn};
use super::place::Data;
use crate::assets::Asset;
use crate::languages::Script;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Publish all that this role sees. Without it, no part of any record is exported
    #[arg(long, alias = "as")]
    role: Option<Name>,
    /// The user of that role
    #[arg(long, alias = "viewer", requires = "role")]
    user: Option<Name>,
    /// The domain whose records are published; repeatable. It may be left out if the log has only one
    #[arg(long, requires = "role")]
    domain: Vec<String>,
    /// The app with no log. It opens any log's address
    #[arg(long, conflicts_with = "role")]
    app_only: bool,
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let site = Site::new(&self.folder)?;
        if !self.app_only {
            say(self.log(&site)?)?;
        }
        let files = Asset::all().iter().map(|asset| Ok((asset.path, asset.plain()?)));
        let languages = Script::all().iter().map(|script| Ok((script.path.as_str(), script.text.clone().into())));
        site.app(files.chain(languages).collect::<Result<_>>()?, !self.app_only)?;
        say(format!("The app is in {}. Its code has these hashes:", self.folder.display()))?;
        let mut code = Asset::all().iter().filter(|asset| asset.path.ends_with(".wasm"));
        code.try_for_each(|asset| say(format!("  {}  {}", Digest::of(asset.plain()?), &asset.path[1..])))
    }

    /// Says what was published.
    fn log(&self, site: &Site) -> Result<String> {
        if self.data.elsewhere.database.is_none() && !Ledger::exists_in(&self.data.data) {
            return Err(bad_request(format!(
                "{} holds no log; name one with --data, or add --app-only",
                self.data.data.display()
            )));
        }
        let watch = Watch::new("lineage export");
        let ledger = self.data.open_to_read()?;
        let published = ledger.read(|snapshot| {
            let names = snapshot.domains().map(|versions| versions.newest().name.clone());
            watch.attribute(|| names.map(|name| (name, Actor::operator())).collect());
            let mut domains = self.domain.clone();
            if self.role.is_some() && domains.is_empty() {
                domains.extend(snapshot.domains().map(|versions| versions.newest().name.to_string()));
                if domains.len() != 1 {
                    return Err(bad_request(format!(
                        "say whose records to publish with --domain ({})",
                        domains.join(", ")
                    )));
                }
            }
            let acting_as = ActingAs { role: self.role.clone(), viewer: self.user.clone() };
            watch.during(|| site.log(snapshot, &domains, &acting_as))?;
            let parts = self.role.as_ref().map_or("no part of any record".into(), |role| {
                let user = self.user.as_deref().unwrap_or("with no --user");
                format!(
                    "all that {role} {user} sees of {}. Anyone who reaches these files can read it",
                    domains.join(", ")
                )
            });
            Ok(format!("Exported the tree of {} entries, and {parts}.", snapshot.checkpoint.size))
        })?;
        let reads = watch.take();
        // An older store is read through a copy, which takes no writes.
        if !reads.is_empty()
            && let Err(error) = ledger.write_alone(|batch| batch.log_reads(reads))
        {
            warn(format!("warning: the export is not in the log of who looked: {error}"));
        }
        Ok(published)
    }
}

//! `user list` and `erase`.

use clap::Subcommand;
use lineage_api::access::{Revoked, User};
use lineage_ledger::error::Result;
use lineage_ledger::users;
use lineage_proof::value::Name;

use super::output::{say, say_json};
use super::place::{Data, Remote};

#[derive(Subcommand)]
pub enum Verb {
    /// List those who have signed in, each with the pseudonym that the logs hold
    List(Data),
    /// Destroy the name behind a pseudonym, and revoke its tokens. What they did stays under the pseudonym
    Erase {
        user: Name,
        #[command(flatten)]
        data: Data,
    },
}

fn describe(User { user, name, email, last_sign_in, .. }: &User) -> String {
    let email = email.as_ref().map(|email| format!(" <{email}>")).unwrap_or_default();
    format!("{user}  {name}{email}, last signed in {last_sign_in}")
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::List(data) => {
                let all = data.open_to_read()?.read(users::all)?;
                if remote.json { say_json(&all) } else { all.iter().map(describe).try_for_each(say) }
            }
            Self::Erase { user, data } => {
                let revoked = data.open()?.erase_user(user.clone(), None)?;
                remote.tell(&Revoked { revoked }, format!("Erased the name of {user}. Tokens revoked: {revoked}"))
            }
        }
    }
}

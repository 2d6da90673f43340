//! The flags of `serve` that name a sign-in provider.

use lineage_ledger::error::{Class, Result};
use lineage_ledger::{Ledger, auth, now};
use openidconnect::{ClientId, ClientSecret, IssuerUrl, RedirectUrl};

use crate::outbound::is_loopback;
use crate::sign_in::{GroupRole, Groups, Provider, SignIn};

/// It has no flag, since other users of the machine can read a command line.
const SECRET: &str = "LINEAGE_OIDC_SECRET";

#[derive(clap::Args)]
pub struct Flags {
    /// The OpenID Connect provider at which staff sign in. LINEAGE_OIDC_SECRET holds the client's secret
    #[arg(long, env = "LINEAGE_OIDC_ISSUER", value_name = "URL", value_parser = issuer, requires = "oidc_client_id")]
    oidc_issuer: Option<IssuerUrl>,
    /// This server's client id there
    #[arg(long, env = "LINEAGE_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// The role that a group's members get; repeatable, or with semicolons between. In each domain, the first that matches counts
    #[arg(long, env = "LINEAGE_OIDC_GROUP", value_name = "GROUP=DOMAIN:ROLE", requires = "oidc_issuer")]
    #[arg(value_delimiter = ';')]
    oidc_group: Vec<GroupRole>,
    /// A group whose members are admins and manage access; repeatable, or with semicolons between
    #[arg(long, env = "LINEAGE_OIDC_ADMIN_GROUP", value_name = "GROUP", requires = "oidc_issuer")]
    #[arg(value_delimiter = ';')]
    oidc_admin_group: Vec<String>,
    /// The claim that lists someone's groups
    #[arg(long, env = "LINEAGE_OIDC_GROUPS_CLAIM", value_name = "CLAIM", default_value = "groups")]
    oidc_groups_claim: String,
    /// A further scope to ask for; repeatable, or with commas between
    #[arg(long, env = "LINEAGE_OIDC_SCOPE", value_name = "SCOPE", requires = "oidc_issuer")]
    #[arg(value_delimiter = ',')]
    oidc_scope: Vec<String>,
    /// How long a sign-in lasts: seconds, or such as 12h or 15m
    #[arg(long, env = "LINEAGE_SESSION_LIFE", value_name = "DURATION", default_value = "8h", value_parser = seconds)]
    session_life: u64,
}

fn issuer(text: &str) -> Result<IssuerUrl, String> {
    let issuer = IssuerUrl::new(text.into()).map_err(|error| error.to_string())?;
    match issuer.url().scheme() {
        "https" => Ok(issuer),
        "http" if is_loopback(text) => Ok(issuer),
        _ => Err("write an address that starts with https://".into()),
    }
}

fn seconds(text: &str) -> Result<u64, String> {
    let start = now();
    let nanos = super::token::expiry(text)?.nanos() - start.nanos();
    u64::try_from(nanos / 1_000_000_000).ok().filter(|seconds| *seconds > 0).ok_or("it must be a second or more".into())
}

impl Flags {
    /// `None` if they name no provider. It is not asked anything yet.
    pub fn check(self, ledger: &Ledger, public_url: &str) -> Result<Option<SignIn>> {
        let (Some(issuer), Some(client_id)) = (self.oidc_issuer, self.oidc_client_id) else { return Ok(None) };
        if self.oidc_group.is_empty() && self.oidc_admin_group.is_empty() {
            return Err(Class::Startup.because("nobody could sign in; add --oidc-group GROUP=DOMAIN:ROLE"));
        }
        for GroupRole { group, given } in &self.oidc_group {
            let known = ledger.read(|snapshot| auth::check_role(snapshot, &given.domain, &given.role));
            known.map_err(|error| Class::Startup.because(error.at(format!("--oidc-group {group}"))))?;
        }
        let callback = RedirectUrl::new(format!("{public_url}/auth/callback"));
        let provider = Provider {
            issuer,
            client_id: ClientId::new(client_id),
            secret: std::env::var(SECRET).ok().filter(|secret| !secret.is_empty()).map(ClientSecret::new),
            callback: callback.map_err(|error| Class::Startup.because(format!("--public-url: {error}")))?,
            scopes: self.oidc_scope,
            groups_claim: self.oidc_groups_claim,
        };
        let groups = Groups { roles: self.oidc_group, admins: self.oidc_admin_group };
        Ok(Some(SignIn { provider, groups, session_seconds: self.session_life }))
    }
}

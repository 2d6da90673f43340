//! The code flow with PKCE. Each step blocks on the provider, whose description and keys are fetched anew, so that a
//! server starts without it and follows its changes of key.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64_URL, Engine};
use lineage_ledger::error::{Class, Error, Result, bad_request, internal};
use lineage_ledger::users::Identity;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreIdToken, CoreProviderMetadata};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, RequestTokenError, Scope, SyncHttpClient, TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::groups;
use crate::outbound;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY: u64 = 1 << 20;
const MAX_NAME: usize = 200;
/// Asked for if the provider says that it has them.
const USUAL_SCOPES: [&str; 3] = ["profile", "email", "groups"];

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type Claims = Map<String, Json>;

pub struct Provider {
    pub issuer: IssuerUrl,
    pub client_id: ClientId,
    pub secret: Option<ClientSecret>,
    pub callback: RedirectUrl,
    pub scopes: Vec<String>,
    pub groups_claim: String,
}

/// What the browser keeps while its user is at the provider, so that any server can finish the sign-in.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
    /// The page to go on to.
    pub next: String,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    all: Claims,
}

impl AdditionalClaims for OtherClaims {}

struct Http;

impl SyncHttpClient for Http {
    type Error = ureq::Error;

    /// It follows no redirect, which could lead the client's secret elsewhere.
    fn call(&self, request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
        let agent: ureq::Agent = outbound::config(&request.uri().to_string(), TIMEOUT).max_redirects(0).build().into();
        let response = if request.body().is_empty() { agent.run(request.map(drop))? } else { agent.run(request)? };
        let (parts, mut body) = response.into_parts();
        Ok(HttpResponse::from_parts(parts, body.with_config().limit(MAX_REPLY).read_to_vec()?))
    }
}

/// The cause is for the operator, and the browser gets `told`.
fn failed(told: Error, cause: &dyn std::error::Error) -> Error {
    let causes: Vec<_> = std::iter::successors(Some(cause), |cause| cause.source()).map(ToString::to_string).collect();
    tracing::warn!(cause = causes.join(": "), "a sign-in failed");
    told
}

fn unavailable(cause: impl std::error::Error) -> Error {
    let told =
        "the sign-in provider could not be reached, or gave an answer that cannot be used. Try again in a moment";
    failed(Class::Unavailable.because(told), &cause)
}

/// The library has no place for a claim whose name is a setting, so the payload that it verified is read again.
fn claims_of(verified: &CoreIdToken) -> Result<Claims> {
    let token = verified.to_string();
    let payload = BASE64_URL.decode(token.split('.').nth(1).unwrap_or_default()).map_err(internal)?;
    serde_json::from_slice(&payload).map_err(internal)
}

fn text(claims: &Claims, name: &str) -> Option<String> {
    let text: String = claims.get(name)?.as_str()?.trim().chars().filter(|c| !c.is_control()).take(MAX_NAME).collect();
    Some(text).filter(|text| !text.is_empty())
}

impl Provider {
    fn discover(&self) -> Result<CoreProviderMetadata> {
        CoreProviderMetadata::discover(&self.issuer, &Http).map_err(unavailable)
    }

    fn client(&self, described: CoreProviderMetadata) -> Client {
        CoreClient::from_provider_metadata(described, self.client_id.clone(), self.secret.clone())
            .set_redirect_uri(self.callback.clone())
    }

    /// Gives the address to send the browser to.
    pub fn start(&self, next: String) -> Result<(String, Attempt)> {
        let described = self.discover()?;
        let offered = described.scopes_supported().into_iter().flatten();
        let mut scopes: Vec<Scope> = offered.filter(|scope| USUAL_SCOPES.contains(&scope.as_str())).cloned().collect();
        scopes.extend(self.scopes.iter().cloned().map(Scope::new));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = self
            .client(described)
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(scopes)
            .set_pkce_challenge(challenge)
            .url();
        let (state, nonce, verifier) = (state.secret().clone(), nonce.secret().clone(), verifier.secret().clone());
        Ok((url.into(), Attempt { state, nonce, verifier, next }))
    }

    /// Gives who signed in, and their groups.
    pub fn finish(&self, attempt: &Attempt, code: String) -> Result<(Identity, Vec<String>)> {
        let client = self.client(self.discover()?);
        let exchange = client.exchange_code(AuthorizationCode::new(code)).map_err(unavailable)?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()));
        let tokens = exchange.request(&Http).map_err(|error| match &error {
            RequestTokenError::ServerResponse(refusal) if refusal.error().as_ref() == "invalid_grant" => failed(
                bad_request("the provider did not accept this sign-in. It may have expired, or been used"),
                &error,
            ),
            _ => unavailable(error),
        })?;
        let unproved = || bad_request("the provider's answer does not prove who you are");
        let id_token = tokens.id_token().ok_or_else(unproved)?;
        let verified = id_token.claims(&client.id_token_verifier(), &Nonce::new(attempt.nonce.clone()));
        let subject = verified.map_err(|error| failed(unproved(), &error))?.subject().clone();
        let mut claims = claims_of(id_token)?;
        // OpenID Connect Core 5.4: in this flow, a provider may keep all other claims for its UserInfo endpoint.
        let is_whole = claims.contains_key("name") && groups::in_claims(&claims, &self.groups_claim).is_some();
        if !is_whole && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(subject.clone())) {
            let info: UserInfoClaims<OtherClaims, CoreGenderClaim> = request.request(&Http).map_err(unavailable)?;
            let more: Claims = serde_json::to_value(info).and_then(serde_json::from_value).map_err(internal)?;
            claims = more.into_iter().chain(claims).collect();
        }
        let name = ["name", "preferred_username", "email", "sub"].into_iter().find_map(|claim| text(&claims, claim));
        let identity = Identity {
            issuer: self.issuer.as_str().into(),
            subject: subject.as_str().into(),
            name: name.unwrap_or_default(),
            email: text(&claims, "email"),
        };
        Ok((identity, groups::in_claims(&claims, &self.groups_claim).unwrap_or_default()))
    }
}

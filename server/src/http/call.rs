//! What every route has in common: the caller, the query, and the way from a request to the ledger.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, MatchedPath, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, Uri, header};
use lineage_explain::document::Options;
use lineage_explain::words::Words;
use lineage_ledger::auth::{Caller, Terms, no_token};
use lineage_ledger::error::{Class, Error, Result, bad_request, forbidden, internal};
use lineage_ledger::read::{Query, View};
use lineage_ledger::{Batch, Snapshot, Watch};
use lineage_proof::log::Checkpoint;
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

use super::limits::spend;
use super::senders::Sender;
use super::turns::Load;
use super::{App, Settings, cookies, parameters};

#[derive(Clone)]
pub struct Call {
    pub app: Arc<App>,
    pub query: Query,
    /// The caller's first choice of language, and the best that we have.
    pub language: String,
    token: Option<(String, Carrier)>,
    /// Whose records the request has been shown.
    watch: Arc<Watch>,
    has_heavy_body: bool,
    load: Load,
}

/// How a token came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Carrier {
    Header,
    Query,
    Cookie,
}

/// A header that holds no token gives an empty one. A cookie counts last, so staff who open a link read as that link.
pub(super) fn token_of(
    settings: &Settings,
    method: &Method,
    uri: &Uri,
    headers: &HeaderMap,
) -> Option<(String, Carrier)> {
    let Some(value) = headers.get(header::AUTHORIZATION) else {
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let token = pairs.filter(|(name, value)| name == "access_token" && !value.is_empty()).last();
        let session = || Some((cookies::session(settings, method, headers)?.into(), Carrier::Cookie));
        return token.map(|(_, token)| (token.into(), Carrier::Query)).or_else(session);
    };
    let bearer = value.to_str().ok().and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    Some((bearer.map_or("", |(_, token)| token.trim()).into(), Carrier::Header))
}

impl FromRequestParts<Arc<App>> for Call {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let query = Query::parse(parts.uri.query().unwrap_or_default())?;
        let route = parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str);
        if route.contains("{domain}")
            || route.starts_with("/api/people/")
            || route == "/api/search"
            || route == "/v1/confirmations"
        {
            parameters::check(route, &query.pairs)?;
        }
        let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let token = token_of(&app.settings, &parts.method, &parts.uri, &parts.headers);
        let watch = Watch::new(&format!("{} {route}", parts.method));
        let language = Words::new(query.get("lang").or(text(header::ACCEPT_LANGUAGE)).unwrap_or_default()).preference();
        let length = text(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
        let has_heavy_body = length.is_some_and(|length| length > super::limits::HEAVY_BODY);
        let load = Load::of(&query);
        Ok(Self { has_heavy_body, load, app: app.clone(), language, token, watch, query })
    }
}

impl Call {
    /// Checked anew on each snapshot, so that a revocation takes effect at once.
    pub fn caller(&self, snapshot: &Snapshot) -> Result<Caller> {
        let nobody = || self.app.settings.demo_users.clone().map_or(Caller::Anonymous, Caller::Visitor);
        let Some((token, carrier)) = &self.token else { return Ok(nobody()) };
        let terms = match (Terms::of(snapshot, token), carrier) {
            // A browser goes on sending the cookie of a session that has ended.
            (Err(error), Carrier::Cookie) if error.is_refusal() => return Ok(nobody()),
            (Ok(terms), Carrier::Cookie) if !terms.session => return Ok(nobody()),
            (terms, _) => terms?,
        };
        if *carrier == Carrier::Query && !terms.link {
            return Err(
                Class::SessionAbsent.because("only a link's token may travel in a query; send this one as a header")
            );
        }
        self.watch.attribute(|| terms.lookers());
        Ok(Caller::Token(terms.into()))
    }

    /// Whether the caller's token was issued for `domain`, though it may since have expired or been revoked.
    pub fn once_covered(&self, snapshot: &Snapshot, domain: &str) -> Result<bool> {
        self.token.as_ref().map_or(Ok(false), |(token, _)| Terms::once_covered(snapshot, token, domain))
    }

    /// The caller of a write, which is made in nobody else's name. Found before the write lock is taken.
    pub fn sender(&self) -> Result<Caller> {
        let (caller, acting_as) = (self.app.ledger.read(|snapshot| self.caller(snapshot))?, &self.query.acting_as);
        let terms = caller.terms().ok_or_else(no_token)?;
        if acting_as.role.iter().any(|role| !terms.has_role(role))
            || acting_as.viewer.iter().any(|user| *user != terms.user)
        {
            return Err(forbidden("a token writes as its own role and user; leave out `as` and `viewer`"));
        }
        Ok(caller)
    }

    /// The token of a write that names nobody else.
    fn own_token(&self) -> Option<&String> {
        let acting_as = &self.query.acting_as;
        let (token, carrier) = self.token.as_ref()?;
        (*carrier == Carrier::Header && acting_as.role.is_none() && acting_as.viewer.is_none()).then_some(token)
    }

    /// The sender, if their last write succeeded.
    pub fn known_sender(&self) -> Option<Sender> {
        let token = self.own_token().filter(|token| self.app.known_senders.has(token))?;
        Some(Sender::Unchecked { token: token.clone(), watch: self.watch.clone() })
    }

    pub fn note_sender(&self, has_succeeded: bool) {
        self.own_token().into_iter().for_each(|token| self.app.known_senders.note(token, has_succeeded));
    }

    pub fn options(&self) -> Options<'_> {
        Options { language: &self.language, ..Options::default() }
    }

    /// For work that costs more than its query shows.
    pub fn with_load(self, load: Load) -> Self {
        Self { load, ..self }
    }

    /// Runs `work` where it may block, once it is its turn. Whose records it was shown is logged before it is answered.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        // The work goes on if the client hangs up, so the turn goes with the work.
        let turn = self.app.turns.take(&self.load).await?;
        let needs_much_memory = self.has_heavy_body || matches!(self.load, Load::Holding | Load::LongWrite(_));
        let (app, watch) = (self.app.clone(), self.watch.clone());
        let placed = move || {
            let watched = || self.watch.during(|| work(&self));
            // The allocator keeps each pooled thread's peak, but hands an ended thread's memory to the next new one.
            let answer = match needs_much_memory {
                true => std::thread::scope(|scope| scope.spawn(watched).join()),
                false => Ok(watched()),
            };
            drop(turn);
            answer.map_err(|_| internal("the work panicked"))?
        };
        let answer = tokio::task::spawn_blocking(placed).await.map_err(internal)??;
        app.log_reads(watch.take()).await.map(|()| answer)
    }

    /// Runs the parsing of a body. The allocator keeps each thread's peak, so one thread parses all the large ones.
    pub async fn parse<T: Send + 'static>(self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        static PARSER: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
            let for_good = Duration::from_secs(u32::MAX.into());
            Builder::new_current_thread().max_blocking_threads(1).thread_keep_alive(for_good).build()
        });
        if !self.has_heavy_body {
            return self.run(work).await;
        }
        PARSER.as_ref().map_err(internal)?.spawn_blocking(move || work(&self)).await.map_err(internal)?
    }

    /// Queues a short write to a domain, and waits for its commit without a thread.
    pub async fn write<T: Send + 'static>(
        &self,
        domain: &str,
        work: impl FnOnce(&mut Batch, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write_signed(domain, work).await.map(|(answer, _)| answer)
    }

    /// As [`Self::write`], with the checkpoint that covers it.
    pub async fn write_signed<T: Send + 'static>(
        &self,
        domain: &str,
        work: impl FnOnce(&mut Batch, &str) -> Result<T> + Send + 'static,
    ) -> Result<(T, Arc<Checkpoint>)> {
        let name = domain.to_owned();
        let watch = self.watch.clone();
        let watched = move |batch: &mut Batch| {
            let answer = watch.during(|| work(batch, &name))?;
            batch.log_reads(watch.take()).map(|()| answer)
        };
        self.app.ledger.queue_signed(Some(domain), watched).await
    }

    pub async fn read<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self, &Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(|call| call.app.ledger.read(|snapshot| work(call, snapshot))).await
    }

    /// Reads one domain as the caller, or as whom they name.
    pub async fn view<T: Send + 'static>(
        self,
        domain: String,
        work: impl FnOnce(&Self, &View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(move |call, snapshot| {
            work(call, &View::open(snapshot, &call.caller(snapshot)?, &domain, &call.query.acting_as)?)
        })
        .await
    }

    /// Counts one what-if against the caller's token.
    pub fn spend_what_if(&self, caller: &Caller) -> Result<()> {
        let Some(limiter) = self.app.what_ifs.as_ref().filter(|_| !matches!(caller, Caller::Anonymous)) else {
            return Ok(());
        };
        spend(limiter, &caller.terms().map(|terms| terms.digest).unwrap_or_default(), "what-ifs for this token")
    }
}

/// A request's bytes, which `limits` has bounded.
pub struct Body(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Bytes::from_request(request, state).await.map(Self).map_err(|rejection| bad_request(rejection.body_text()))
    }
}

impl Body {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        lineage_intake::read_object(&self.0)
    }
}

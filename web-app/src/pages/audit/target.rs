//! What the form names: a file, a log, or one page of a log.

use lineage_audit::{CheckError, Subject};
use web_sys::{File, Url};

use crate::platform::{Access, Address, Given, base, browser};

#[derive(Clone)]
pub struct Asked {
    pub target: Result<AuditTarget, CheckError>,
    pub witnesses: String,
    pub earlier: Option<File>,
}

#[derive(Clone)]
pub enum AuditTarget {
    /// With the key that it must be signed by, if one was given.
    File(File, Option<String>),
    Log(Access),
    /// A link to a row or a decision.
    Page {
        access: Access,
        domain: String,
        subject: Subject,
        receipt: Option<String>,
    },
}

fn typed(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// What a field and the address may each give.
fn either(what: &str, field: &str, linked: Option<String>) -> Result<Option<String>, CheckError> {
    match (typed(field), linked) {
        (Some(field), Some(linked)) if field != linked => {
            Err(CheckError::Unusable(format!("the address holds another {what} than the one in the form")))
        }
        (field, linked) => Ok(field.or(linked)),
    }
}

/// The path under which a server lies, and the rest. Another server's is known only from a link, which has a token:
/// a static log's folder could end like a page.
fn split<'a>(origin: &str, path: &'a str, is_link: bool) -> (&'a str, &'a str) {
    let own = base::path();
    if browser::home() == format!("{origin}{own}") && path.starts_with(&format!("{own}/")) && !own.is_empty() {
        return path.split_at(own.len());
    }
    let from_end = |segments: usize, start: &str| {
        let (at, _) = path.trim_end_matches('/').rmatch_indices('/').nth(segments - 1)?;
        (is_link && path[at..].starts_with(start)).then_some(at)
    };
    path.split_at(from_end(4, "/d/").or(from_end(3, "/e/")).unwrap_or(0))
}

impl AuditTarget {
    pub fn of(file: Option<File>, address: &str, key: &str, token: &str, own: &Access) -> Result<Self, CheckError> {
        if let Some(file) = file {
            return Ok(Self::File(file, typed(key)));
        }
        let url = Url::new(address.trim()).ok().filter(|url| url.protocol().starts_with("http"));
        let url = url.ok_or(CheckError::Unusable("the address must start with https:// or http://".into()))?;
        let given = Given::default().with_fragment("", &url.hash()).unwrap_or_default();
        let (path, query) = (url.pathname(), url.search_params());
        let (folder, page) = split(&url.origin(), &path, given.token.is_some());
        let segments = Address { path: page.into(), query: Vec::new() }.segments();
        let named = match &segments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["d", domain, entity, row] => Some((domain.to_string(), Subject::named(entity, row, "")?)),
            ["e", domain, effect] => Some((domain.to_string(), Subject::named("", "", effect)?)),
            _ => None,
        };
        let folder = if named.is_some() { folder } else { path.trim_end_matches("/index.html").trim_end_matches('/') };
        let server = url.origin() + folder;
        // The reader's own token goes to no other server.
        let is_own = server == browser::home() && browser::export().is_none();
        let access = Access {
            server: if is_own { base::path() } else { server },
            token: either("token", token, given.token)?.or(own.token.clone().filter(|_| is_own)),
            key: either("key", key, given.key)?,
            policy: given.policy,
            role: query.get("as"),
            viewer: query.get("viewer"),
            ..Access::default()
        };
        let unused: &[&str] = if named.is_some() { &["view", "without"] } else { &["view", "as", "viewer"] };
        let unused = unused.iter().find(|name| query.has(name));
        if let Some(name) = unused.or((named.is_none() && given.receipt.is_some()).then_some(&"receipt")) {
            return Err(CheckError::Unusable(format!("this page cannot use `{name}` with that address; leave it out")));
        }
        let Some((domain, subject)) = named else { return Ok(Self::Log(access)) };
        if !is_own && browser::export().is_none() {
            return Err(CheckError::Unusable(
                "another server's pages open only in a copy made by `lineage export`".into(),
            ));
        }
        Ok(Self::Page { access, domain, subject, receipt: given.receipt.map(|(_, record)| record) })
    }
}

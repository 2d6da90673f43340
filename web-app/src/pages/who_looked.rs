//! Who looked at whose records: a section for one person, and a page with filters and a check of the whole log.

use std::collections::BTreeSet;

use leptos::prelude::*;
use lineage_api::parameter::{AFTER, FROM, LIMIT, PERSON, READER};
use lineage_api::reads::{ReadAction, ReadEntry, ReadFilter, ReadList, ReadRange};
use lineage_api::{PagePath, escape, query};
use lineage_audit::reads::ReadsCheck;
use lineage_audit::{CheckError, Transport};
use lineage_proof::log::{LogKey, Succession};
use lineage_proof::value::Name;
use lineage_proof::verify::Claim;

use super::context::{App, Loading, load, reactive};
use super::forms::{button, input, select};
use super::shell::heading;
use crate::components::{Icon, Tone, link, notice, user};
use crate::platform::words::words;
use crate::platform::{Access, Address, Session, base};

const IN_SECTION: usize = 10;
const IN_PAGE: usize = 100;
/// A line names this many people or rows, and counts the rest.
const NAMED: usize = 3;

/// What a check of the whole log found.
#[derive(Clone)]
struct Proved {
    size: u64,
    is_key_given: bool,
    /// How many entries match, and the newest of them.
    matches: usize,
    newest: Vec<ReadEntry>,
}

/// The routes are the auditor's own, whomever a page is viewed as.
async fn fetch<T: serde::de::DeserializeOwned>(access: &Access, path: String) -> Result<T, CheckError> {
    let unusable = |_| CheckError::Unusable("the answer is not from a Lineage server".into());
    serde_json::from_slice(&access.fetch().get(&path).await?).map_err(unusable)
}

fn list(app: App, domain: &str, pairs: Vec<(&'static str, String)>) -> Loading<ReadList> {
    let (access, path) = (app.access.get_untracked(), format!("/api/agent/{}/reads?{}", escape(domain), query(pairs)));
    load(async move { fetch(&access, path).await })
}

/// For an auditor, who alone may read as more roles than one. It leads to the domain in view.
pub fn in_navigation(app: App, session: &Session) -> Option<AnyView> {
    let address = app.router.address.get();
    let in_view = [address.get("domain"), address.segments().get(1).cloned()];
    let mut audited = session.domains.iter().filter(|known| known.roles.len() > 1 && !session.is_visitor());
    let domain = &audited.clone().find(|known| in_view.contains(&Some(known.name.clone()))).or(audited.next())?.name;
    let path = PagePath::WhoLooked { domain }.to_string();
    let current = (address.path == path).then_some("page");
    Some(view! { <a href=base::href(path) aria-current=current>"Who looked"</a> }.into_any())
}

/// For the Person page. A reader who does not audit the domain gets nothing.
pub fn section(app: App, domain: &str, title: String, person: &str) -> AnyView {
    let loading = list(app, domain, vec![PERSON.is(person), LIMIT.is(IN_SECTION)]);
    let all = format!("{}?{}", base::href(PagePath::WhoLooked { domain }), query([PERSON.is(person)]));
    let title = format!("Who looked, in {title}");
    let person = Name::new(person);
    reactive(move || {
        let body = match loading.get() {
            None | Some(Err(CheckError::Refused { status: 403, .. })) => return ().into_any(),
            Some(Err(error)) => app.stopped(&error),
            Some(Ok(ReadList { reads, .. })) => view! {
                {entries(&reads, Some(&person))}
                <p class="muted">"This list is the server's word. "{link(Some(all.clone()), "See all, and check them")}</p>
            }
            .into_any(),
        };
        view! { <section class="card" data-who-looked><h2>{title.clone()}</h2>{body}</section> }.into_any()
    })
}

pub fn page(app: App, domain: String) -> AnyView {
    let router = app.router;
    let (reader, person) = (router.param(READER.name), router.param(PERSON.name));
    let choose = move |name: &'static str| {
        move |value: String| router.go(&app.address().without(&[AFTER.name]).with(name, [value.trim().into()]).href())
    };
    let readers = reactive(move || {
        let colleagues = app.session.get().and_then(Result::ok).map(|session| session.colleagues).unwrap_or_default();
        if colleagues.is_empty() {
            return ().into_any();
        }
        let names = colleagues.into_iter().map(|colleague| (colleague.user, colleague.name));
        select(
            "Colleague",
            [(String::new(), "Anyone".into())].into_iter().chain(names).collect(),
            reader,
            choose(READER.name),
        )
    });
    let top = heading(app, &domain, "Who looked".into());
    let found = reactive(move || {
        let address = router.address.get();
        untrack(|| answer(app, &domain, &address))
    });
    view! {
        {top}
        <p class="muted">"Each read of someone else's records, and each token that was granted or revoked."</p>
        <div class="toolbar reads-filters">
            {readers}
            {input("Reader's id", "search", reader, Box::new(choose(READER.name)))}
            {input("Person's id", "search", person, Box::new(choose(PERSON.name)))}
        </div>
        {found}
    }
    .into_any()
}

/// The server's list, until a check replaces it.
fn answer(app: App, domain: &str, address: &Address) -> AnyView {
    let given =
        [READER, PERSON, AFTER].into_iter().filter_map(|parameter| Some(parameter.is(address.get(parameter.name)?)));
    let listed = list(app, domain, given.chain([LIMIT.is(IN_PAGE)]).collect());
    let named = |name| address.get(name).map(Name::from);
    let filter = ReadFilter { reader: named(READER.name), person: named(PERSON.name), row: None };
    let checking = RwSignal::new(None::<Loading<Proved>>);
    let (domain, address, owner) = (domain.to_owned(), address.clone(), Owner::new());
    reactive(move || {
        let person = filter.person.as_ref();
        let list = match (checking.get().map(|loading| loading.get()), listed.get()) {
            (Some(Some(Ok(proved))), _) => {
                return view! { {checked(&proved)}{card(entries(&proved.newest, person))} }.into_any();
            }
            (Some(Some(Err(error))), _) | (None, Some(Err(error))) => return app.stopped(&error),
            (None, Some(Ok(list))) => list,
            _ => return view! { <p class="muted" role="status">"Loading…"</p> }.into_any(),
        };
        let (domain, filter) = (domain.clone(), filter.clone());
        let owner = owner.clone();
        let check = move || {
            let proving = prove(app.access.get_untracked(), domain.clone(), filter.clone());
            // The answer must outlive the button, which goes when the check begins.
            checking.set(Some(owner.with(|| load(proving))));
        };
        let older =
            list.next.map(|next| link(Some(address.with(AFTER.name, [next.to_string()]).href()), "Older entries"));
        view! {
            <div class="toolbar" data-reads="unchecked">
                {button("Check in this browser", check)}
                <p class="muted">"Until then, this list is the server's word."</p>
            </div>
            {card(entries(&list.reads, person))}
            <p class="more">{older}</p>
        }
        .into_any()
    })
}

async fn prove(access: Access, domain: String, filter: ReadFilter) -> Result<Proved, CheckError> {
    let range = async |from: u64| {
        fetch::<ReadRange>(&access, format!("/api/sealed/{}/reads?{}", escape(&domain), query([FROM.is(from)]))).await
    };
    let key = known_key(&access).await?;
    let first = range(0).await?;
    let mut check = ReadsCheck::start(&domain, &first.checkpoint, &key, None)?;
    let mut leaves = first.leaves.into_iter();
    let mut newest = std::collections::VecDeque::new();
    let mut matches = 0;
    while let Some(place) = check.wanted() {
        if leaves.as_slice().is_empty() {
            leaves = range(place).await?.leaves.into_iter();
        }
        let leaf = leaves.next().ok_or_else(|| Claim::Logged.fails(place, "its leaf is missing"))?;
        if let Some(read) = check.add(&leaf)?.filter(|read| filter.matches(read)) {
            matches += 1;
            newest.push_front(read);
            newest.truncate(IN_PAGE);
        }
    }
    let is_key_given = access.key.is_some() && !matches!(key.succession(), Succession::Unconfirmed(_));
    Ok(Proved { size: check.finish()?.size, is_key_given, matches, newest: newest.into() })
}

/// Today's key, reached from the one that was given or that this browser remembers; else the server's own.
async fn known_key(access: &Access) -> Result<LogKey, CheckError> {
    let note = access.fetch().get("/tlog/checkpoint").await?;
    let offered = access.session().await?.key;
    Ok(access.trust()?.open(&String::from_utf8_lossy(&note), &offered)?.key)
}

fn checked(Proved { size, is_key_given, matches, newest }: &Proved) -> AnyView {
    let key = if *is_key_given { "the key that you gave" } else { "the key that this server gave" };
    let listed =
        if newest.len() < *matches { format!(" The newest {} are below.", newest.len()) } else { String::new() };
    let sentences = format!(
        " The log of reads has {size} entries, signed with {key}. None of this domain's was altered or left out. \
        Matching entries: {matches}.{listed} Whether it was rewritten since an earlier visit is not checked."
    );
    let body = view! { <p data-reads="checked">{Tone::Good.badge(Icon::Tick, "Checked")}{sentences}</p> };
    notice(Tone::Calm, body.into_any())
}

fn card(body: AnyView) -> AnyView {
    view! { <section class="card" aria-label="Entries">{body}</section> }.into_any()
}

/// One visit makes several requests, so neighbours that would read the same are drawn once.
fn entries(reads: &[ReadEntry], person: Option<&Name>) -> AnyView {
    if reads.is_empty() {
        return view! { <p class="muted">"No read is logged."</p> }.into_any();
    }
    let reads_the_same = |a: &ReadEntry, b: &ReadEntry| {
        (a.at.seconds() / 60, &a.by, &a.token, a.everyone) == (b.at.seconds() / 60, &b.by, &b.token, b.everyone)
            && BTreeSet::from_iter(&a.people) == BTreeSet::from_iter(&b.people)
            && (!a.people.is_empty() || a.rows == b.rows)
    };
    let lines = reads.chunk_by(reads_the_same).map(|same| {
        let read = &same[0];
        let mut ways: Vec<_> = same.iter().map(|read| read.via.as_str()).collect();
        ways.dedup();
        view! {
            <li data-read=read.entry.to_string()>
                <p><b>{actor(read)}</b>" "{deed(read, person)}</p>
                <p class="meta">
                    <time datetime=read.at.to_string()>{words().time(read.at)}</time>
                    <span>{if read.by.is_operator() { "on the server".into() } else { read.by.role.to_string() }}</span>
                    <span title=ways.join(", ")>{(same.len() > 1).then(|| format!("{} requests", same.len()))}</span>
                </p>
            </li>
        }
    });
    view! { <ol class="reads">{lines.collect_view()}</ol> }.into_any()
}

fn actor(read: &ReadEntry) -> AnyView {
    match read.by.user.as_str() {
        _ if read.by.is_operator() => "The operator".into_any(),
        "" => "An admin".into_any(),
        id => user(id).into_any(),
    }
}

fn deed(read: &ReadEntry, person: Option<&Name>) -> AnyView {
    let is_grant = read.action == ReadAction::Grant;
    match &read.token {
        None if read.everyone => "read the records in bulk, which may include anyone's".into_any(),
        None => view! { "read the records of "{subjects(read, person)} }.into_any(),
        Some(_) if read.via == "sign-in" && is_grant => "signed in".into_any(),
        Some(_) if read.via == "sign-in" => "signed out".into_any(),
        Some(token) => {
            let role = if token.role.is_empty() { "admin" } else { token.role.as_str() };
            let what = format!(
                "{} a {}",
                if is_grant { "issued" } else { "revoked" },
                if token.link { "link" } else { "token" }
            );
            let holder = (!read.people.is_empty()).then(|| view! { " for "{subjects(read, person)} });
            view! { {what}{holder}{format!(", as {role}")} }.into_any()
        }
    }
}

/// If one person was asked about, the others are only counted.
fn subjects(read: &ReadEntry, person: Option<&Name>) -> AnyView {
    let people = read.people.iter().filter(|other| person.is_none_or(|person| person == *other));
    let (named, all): (Vec<AnyView>, _) = match read.people.len() {
        0 => (
            read.rows.iter().take(NAMED).map(|row| view! { <bdi>{row.to_string()}</bdi> }.into_any()).collect(),
            read.rows.len(),
        ),
        all => (people.take(NAMED).filter_map(|id| user(id)).collect(), all),
    };
    let rest = (all > named.len()).then(|| format!(" and {} more", all - named.len()));
    let listed = named.into_iter().enumerate().map(|(at, name)| view! { {(at > 0).then_some(", ")}{name} });
    view! { {listed.collect_view()}{rest} }.into_any()
}

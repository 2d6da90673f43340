//! The filters of Home and Outcomes. They live in the address, and become a `where`.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_explain::document::literal;
use lineage_explain::outcomes::OutcomeCounts;

use crate::components::{Setting, link, spoken};
use crate::pages::context::{App, reactive};
use crate::pages::forms::{input, select};
use crate::platform::Address;

/// Each parameter, with the test that its value makes. Pages show times in UTC, so their days are those of UTC too.
type Test = (&'static str, fn(&str) -> String);
const TESTS: [Test; 7] = [
    ("status", |status| format!("row.status = {}", literal(status))),
    ("intent", |intent| format!("row.intentId = {}", literal(intent))),
    ("role", |role| format!("row.role = {}", literal(role))),
    ("check", |check| format!("row.failedCheck = {}", literal(check))),
    ("reason", |reason| format!("{} in row.reasons", literal(reason))),
    ("from", |day| format!("row.at >= {}", midnight(day))),
    ("before", |day| format!("row.at < {}", midnight(day))),
];
const WHERE: &str = "where";

pub fn midnight(day: &str) -> String {
    literal(&format!("{day}T00:00:00Z"))
}

/// With any of the controls set, it lists only what a count counts.
pub fn expression(address: &Address) -> Option<String> {
    let mut tests: Vec<_> = TESTS.iter().filter_map(|(name, test)| Some(test(&address.get(name)?))).collect();
    if tests.is_empty() {
        return address.get(WHERE);
    }
    tests.insert(0, "row.isRequest".into());
    tests.extend(address.get(WHERE).map(|typed| format!("({typed})")));
    Some(tests.join(" and "))
}

/// Another page, with the same reader and filters.
pub fn carried_to(address: &Address, page: PagePath) -> Address {
    Address { path: page.to_string(), ..address.without(&["after", "domain", "counted"]) }
}

fn cleared(address: &Address) -> Address {
    address.without(&TESTS.map(|(name, _)| name)).without(&[WHERE, "after"])
}

/// Home, listing what `filter` matches.
pub fn listing(address: &Address, domain: &str, filter: &str) -> String {
    let home = cleared(&carried_to(address, PagePath::Home));
    home.with("domain", [domain.into()]).with(WHERE, [filter.into()]).href()
}

/// `links` follow the controls.
pub fn filters(app: App, setting: &Setting, links: AnyView) -> AnyView {
    let (domain, words) = (setting.versions.newest(), setting.words());
    let set = move |name: &'static str| {
        move |value| app.router.go(&app.address().without(&["after"]).with(name, [value]).href())
    };
    let choice = |label, name, options: Vec<(String, String)>| {
        let options = [(String::new(), "Any".into())].into_iter().chain(options).collect();
        select(label, options, app.router.param(name), set(name))
    };
    let statuses = OutcomeCounts::STATUSES;
    let statuses = statuses.map(|status| (status.name().into(), words.say("status", &[("status", status.name())])));
    let intents = domain.intents.iter().map(|intent| (intent.name.to_string(), words.title(domain, &intent.name)));
    let roles = domain.roles.iter().map(|role| (role.name.to_string(), spoken(&role.name)));
    let clear = reactive(move || {
        let address = app.router.address.get();
        let reason = address.get("reason").or(address.get("check"));
        let words =
            reason.map_or("Clear the filters".into(), |name| format!("Clear the filters and “{}”", spoken(&name)));
        expression(&address).map(|_| link(Some(cleared(&address).href()), words)).into_any()
    });
    let typed = app.router.param(WHERE);
    view! {
        <div class="toolbar filters">
            {choice("Outcome", "status", statuses.into())}
            {(!domain.intents.is_empty()).then(|| choice("Request", "intent", intents.collect()))}
            {choice("Role", "role", roles.collect())}
            {input("From (UTC)", "date", app.router.param("from"), Box::new(set("from")))}
            {input("Before (UTC)", "date", app.router.param("before"), Box::new(set("before")))}
            <div class="wide">{input("Where, such as row.params.amount > 500", "text", typed, Box::new(set(WHERE)))}</div>
        </div>
        <div class="toolbar">{clear}{links}</div>
    }
    .into_any()
}

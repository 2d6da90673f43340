//! The list's filters. They live in the address, and become the `where` of its request.

use leptos::prelude::*;
use lineage_api::PagePath;

use crate::components::{Setting, link, spoken};
use crate::pages::context::{App, reactive};
use crate::pages::forms::{input, select};
use crate::platform::Address;

/// Each parameter, with the test that its value completes.
const TESTS: [(&str, &str); 6] = [
    ("status", "row.status ="),
    ("intent", "row.intentId ="),
    ("role", "row.role ="),
    ("check", "row.failedCheck ="),
    ("from", "row.at >="),
    ("before", "row.at <"),
];

pub fn expression(address: &Address) -> Option<String> {
    let tests =
        TESTS.iter().filter_map(|(name, test)| Some(format!("{test} '{}'", address.get(name)?.replace('\'', "''"))));
    Some(tests.collect::<Vec<_>>().join(" and ")).filter(|tests| !tests.is_empty())
}

pub fn filters(app: App, setting: &Setting, audits: bool) -> AnyView {
    let (domain, words) = (setting.versions.newest(), setting.words());
    let set = move |name: &'static str| {
        move |value| app.router.go(&app.address().without(&["after"]).with(name, [value]).href())
    };
    let choice = |label, name, options: Vec<(String, String)>| {
        let options = [(String::new(), "Any".into())].into_iter().chain(options).collect();
        select(label, options, app.router.param(name), set(name))
    };
    let statuses =
        super::chart::STATUSES.map(|status| (status.name().into(), words.say("status", &[("status", status.name())])));
    let intents = domain.intents.iter().map(|intent| (intent.name.to_string(), words.title(domain, &intent.name)));
    let roles = domain.roles.iter().map(|role| (role.name.to_string(), spoken(&role.name)));
    let clear = reactive(move || {
        let address = app.router.address.get();
        let words = address
            .get("check")
            .map_or("Clear the filters".into(), |check| format!("Clear the filters and “{}”", spoken(&check)));
        let cleared = address.without(&TESTS.map(|(name, _)| name)).without(&["after"]);
        (cleared != address).then(|| link(Some(cleared.href()), words)).into_any()
    });
    view! {
        <div class="toolbar filters">
            {choice("Outcome", "status", statuses.into())}
            {(!domain.intents.is_empty()).then(|| choice("Request", "intent", intents.collect()))}
            {choice("Role", "role", roles.collect())}
            {input("From", "date", app.router.param("from"), Box::new(set("from")))}
            {input("Before", "date", app.router.param("before"), Box::new(set("before")))}
            {clear}
            {link(setting.links.as_ref().map(|links| links.rules()), "Read the rules")}
            {audits.then(|| link(Some(PagePath::Backtest { domain: &domain.name }.to_string()), "Back-test the rules"))}
        </div>
    }
    .into_any()
}

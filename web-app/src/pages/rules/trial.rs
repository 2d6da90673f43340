//! Trying a proposal: a form from an intent's parameters, sent as a dry run.

use std::collections::BTreeMap;

use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Transport, escape, query};
use lineage_explain::words::capitalised;
use lineage_proof::record::Status;
use lineage_proof::value::{Name, Type};
use lineage_rules::access::Reader;
use lineage_rules::domain::{Domain, Intent, Param};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::components::{Setting, Tone, facts, notice, paragraphs, section, spoken, status};
use crate::pages::context::{App, Loading, reactive};
use crate::pages::forms::{input, select};
use crate::platform::{keep_typed, typed};

/// What is in the form, by the name of each control.
type Typed = BTreeMap<String, String>;

/// Controls that are no parameter's. A parameter's name is kept behind its intent's and a slash.
const INTENT: &str = "intent";
const ROLE: &str = "role";
const USER: &str = "user";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    params: BTreeMap<Name, Json>,
    proposer: Proposer,
    dry_run: bool,
}

#[derive(Serialize)]
struct Proposer {
    id: String,
    role: String,
}

/// As much of the reply as is shown.
#[derive(Clone, Deserialize)]
struct Answer {
    status: Status,
    account: Account,
}

#[derive(Clone, Deserialize)]
struct Account {
    failed: Vec<Failed>,
    recourse: Vec<String>,
    #[serde(default)]
    computed: Vec<Fact>,
    changed: Vec<Fact>,
}

#[derive(Clone, Deserialize)]
struct Failed {
    reason: String,
    detail: Option<String>,
    #[serde(default)]
    factors: Vec<Failed>,
}

#[derive(Clone, Deserialize)]
struct Fact {
    label: String,
    value: String,
}

/// Nothing, unless the reader may make a dry run.
pub fn card(app: App, page: &Page, setting: &Setting) -> AnyView {
    let (domain, reader) = (setting.versions.newest().clone(), page.shown.reader.clone());
    let open: Vec<_> = domain.intents.iter().filter(|it| !roles(&domain, &reader, it).is_empty()).collect();
    if open.is_empty() || page.confined {
        return ().into_any();
    }
    let kept = format!("trial/{}", domain.name);
    let form: RwSignal<Typed> =
        RwSignal::new(typed(&kept).and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default());
    Effect::new(move || keep_typed(&kept, form.with(|form| serde_json::to_string(form).ok())));
    let intents = open.iter().map(|it| (it.name.to_string(), setting.words().title(&domain, &it.name)));
    let (intent, intents) = choice(form, "Request", INTENT.into(), intents.collect());
    let setting = setting.clone();
    let fields = reactive(move || {
        let intent = intent.get().and_then(|name| domain.intent(&name));
        intent.map(|intent| untrack(|| proposal(app, &setting, &reader, intent, form))).into_any()
    });
    let body = view! {
        <p class="muted">"The server decides it under the rules in force, and logs nothing."</p>
        <div class="trial">{intents}{fields}</div>
    };
    section("Try a request", body.into_any())
}

/// The roles that may propose `intent`, and in whose name the reader may try it.
fn roles(domain: &Domain, reader: &Reader, intent: &Intent) -> Vec<Name> {
    let Some(own) = domain.role(&reader.role) else { return Vec::new() };
    let able = domain.roles.iter().filter(|role| role.can.contains(&intent.name)).map(|role| role.name.clone());
    able.filter(|role| own.dry_runs && (*role == own.name || own.tries_for(role))).collect()
}

fn setter(form: RwSignal<Typed>, name: String) -> Box<dyn Fn(String)> {
    Box::new(move |value| form.update(|form| drop(form.insert(name.clone(), value))))
}

/// The chosen one of `options`, at first the first. There is a control only if there is a choice.
fn choice(
    form: RwSignal<Typed>,
    label: &str,
    name: String,
    options: Vec<(String, String)>,
) -> (Memo<Option<String>>, Option<AnyView>) {
    let (values, own): (Vec<_>, _) = (options.iter().map(|(value, _)| value.clone()).collect(), name.clone());
    let chosen = Memo::new(move |_| {
        form.with(|form| form.get(&own).filter(|held| values.contains(held)).or(values.first()).cloned())
    });
    (chosen, (options.len() > 1).then(|| select(label, options, chosen, setter(form, name))))
}

fn text_box(form: RwSignal<Typed>, label: &str, kind: &'static str, name: String) -> AnyView {
    let own = name.clone();
    input(label, kind, Memo::new(move |_| form.with(|form| form.get(&own).cloned())), setter(form, name))
}

fn control(setting: &Setting, intent: &Intent, param: &Param, form: RwSignal<Typed>) -> AnyView {
    let field = &param.field;
    let hint = match &field.kind {
        Type::Time => Some("such as 2026-01-31T09:00:00Z"),
        Type::List => Some("with commas between"),
        Type::Json => Some("JSON"),
        Type::Reference(_) => Some("its id"),
        _ => field.unit.as_deref(),
    };
    let hints: Vec<_> = hint.into_iter().chain(param.optional.then_some("optional")).collect();
    let label = setting.label(Some(field), &field.name);
    let label = if hints.is_empty() { label } else { format!("{label} ({})", hints.join(", ")) };
    let name = format!("{}/{}", intent.name, field.name);
    match field.kind {
        Type::Bool => {
            let options = [("", "Not given"), ("true", "Yes"), ("false", "No")];
            choice(form, &label, name, options.map(|(value, words)| (value.into(), words.into())).into()).1.into_any()
        }
        Type::Date => text_box(form, &label, "date", name),
        _ => text_box(form, &label, "text", name),
    }
}

/// A number goes as text, so that it keeps every digit and the server names what is wrong with it.
fn params(intent: &Intent, form: &Typed) -> Result<BTreeMap<Name, Json>, String> {
    let mut params = BTreeMap::new();
    for field in intent.params.iter().map(|param| &param.field) {
        let given = form.get(&format!("{}/{}", intent.name, field.name)).map_or("", |given| given.trim());
        let json = match field.kind {
            _ if given.is_empty() => continue,
            Type::Bool | Type::Json => {
                serde_json::from_str(given).map_err(|error| format!("the parameter `{}`: {error}", field.name))?
            }
            Type::List => given.split(',').map(str::trim).collect(),
            _ => given.into(),
        };
        params.insert(field.name.clone(), json);
    }
    Ok(params)
}

fn proposal(app: App, setting: &Setting, reader: &Reader, intent: &Intent, form: RwSignal<Typed>) -> AnyView {
    let domain = setting.versions.newest().clone();
    let options = roles(&domain, reader, intent).into_iter().map(|role| (role.to_string(), spoken(&role)));
    let (role, roles) = choice(form, "As the role", ROLE.into(), options.collect());
    let controls = intent.params.iter().map(|param| control(setting, intent, param, form)).collect_view();
    let answer = RwSignal::new(None::<Loading<Answer>>);
    let (name, own_user, language) = (intent.name.clone(), reader.user.to_string(), setting.language.clone());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let (Some(intent), form) = (domain.intent(&name), form.get_untracked()) else { return };
        let user = form.get(USER).map(|user| user.trim()).filter(|user| !user.is_empty()).unwrap_or(&own_user);
        let proposer = Proposer { id: user.into(), role: role.get_untracked().unwrap_or_default() };
        let request = params(intent, &form).map(|params| Request { params, proposer, dry_run: true });
        let route = format!("/api/agent/{}/exec/{}", escape(&domain.name), escape(&name));
        answer.set(Some(crate::pages::context::load(send(app, route, language.clone(), request))));
    };
    let setting = setting.clone();
    let outcome = reactive(move || match answer.get().map(|loading| loading.get()) {
        None => ().into_any(),
        Some(None) => view! { <p class="muted">"Deciding…"</p> }.into_any(),
        Some(Some(Ok(answer))) => told(&setting, answer),
        Some(Some(Err(CheckError::Refused { message, .. }))) => problem(&message),
        Some(Some(Err(error))) => problem(&error.to_string()),
    });
    view! {
        <form on:submit=submit>
            {controls}{roles}{text_box(form, "As the user (yourself if empty)", "text", USER.into())}
            <button class="button primary">"Try it"</button>
        </form>
        <div role="status">{outcome}</div>
    }
    .into_any()
}

async fn send(
    app: App,
    route: String,
    language: String,
    request: Result<Request, String>,
) -> Result<Answer, CheckError> {
    let body = serde_json::to_string(&request.map_err(CheckError::Unusable)?).unwrap_or_default();
    let access = app.access.get_untracked();
    let path = format!("{route}?{}", query([("lang", language)]));
    let reply = access.wire().send(&path, Some(body)).await.map_err(CheckError::Unreachable)?;
    serde_json::from_slice(&reply.decision()?)
        .map_err(|_| CheckError::Unusable("the answer is not from a Lineage server".into()))
}

fn problem(message: &str) -> AnyView {
    notice(Tone::Warn, format!("It could not be tried: {message}.").into_any())
}

fn told(setting: &Setting, Answer { status: verdict, account }: Answer) -> AnyView {
    let reasons = account.failed.into_iter().flat_map(|failed| {
        [failed.reason].into_iter().chain(failed.detail).chain(failed.factors.into_iter().map(|factor| factor.reason))
    });
    let sentences: Vec<_> = reasons.chain(account.recourse).collect();
    let figures = account.computed.into_iter().chain(account.changed);
    let figures: Vec<_> = figures.map(|fact| (capitalised(&fact.label), fact.value.into_any())).collect();
    view! {
        <div class="tried" data-tried=verdict.name()>
            <p class="entry-head">"It would be "{status(setting, verdict)}</p>
            {paragraphs(&sentences)}
            {(!figures.is_empty()).then(|| facts(figures))}
            <p class="muted">"This is the server’s word, as the requester would be told it. Nothing was logged."</p>
        </div>
    }
    .into_any()
}

//! What the staff's forms share: fields that keep their drafts, and buttons that say what they will do and ask once.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_api::parameter::LANG;
use lineage_api::{Id, Receipt, escape, query};
use lineage_audit::{CheckError, Reply, Transport};
use lineage_explain::document::{Item, Shown};
use lineage_explain::words::Words;
use lineage_proof::value::Name;
use lineage_rules::review::MAX_STATEMENT;
use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;

use super::super::context::{App, reactive};
use super::appeal::{ShowLogged, note_sent};
use crate::components::Setting;
use crate::platform::{Access, Draft};

/// One reader at work on one decision.
#[derive(Clone)]
pub struct Work {
    pub access: Access,
    pub setting: Setting,
    pub effect_id: Name,
    pub show: ShowLogged,
}

/// Draws the answer to a dry run. An error says why the real thing is not offered.
pub type DrawPreview = fn(&Setting, &[u8]) -> Result<AnyView, String>;

/// A write, as it was when its button was pressed.
#[derive(Clone)]
pub struct Request {
    pub route: &'static str,
    pub body: String,
    /// The body of its dry run, and how to show the answer.
    pub preview: Option<(String, DrawPreview)>,
    /// What it will do.
    pub question: String,
    pub yes: &'static str,
}

/// Reads a form's drafts. An error says what is missing.
pub type Prepare = Arc<dyn Fn() -> Result<Request, String> + Send + Sync>;

/// What is read of any answer to a write. An error's envelope has neither.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    receipt: Option<Receipt>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Clone)]
struct Asked {
    request: Request,
    previewed: Option<Vec<u8>>,
}

/// One form's signals.
#[derive(Clone, Copy)]
struct Stage {
    asked: RwSignal<Option<Asked>>,
    is_busy: RwSignal<bool>,
    problem: RwSignal<String>,
    /// Counts the edits, so that a preview which arrives after one is dropped.
    edits: RwSignal<u32>,
}

impl Work {
    pub fn new(app: App, setting: Setting, item: &Item) -> Self {
        Self { access: app.access.get_untracked(), setting, effect_id: item.effect_id.clone(), show: app.show_logged() }
    }

    pub fn words(&self) -> Words {
        self.setting.words()
    }

    pub fn id(&self) -> Id {
        Id(self.effect_id.clone())
    }

    pub fn draft(&self, shown: &Shown, field: &str) -> Draft {
        Draft::new(&self.access, shown, &format!("{field}/{}", self.effect_id))
    }

    /// A 409 that holds a record was logged, or would be, and so counts as an answer.
    pub async fn post(&self, route: &str, body: String) -> Result<(Option<Receipt>, Vec<u8>), CheckError> {
        let pairs = self.access.reading_as().into_iter().chain([LANG.is(self.words().preference())]);
        let path = format!("/api/agent/{}/{route}?{}", escape(&self.setting.versions.newest().name), query(pairs));
        let reply: Reply = self.access.fetch().send(&path, Some(body)).await.map_err(CheckError::Unreachable)?;
        match serde_json::from_slice(&reply.body) {
            Ok(Answer { receipt, dry_run }) if dry_run || receipt.is_some() => Ok((receipt, reply.body)),
            _ => reply.success().and(Err(CheckError::Unusable("the answer is not from a Lineage server".into()))),
        }
    }

    pub fn failure(&self, error: &CheckError) -> String {
        let words = self.words();
        match error {
            CheckError::Unreachable(_) => words.text("not-sent"),
            _ if error.is_expired() => words.text("expired-unsent"),
            CheckError::Refused { message, .. } => words.say("refused", &[("why", message)]),
            _ => words.say("refused", &[("why", &error.to_string())]),
        }
    }

    /// The words in a draft, which a write cannot do without.
    pub fn required(&self, draft: &Draft) -> Result<String, String> {
        let text = draft.text().filter(|text| !text.trim().is_empty() && text.chars().count() <= MAX_STATEMENT);
        text.ok_or_else(|| self.words().count("length", MAX_STATEMENT as u64, &[]))
    }

    /// `fields`, then a button for each choice, of which the first is the main one. `drafts` go once a write is logged.
    pub fn form(&self, fields: AnyView, choices: Vec<(String, Prepare)>, drafts: Vec<Draft>) -> AnyView {
        let stage = Stage {
            asked: RwSignal::new(None),
            is_busy: RwSignal::new(false),
            problem: RwSignal::new(String::new()),
            edits: RwSignal::new(0),
        };
        let buttons = choices.into_iter().enumerate().map(|(position, (label, prepare))| {
            let work = self.clone();
            view! {
                <button type="button" class="button" class:primary=move || position == 0 && stage.asked.with(Option::is_none)
                    aria-disabled=move || stage.is_busy.get().to_string() on:click=move |_| work.ask(stage, &prepare)>
                    {label}
                </button>
            }
        });
        let buttons = buttons.collect_view();
        let work = self.clone();
        let question = reactive(move || match stage.asked.get() {
            Some(asked) => work.question(stage, asked, drafts.clone()),
            None => ().into_any(),
        });
        // The question was about what stood in the fields then.
        let edited = move |_| {
            stage.edits.update(|edits| *edits += 1);
            stage.asked.set(None);
            stage.problem.set(String::new());
        };
        view! {
            <div class="step words-form" on:input=edited>
                {fields}
                <div class="choices">{buttons}</div>
                {question}
                <p class="problem" role="alert">{stage.problem}</p>
            </div>
        }
        .into_any()
    }

    fn ask(&self, stage: Stage, prepare: &Prepare) {
        if stage.is_busy.get_untracked() {
            return;
        }
        stage.asked.set(None);
        stage.problem.set(String::new());
        let request = match prepare() {
            Ok(request) => request,
            Err(problem) => return stage.problem.set(problem),
        };
        let Some((dry_run, _)) = request.preview.clone() else {
            return stage.asked.set(Some(Asked { request, previewed: None }));
        };
        stage.is_busy.set(true);
        let (work, edits) = (self.clone(), stage.edits.get_untracked());
        spawn_local(async move {
            match work.post(request.route, dry_run).await {
                _ if stage.edits.try_get_untracked() != Some(edits) => {}
                Ok((_, answer)) => drop(stage.asked.try_set(Some(Asked { request, previewed: Some(answer) }))),
                Err(error) => drop(stage.problem.try_set(work.failure(&error))),
            }
            stage.is_busy.try_set(false);
        });
    }

    fn question(&self, stage: Stage, Asked { request, previewed }: Asked, drafts: Vec<Draft>) -> AnyView {
        let preview = request.preview.as_ref().zip(previewed).map(|((_, draw), answer)| draw(&self.setting, &answer));
        let preview = match preview.transpose() {
            Ok(preview) => preview,
            Err(why) => return view! { <p class="problem" role="alert">{why}</p> }.into_any(),
        };
        let (work, question, yes) = (self.clone(), request.question.clone(), request.yes);
        let agree = move |_| {
            if !stage.is_busy.get_untracked() {
                stage.is_busy.set(true);
                spawn_local(work.clone().log(stage, request.clone(), drafts.clone()));
            }
        };
        // The keyboard lands on the question and not on the answer, so that a key held down agrees to nothing.
        let group = NodeRef::<leptos::html::Div>::new();
        group.on_load(|group| _ = group.focus());
        view! {
            <div class="ask-once" role="group" aria-label="Before you go on" lang="en" tabindex="-1" node_ref=group>
                {preview}
                <p><b>{question}</b></p>
                <div class="choices">
                    <button type="button" class="button primary" aria-disabled=move || stage.is_busy.get().to_string() on:click=agree>
                        {yes}
                    </button>
                    <button type="button" class="button" on:click=move |_| stage.asked.set(None)>"Not yet"</button>
                </div>
            </div>
        }
        .into_any()
    }

    async fn log(self, stage: Stage, request: Request, drafts: Vec<Draft>) {
        match self.post(request.route, request.body).await {
            Ok((receipt, _)) => {
                drafts.iter().for_each(Draft::forget);
                note_sent(&self.effect_id);
                (self.show)(receipt.map(|receipt| receipt.record.to_string()));
            }
            Err(error) => {
                stage.problem.try_set(self.failure(&error));
                stage.is_busy.try_set(false);
            }
        }
    }
}

pub fn text_area(label: String, hint: String, draft: &Draft) -> AnyView {
    let (typed, draft) = (draft.text().unwrap_or_default(), draft.clone());
    view! {
        <label class="field">
            <b>{label}</b>
            <span>{hint}</span>
            <textarea rows="3" dir="auto" aria-required="true" prop:value=typed
                on:input=move |event| draft.keep_words(&event_target_value(&event))></textarea>
        </label>
    }
    .into_any()
}

/// It shows `first` until something is typed. `kind` is the input's type.
pub fn line(label: String, kind: &'static str, first: &str, draft: &Draft) -> AnyView {
    let (typed, draft) = (draft.text().unwrap_or(first.into()), draft.clone());
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=kind autocomplete="off" prop:value=typed on:input=move |event| draft.keep(&event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// `options` are values with their words. It shows `first` until another is chosen.
pub fn choice(label: String, options: Vec<(String, String)>, first: &str, draft: &Draft) -> AnyView {
    let (chosen, draft) = (draft.text().unwrap_or(first.into()), draft.clone());
    let options = options.into_iter().map(|(value, words)| {
        let is_chosen = value == chosen;
        view! { <option value=value selected=is_chosen>{words}</option> }
    });
    view! {
        <label class="field">
            <span>{label.clone()}</span>
            <select aria-label=label on:input=move |event| draft.keep(&event_target_value(&event))>{options.collect_view()}</select>
        </label>
    }
    .into_any()
}

/// One of the staff's tools, which are in English.
pub fn tool(name: &'static str, title: &'static str, body: AnyView) -> AnyView {
    view! { <details class="disclosure tool" data-tool=name lang="en"><summary>{title}</summary>{body}</details> }
        .into_any()
}

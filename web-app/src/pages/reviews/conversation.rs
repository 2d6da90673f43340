//! Writing in an open case, and saving the files that were sent in it. The page and the widget share it.

use std::cell::RefCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use leptos::prelude::*;
use lineage_api::{AttachmentBody, Id, MessageBody, ReviewSummary, escape, query, to_json};
use lineage_audit::{CheckError, Transport};
use lineage_explain::document::{AttachmentView, CaseEvent, EventKind, Item, NowState, Shown};
use lineage_explain::words::{Words, isolated};
use lineage_proof::log::Digest;
use lineage_proof::value::Name;
use lineage_rules::review::{MAX_FILE, MAX_FILES, MAX_FILES_TOGETHER, MAX_STATEMENT};
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::super::context::reactive;
use super::super::downloads;
use super::super::forms::button;
use super::appeal::{ShowLogged, failure, note_sent};
use super::unsent::unsent;
use crate::components::{Tone, notice};
use crate::platform::{Access, Draft, browser};

thread_local! {
    /// The files chosen and not yet sent, each after its form's name. They outlive a redraw, but not a reload.
    static CHOSEN: RefCell<Vec<(String, Chosen)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone)]
struct Chosen {
    name: Name,
    bytes: Vec<u8>,
}

#[derive(Clone)]
pub(super) struct Composer {
    access: Access,
    words: Words,
    domain: Name,
    effect_id: Name,
    /// Tells this reader's form for this case from any other.
    name: String,
    draft: Draft,
    /// The chosen files' names as JSON, which outlive a reload.
    file_names: Draft,
    /// A message that got no answer: the case's last entry when it was sent, a space, and its text.
    unanswered: Draft,
    last_entry: u64,
    show: ShowLogged,
}

/// The case's files and, for one whose case it is, the box to write in. `None` if there is neither.
pub fn conversation(access: &Access, words: Words, shown: &Shown, item: &Item, show: ShowLogged) -> Option<AnyView> {
    let files = files(access, words, shown, item);
    let user = &shown.reader.user;
    let is_own = item.proposer.as_ref().is_some_and(|proposer| proposer.id.as_text() == Some(user));
    let role = shown.versions.newest().role(&shown.reader.role);
    let is_customer = role.is_some_and(|role| is_own || !(role.reviews || role.audits));
    let is_party = item.case.iter().any(|event| match event.kind {
        EventKind::Appealed => event.own,
        EventKind::Message => event.said.as_text().is_some(),
        _ => false,
    });
    let composer = Composer::new(access, words, shown, item, show);
    let form = if item.now.state == NowState::UnderReview {
        (is_customer && is_party).then(|| composer.form(words.text("message-label"), words.text("message-hint")))
    } else {
        unsent(words, composer.draft, item)
    };
    (files.is_some() || form.is_some()).then(|| view! { {files}{form} }.into_any())
}

/// A file is only ever saved, never opened, and only if it has the hash that its message was logged with.
pub fn files(access: &Access, words: Words, shown: &Shown, item: &Item) -> Option<AnyView> {
    let (domain, state) = (&shown.versions.newest().name, RwSignal::new(String::new()));
    let mut buttons = Vec::new();
    for event in &item.case {
        for (position, file) in event.attachments.iter().enumerate() {
            let (message, reader) = (escape(&event.effect_id), query(access.reading_as()));
            let path = format!("/api/agent/{}/attachments/{message}/{position}?{reader}", escape(domain));
            let (access, file) = (access.clone(), file.clone());
            buttons.push(button(words.say("file-save", &[("name", &isolated(&file.name))]), move || {
                let (access, path, file) = (access.clone(), path.clone(), file.clone());
                spawn_local(async move { drop(state.try_set(save(&access, words, &path, &file).await)) });
            }));
        }
    }
    (!buttons.is_empty())
        .then(|| view! { <div class="step files">{buttons}</div><p class="muted" role="status">{state}</p> }.into_any())
}

/// Says what came of it.
async fn save(access: &Access, words: Words, path: &str, file: &AttachmentView) -> String {
    match access.fetch().get(path).await {
        Ok(bytes) if file.sha256 != hex::encode(Digest::of(&bytes).0) => words.text("file-altered"),
        Ok(bytes) if browser::save(&file.name, &bytes).is_some() => words.say("copy-saved", &[("a", &file.name)]),
        Ok(_) => words.text("copy-unsaved"),
        Err(error) => downloads::failure(words, &error),
    }
}

impl Composer {
    pub fn new(access: &Access, words: Words, shown: &Shown, item: &Item, show: ShowLogged) -> Self {
        let (domain, effect_id) = (shown.versions.newest().name.clone(), item.effect_id.clone());
        let [draft, file_names, unanswered] = ["message", "message-files", "message-unanswered"]
            .map(|field| Draft::new(access, shown, &format!("{field}/{effect_id}")));
        let last_entry = item.case.last().map_or(item.entry_index, |event| event.entry_index);
        let name = [access.server.as_str(), &domain, &shown.reader.user, &effect_id].map(escape).join("/");
        let access = access.clone();
        let composer = Self { access, words, domain, effect_id, name, draft, file_names, unanswered, last_entry, show };
        composer.clear_if_logged(&item.case);
        composer
    }

    /// A message may be logged although its answer was lost. What was typed or chosen since then stays.
    fn clear_if_logged(&self, case: &[CaseEvent]) -> Option<()> {
        let unanswered = self.unanswered.text()?;
        let (after, sent) = unanswered.split_once(' ')?;
        let after: u64 = after.parse().ok()?;
        let is_sent = |text: &str| text.trim() == sent.trim();
        let mut later = case.iter().filter(|event| event.kind == EventKind::Message && event.entry_index > after);
        let logged = later.find(|event| event.own && event.said.as_text().is_some_and(|said| is_sent(said)))?;
        self.unanswered.forget();
        logged.attachments.iter().for_each(|file| self.detach(&file.name));
        self.draft.text().filter(|typed| is_sent(typed)).map(|_| self.draft.forget())
    }

    fn names(&self) -> Vec<String> {
        self.file_names.text().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    fn names_without(&self, name: &str) -> Vec<String> {
        self.names().into_iter().filter(|other| other != name).collect()
    }

    fn detach(&self, name: &str) {
        CHOSEN.with_borrow_mut(|all| all.retain(|(form, file)| *form != self.name || file.name.as_str() != name));
        self.file_names.keep(&to_json(&self.names_without(name)));
    }

    pub fn form(self, label: String, hint: String) -> AnyView {
        let words = self.words;
        let (busy, problem, changes) = (RwSignal::new(false), RwSignal::new(String::new()), RwSignal::new(0_u32));
        let (draft, chooser, lister) = (self.draft.clone(), self.clone(), self.clone());
        let typed = draft.text().unwrap_or_default();
        let keep = move |event| {
            draft.keep_words(&event_target_value(&event));
            problem.set(String::new());
        };
        let choose = move |event: web_sys::Event| {
            let (input, composer) = (event_target::<web_sys::HtmlInputElement>(&event), chooser.clone());
            let list = input.files();
            let picked: Vec<_> =
                list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect();
            input.set_value("");
            problem.set(String::new());
            spawn_local(async move {
                for file in picked {
                    if composer.attach(&file).await.is_none() {
                        problem.try_set(words.say("message-files-refused", &[("name", &isolated(&file.name()))]));
                    }
                }
                changes.try_update(|changes| *changes += 1);
            });
        };
        let listed = reactive(move || {
            changes.track();
            lister.listed(changes)
        });
        let send = move |_| {
            let text = self.draft.text().unwrap_or_default();
            if text.trim().is_empty() || text.chars().count() > MAX_STATEMENT {
                return problem.set(words.count("length", MAX_STATEMENT as u64, &[]));
            }
            if busy.get_untracked() {
                return;
            }
            busy.set(true);
            problem.set(String::new());
            let composer = self.clone();
            spawn_local(async move {
                let Err(error) = composer.send(text).await else { return };
                problem.try_set(match error {
                    CheckError::Refused { status: 409, .. } => words.text("message-too-late"),
                    _ => failure(words, &error),
                });
                busy.try_set(false);
            });
        };
        view! {
            <div class="step words-form" data-form="message">
                <label class="field">
                    <b>{label}</b>
                    <span>{hint}</span>
                    <textarea rows="3" dir="auto" aria-required="true" prop:value=typed on:input=keep></textarea>
                </label>
                <label class="field attach">
                    <span>{words.text("message-files")}". "{words.text("message-files-limit")}</span>
                    <input type="file" multiple on:change=choose />
                </label>
                {listed}
                <p class="problem" role="alert">{problem}</p>
                <div class="choices">
                    <button type="button" class="button primary" aria-disabled=move || busy.get().to_string() on:click=send>
                        {words.text("message-send")}
                    </button>
                </div>
            </div>
        }
        .into_any()
    }

    fn with_chosen<T>(&self, read: impl Fn(&Chosen) -> T) -> Vec<T> {
        CHOSEN
            .with_borrow(|all| all.iter().filter(|(form, _)| *form == self.name).map(|(_, file)| read(file)).collect())
    }

    /// `None` if the file cannot be read, or is past a limit.
    async fn attach(&self, file: &web_sys::File) -> Option<()> {
        let (sizes, size) = (self.with_chosen(|chosen| chosen.bytes.len()), file.size() as usize);
        let fits = sizes.len() < MAX_FILES && sizes.iter().sum::<usize>().saturating_add(size) <= MAX_FILES_TOGETHER;
        if !fits || !(1..=MAX_FILE).contains(&size) {
            return None;
        }
        let bytes = js_sys::Uint8Array::new(&JsFuture::from(file.array_buffer()).await.ok()?).to_vec();
        CHOSEN.with_borrow_mut(|all| all.push((self.name.clone(), Chosen { name: file.name().into(), bytes })));
        let mut names = self.names_without(&file.name());
        names.push(file.name());
        self.file_names.keep(&to_json(&names));
        Some(())
    }

    fn listed(&self, changes: RwSignal<u32>) -> AnyView {
        let buttons = self.with_chosen(|chosen| {
            let (composer, name) = (self.clone(), chosen.name.clone());
            button(self.words.say("message-file-remove", &[("name", &isolated(&name))]), move || {
                composer.detach(&name);
                changes.update(|changes| *changes += 1);
            })
        });
        let held = self.with_chosen(|chosen| chosen.name.to_string());
        let lost = self.names().into_iter().filter(|name| !held.contains(name));
        let lost = lost.map(|name| self.words.say("message-file-lost", &[("name", &isolated(&name))]));
        let lost = lost.map(|said| notice(Tone::Warn, said.into_any())).collect_view();
        view! { {lost}<div class="files">{buttons}</div> }.into_any()
    }

    async fn send(self, text: String) -> Result<(), CheckError> {
        let path = format!("/api/agent/{}/message?{}", escape(&self.domain), query(self.access.reading_as()));
        let attachments = self.with_chosen(|file| AttachmentBody {
            name: file.name.clone(),
            content: BASE64_STANDARD.encode(&file.bytes),
        });
        self.unanswered.keep(&format!("{} {text}", self.last_entry));
        let body = to_json(&MessageBody { effect_id: Id(self.effect_id.clone()), text, to: None, attachments });
        let answer = self.access.fetch().request(&path, Some(body)).await?;
        let answer: ReviewSummary =
            serde_json::from_slice(&answer).map_err(|error| CheckError::Unreachable(error.to_string()))?;
        [&self.draft, &self.file_names, &self.unanswered].into_iter().for_each(Draft::forget);
        CHOSEN.with_borrow_mut(|all| all.retain(|(form, _)| *form != self.name));
        note_sent(&self.effect_id);
        (self.show)(answer.receipt.map(|receipt| receipt.record.to_string()));
        Ok(())
    }
}

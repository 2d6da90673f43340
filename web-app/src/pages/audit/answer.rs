//! An audit as it runs, and what it found.

use leptos::prelude::*;
use lineage_audit::{CheckError, Inspection, Phase, Section, Trust};
use lineage_explain::words::Words;
use lineage_proof::record::evidence::Scope;
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, KeySource, Verdict};
use web_sys::File;

use super::reading::decisions;
use super::target::{Asked, AuditTarget};
use crate::components::backing;
use crate::components::{counted, facts, findings, section, verdict_line};
use crate::jobs::{AuditOrder, Job, file_bytes};
use crate::pages::context::{forgetting, load, reactive};
use crate::pages::forms::button;
use crate::pages::viewer::{Viewer, drawn, unlinked};
use crate::platform::task::{Stage, Task};
use crate::platform::worker::Progress;
use crate::platform::{Access, browser, trust, words};

/// The most records of a row that are drawn at once.
const MAX_DRAWN: u64 = 500;

/// What an audit was run on.
#[derive(Clone)]
pub(super) struct AuditRun {
    pub access: Access,
    trust: Trust,
    pub file: StoredValue<Option<File>, LocalStorage>,
    pub language: String,
}

pub fn view(mut asked: Asked, language: String, again: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    // A key has no white space in it, so a line of several words is a policy's.
    let is_policy = asked.witnesses.split_whitespace().any(|word| ["witness", "quorum"].contains(&word));
    let policy = is_policy.then(|| std::mem::take(&mut asked.witnesses));
    let with_policy = |access: Access| Access { policy: policy.clone().or(access.policy.clone()), ..access };
    let has_witnesses = !asked.witnesses.trim().is_empty();
    let (access, file) = match asked.target {
        Err(error) => return unchecked(&error, None),
        Ok(AuditTarget::Page { .. }) if asked.earlier.is_some() || has_witnesses => {
            let why = "an earlier file and witnesses are compared with a whole log, so give the log's own address";
            return unchecked(&CheckError::Unusable(why.into()), None);
        }
        Ok(AuditTarget::Page { access, domain, subject, receipt }) => {
            let access = with_policy(access);
            return Viewer { access, domain, subject: Ok(subject), receipt, language, acts: false }.view(None, |_| {});
        }
        Ok(AuditTarget::Log(access)) => (access, None),
        Ok(AuditTarget::File(file, key)) => (Access { key, ..Access::own() }, Some(file)),
    };
    let access = with_policy(access);
    let trust = match access.trust() {
        Err(error) => return unchecked(&error, None),
        // What is remembered of a server says nothing about a file.
        Ok(_) if file.is_some() && access.key.is_none() => Trust::default(),
        Ok(trust) if file.is_some() => Trust { checkpoint: None, ..trust },
        Ok(trust) => trust,
    };
    let order = AuditOrder { access: access.clone(), trust: (&trust).into(), witnesses: asked.witnesses };
    let uses_memory = file.is_none() && asked.earlier.is_none();
    let files = js_sys::Array::of2(&file.clone().into(), &asked.earlier.into());
    let task = Task::<Vec<Section>>::start(&Job::Audit(order), files.into());
    let run = AuditRun { access, trust, file: StoredValue::new_local(file), language };
    let at = Memo::new(move |_| task.stage.with(|stage| if let Stage::Running(at) = stage { Some(*at) } else { None }));
    let is_running = Memo::new(move |_| at.get().is_some());
    reactive(move || match (is_running.get(), task.stage.get_untracked()) {
        (_, Stage::Running(_)) => running(at, button("Cancel", move || task.cancel())),
        (_, Stage::Cancelled) => {
            verdict_line(Verdict::Unchecked, "Cancelled.", "Nothing is claimed of this log.".into())
        }
        (_, Stage::Done(Err(error))) => unchecked(&error, Some(&run.access.server)),
        (_, Stage::Done(Ok(sections))) => {
            let fault = Section::fault(&sections).filter(|_| uses_memory);
            if uses_memory && fault.is_none() {
                run.remember(&sections);
            }
            // Forgetting would not mend a missing cosignature.
            let way_out = fault
                .filter(|fault| !has_witnesses && fault.claim != Claim::Witnessed)
                .map(|fault| forgetting(&run.access, &fault.into(), again));
            view! { {summary(&sections)}<div class="remedy">{way_out}</div>{found(&sections)}{run.records(&sections)} }
                .into_any()
        }
    })
}

fn running(at: Memo<Option<Progress>>, cancel: AnyView) -> AnyView {
    let at = move || at.get().unwrap_or_default();
    let words = move || match at() {
        Progress { phase: Phase::Tree, done, total: Some(total) } => {
            format!("The tree: {done} of {total} entries checked…")
        }
        Progress { done, total: Some(total), .. } => format!("The records: {done} of {total} entries checked…"),
        _ => "Checking the signature and the tree…".into(),
    };
    view! {
        <div class="working" data-verdict="checking">
            <progress aria-label="Progress" max=move || at().total value=move || at().total.map(|_| at().done)></progress>
            <p role="status">{words}</p>
            {cancel}
        </div>
    }
    .into_any()
}

fn unchecked(error: &CheckError, server: Option<&str>) -> AnyView {
    let rest = match (error, server) {
        (CheckError::Unreachable(_), Some(server)) if server.starts_with("http") => {
            let own = window().location().origin().unwrap_or_default();
            format!(
                "{server} could not be reached. If it is running, it must allow this page's origin: for Lineage, with --allow-origin {own}"
            )
        }
        _ => format!("The reason: {error}."),
    };
    verdict_line(Verdict::Unchecked, "Not checked.", rest)
}

fn summary(sections: &[Section]) -> AnyView {
    let records = |section: &Section| section.detail.counts.map(|counts| counts.records).or(section.detail.records);
    let of_log = sections.first().map(|section| &section.claims);
    let key = match of_log.and_then(|claims| claims.get(Claim::Logged).key) {
        Some(KeySource::Unconfirmed) => "The log has changed its key, and that change is unconfirmed.",
        Some(KeySource::Retired) => "Signed by a key that the log has since retired.",
        Some(KeySource::FormerOrigin) => "The log has since taken a new origin. A restore may have lost these records.",
        Some(KeySource::Given | KeySource::Successor) => "Key given.",
        Some(KeySource::Server | KeySource::File) | None => "No key was given, so whose log this is was not checked.",
    };
    let backing = vouching(sections);
    let count = sections.iter().filter_map(records).reduce(|sum, more| sum + more);
    let checked = match count.unwrap_or_default() {
        0 => format!("Checked in this browser. {key}"),
        count => format!("{} checked in this browser. {key}", counted(count as usize, "record")),
    };
    let verdict = Section::verdict(sections);
    let (lead, rest) = match Section::fault(sections) {
        Some(fault) => ("This does not check out.", format!("{fault}.")),
        None if verdict == Verdict::Verified => {
            ("The records check out.", format!("{checked} {}{backing}", newer(sections)))
        }
        None if !sections.iter().all(Section::is_finished) => {
            ("Not checked to the end.", "The reason is below.".into())
        }
        None if count == Some(0) => ("There are no records to check.", "None was shown to this reader.".into()),
        None if sections.iter().any(|section| section.claims.holds(Claim::Intact)) => (
            "Each record checks out.",
            format!("{checked}{backing} Which records make up a list is the server's word."),
        ),
        None => (
            "The log's tree checks out.",
            "No records were read: that takes the token of a role in a domain, or an export that names a role.".into(),
        ),
    };
    verdict_line(verdict, lead, rest)
}

/// Up to when nothing newer was left out of any domain that was read.
fn newer(sections: &[Section]) -> String {
    let read = sections.iter().filter(|section| section.detail.domain.is_some());
    let words = Words::new("en");
    match read.map(|section| section.claims.as_of()).min().flatten() {
        Some(as_of) => words.say("nothing-newer", &[("a", &words.time(as_of))]),
        None => words.text("newer-unchecked"),
    }
}

/// The restores and the witnesses, by a section that a quorum has not wholly seen if there is one.
fn vouching(sections: &[Section]) -> String {
    let unwitnessed = sections.iter().find(|section| !section.claims.holds(Claim::Witnessed));
    let Some(Section { claims, .. }) = unwitnessed.or(sections.first()) else { return String::new() };
    let words = Words::new("en");
    match &claims.get(Claim::Witnessed).vouched {
        Some(vouched) if vouched.size > 0 && !claims.holds(Claim::Witnessed) => {
            let whose = if vouched.policy_given { "Your" } else { "The operator's" };
            let restores = backing::restores(words, claims);
            format!("{restores} {whose} witnesses have seen the first {} entries, and not yet the rest.", vouched.size)
        }
        _ => backing::all_of(words, claims),
    }
}

fn found(sections: &[Section]) -> AnyView {
    let cards = sections.iter().map(|one| {
        let unread = one.detail.domains_not_read.iter().flatten();
        let unread = unread.map(|name| format!("The records of the domain {name} were not read."));
        let skipped = one.detail.skipped.iter().flatten();
        let skipped = skipped.map(|it| format!("Entry {} was not decided again. {}", it.entry, it.reason));
        let notes = unread.chain(skipped).map(|note| view! { <p>{note}</p> }).collect_view();
        section(one.title.clone(), view! { {findings(one.findings(sections.len() == 1))}{notes} }.into_any())
    });
    let now = Time::new((js_sys::Date::now() / 1000.0) as i64, 0).unwrap_or_default();
    let text = serde_json::to_string_pretty(&Section::report(sections, now)).unwrap_or_default();
    let save = button("Save the report", move || _ = browser::save("lineage-audit.json", text.as_bytes()));
    view! { {cards.collect_view()}{sections.first().map(|first| scope(first, now))}<p class="toolbar">{save}</p> }
        .into_any()
}

/// Which log the verdict is of, and when it was reached.
fn scope(first: &Section, now: Time) -> AnyView {
    let detail = &first.detail;
    let code = |text: String| view! { <code>{text}</code> }.into_any();
    let rows = [
        ("Checked on", Some(words::words().time(now).into_any())),
        ("Origin", detail.origin.clone().map(code)),
        ("Key", detail.key.clone().map(code)),
        ("Checkpoint", detail.checkpoint.clone().map(code)),
        ("File", detail.file.map(|hash| code(hash.to_string()))),
    ];
    let rows = rows.into_iter().filter_map(|(label, value)| Some((label.into(), value?)));
    view! { <div class="scope">{section("What this is a check of", facts(rows.collect()))}</div> }.into_any()
}

impl AuditRun {
    fn remember(&self, sections: &[Section]) {
        let Some(log) = sections.first().map(|section| &section.detail) else { return };
        let key = log.key.as_ref().and_then(|key| key.parse().ok());
        let checkpoint = log.checkpoint.clone();
        let key_given = sections.iter().all(|section| section.claims.has_given_key());
        trust::remember(&self.access.server, &Trust { key, checkpoint, key_given, ..Trust::default() });
    }

    /// What an evidence file or an export says, once it has checked out.
    fn records(&self, sections: &[Section]) -> Option<AnyView> {
        let is_sound = sections.iter().all(Section::is_finished) && Section::fault(sections).is_none();
        let detail = &sections.first().filter(|_| is_sound)?.detail;
        let is_one_page =
            matches!(detail.scope, Some(Scope::Row | Scope::Decision)) && detail.records <= Some(MAX_DRAWN);
        if !is_one_page {
            let key = detail.key.as_ref()?.parse().ok();
            let checked = Trust { key, checkpoint: detail.checkpoint.clone(), ..self.trust.clone() };
            return Some(decisions(self.clone(), checked, sections));
        }
        let file = self.file.get_value()?;
        let inspection = Inspection { trust: self.trust.clone(), ..Default::default() };
        let page = load(async move { inspection.evidence_page(&file_bytes(&file).await?) });
        let (is_decision, language) = (detail.scope == Some(Scope::Decision), self.language.clone());
        Some(reactive(move || {
            let Some(Ok(page)) = page.get() else { return ().into_any() };
            let [title, body] = drawn(&unlinked(&page, &language), &page, is_decision, &|_| Default::default());
            view! { {title}{body} }.into_any()
        }))
    }
}

//! Reads an object by the part that it plays. That comes from the field that names it, never from its own label.

use lineage_proof::log::{Digest, Entry, World};
use lineage_proof::value::Map;
use serde::Deserialize;
use serde_json::Value as Json;

use super::Answer;
use super::call::{CallEffect, Invocation};
use super::payload::excerpt;
use super::references::{as_ref, fields};

#[derive(Clone, Debug)]
pub(super) enum ObjectRole {
    /// The entry's `transitionRef`.
    Record,
    Input,
    Plan,
    Effect,
    Request(Box<CallEffect>),
    Result,
    Output,
    Source,
    Evidence,
    /// Named by the field at this path. If `loose`, the field is free text, and may name something outside the log.
    Mention {
        path: String,
        loose: bool,
    },
}

impl ObjectRole {
    pub fn name(&self) -> &str {
        match self {
            Self::Record => "record",
            Self::Input => "input",
            Self::Plan => "plan",
            Self::Effect => "effect",
            Self::Request(_) => "request",
            Self::Result => "result",
            Self::Output => "output",
            Self::Source => "source",
            Self::Evidence => "evidence",
            Self::Mention { .. } => "reference",
        }
    }

    /// Why an honest log may lack it.
    pub fn excuse(&self) -> Option<&'static str> {
        match self {
            Self::Request(effect) if !effect.allowed => Some("A denied effect's request is hashed but never stored."),
            Self::Source => Some("The code that ran is named, but is not stored in this log."),
            Self::Mention { loose: true, .. } => Some("It names something that is not stored in this log."),
            _ => None,
        }
    }
}

/// What an object says, and where it leads.
pub(super) struct Interpretation {
    pub detail: String,
    /// False if it lacks the shape that its role needs, which ends its branch.
    pub understood: bool,
    pub next: Vec<(ObjectRole, Digest)>,
}

fn said(detail: impl Into<String>, next: Vec<(ObjectRole, Digest)>) -> Result<Interpretation, String> {
    Ok(Interpretation { detail: detail.into(), understood: true, next })
}

fn unreadable(reason: &str) -> Result<Interpretation, String> {
    let detail = format!("Its bytes match their hash, but it {reason}, so this branch ends here.");
    Ok(Interpretation { detail, understood: false, next: Vec::new() })
}

fn mentioned(json: &Json, loose: bool) -> Vec<(ObjectRole, Digest)> {
    fields(json).into_iter().map(|(path, hash)| (ObjectRole::Mention { path, loose }, hash)).collect()
}

/// What one entry's objects have said so far.
pub(super) struct Story<'a> {
    entry: &'a Entry,
    world: Option<&'a World>,
    pub call: Option<Invocation>,
    plan: Option<Json>,
    statuses: Map<Digest, &'static str>,
    pub output: Option<Json>,
    pub answer: Option<Answer>,
}

impl<'a> Story<'a> {
    pub fn new(entry: &'a Entry, world: Option<&'a World>) -> Self {
        Self { entry, world, call: None, plan: None, statuses: Map::default(), output: None, answer: None }
    }

    fn tell(&mut self, line: String) {
        self.answer.iter_mut().for_each(|answer| answer.lines.push(line.clone()));
    }

    /// An error is a mismatch between this object and another.
    pub fn read(&mut self, role: &ObjectRole, hash: Digest, bytes: &[u8]) -> Result<Interpretation, String> {
        let (json, text) = (serde_json::from_slice::<Json>(bytes).ok(), excerpt(&String::from_utf8_lossy(bytes)));
        match (role, json) {
            (ObjectRole::Input, _) => said(format!("The caller sent {text}"), Vec::new()),
            (ObjectRole::Result, _) => said(format!("The handler returned {text}"), Vec::new()),
            (ObjectRole::Source, _) => {
                said(format!("The code that the entry says ran, {} bytes.", bytes.len()), Vec::new())
            }
            (ObjectRole::Request(effect), _) => said(effect.check_request(bytes, self.plan.as_ref())?, Vec::new()),
            (ObjectRole::Plan | ObjectRole::Effect | ObjectRole::Output, None) => unreadable("is not JSON"),
            (_, None) => said(format!("It is not JSON, so it leads no further: {text}"), Vec::new()),
            (ObjectRole::Plan, Some(plan)) => self.plan(plan),
            (ObjectRole::Effect, Some(json)) => match CallEffect::deserialize(&json) {
                Ok(effect) => self.effect(hash, effect),
                Err(_) => unreadable("is not an effect's record"),
            },
            (ObjectRole::Output, Some(output)) => self.output(hash, output),
            (ObjectRole::Record, Some(json)) => self.record(&json, &text),
            (ObjectRole::Evidence, Some(json)) if json["excerpt"].is_string() => {
                let part = |name: &str| json[name].as_str().map(|text| format!("{text:.2000}")).unwrap_or_default();
                let check = Some(part("check")).filter(|check| !check.is_empty());
                let check = check.map(|check| format!("\nTo check it: {check}")).unwrap_or_default();
                let from = as_ref(&json["ref"]).map_or(part("ref"), |hash| format!("the object {}", hash.short()));
                said(format!("{}\nFrom {from} ({}){check}", part("excerpt"), part("kind")), mentioned(&json, true))
            }
            (ObjectRole::Evidence | ObjectRole::Mention { .. }, Some(json)) => {
                match (CallEffect::deserialize(&json), role) {
                    (Ok(effect), _) => Self::effect_alone(effect),
                    (_, ObjectRole::Mention { path, loose }) => {
                        said(format!("{path}: {text}"), mentioned(&json, *loose))
                    }
                    _ => said(text, mentioned(&json, true)),
                }
            }
        }
    }

    fn record(&mut self, json: &Json, text: &str) -> Result<Interpretation, String> {
        if let Ok(call) = Invocation::deserialize(json) {
            return self.invocation(call);
        }
        if let Ok(effect) = CallEffect::deserialize(json) {
            self.answer = Some(Answer { headline: effect.sentence(), lines: Vec::new() });
            return Self::effect_alone(effect);
        }
        let (Some(question), Some(answer)) = (json["question"].as_str(), json["answer"].as_str()) else {
            return said(text, mentioned(json, false));
        };
        self.answer = Some(Answer { headline: question.into(), lines: vec![answer.into()] });
        let sources = json["sources"].as_array().map_or(&[][..], Vec::as_slice);
        let next: Vec<_> = sources.iter().filter_map(as_ref).map(|hash| (ObjectRole::Evidence, hash)).collect();
        let date = json["diagnosed_at"].as_str().map(|date| format!(" on {date:.40}")).unwrap_or_default();
        let detail = format!("An incident, diagnosed{date}. Pieces of evidence: {}.", next.len());
        match sources.len() - next.len() {
            0 => said(detail, next),
            odd => {
                let detail = format!("{detail} Sources that are not refs, and cannot be followed: {odd}.");
                Ok(Interpretation { detail, understood: false, next })
            }
        }
    }

    fn invocation(&mut self, call: Invocation) -> Result<Interpretation, String> {
        let mut next = vec![(ObjectRole::Input, call.input)];
        next.extend(call.plan.map(|plan| (ObjectRole::Plan, plan)));
        next.extend(call.effects.iter().map(|effect| (ObjectRole::Effect, *effect)));
        next.push((ObjectRole::Output, call.output));
        let headline = format!("An agent called {} in the episode {}.", call.skill_id, call.episode_id);
        let pure = call.plan.is_none().then(|| "It was a pure call: it asked for no effect, and cost nothing.".into());
        self.answer = Some(Answer { headline, lines: pure.into_iter().collect() });
        let call = self.call.insert(call);
        call.check_entry(self.entry)?;
        said(format!("The call {}. It names the same source and interpreter as its entry.", call.invocation_id), next)
    }

    fn plan(&mut self, plan: Json) -> Result<Interpretation, String> {
        let Some(effects) = plan["effects"].as_array() else { return unreadable("is not a plan") };
        let names: Vec<_> = effects.iter().filter_map(|effect| effect["effect"].as_str()).collect();
        let detail = match plan["result"]["refused"].as_str() {
            _ if !names.is_empty() => format!("It planned {}.", excerpt(&names.join(", "))),
            Some(reason) => format!("The plan refused the call, and asked for no effect: {}", excerpt(reason)),
            None => "The plan asked for no effect.".into(),
        };
        if names.is_empty() {
            self.tell(detail.clone());
        }
        self.plan = Some(plan);
        said(detail, Vec::new())
    }

    fn effect(&mut self, hash: Digest, effect: CallEffect) -> Result<Interpretation, String> {
        self.statuses.insert(hash, effect.status());
        self.plan.iter().try_for_each(|plan| effect.check_plan(plan))?;
        self.tell(effect.sentence());
        Self::effect_alone(effect)
    }

    fn effect_alone(effect: CallEffect) -> Result<Interpretation, String> {
        effect.check()?;
        let (detail, result) = (effect.sentence(), as_ref(&effect.result_ref).map(|hash| (ObjectRole::Result, hash)));
        let request = effect.request_ref;
        said(detail, [(ObjectRole::Request(effect.into()), request)].into_iter().chain(result).collect())
    }

    fn output(&mut self, hash: Digest, output: Json) -> Result<Interpretation, String> {
        let output = self.output.insert(output);
        self.call.iter().try_for_each(|call| call.check_output(output, |hash| self.statuses.get(hash).copied()))?;
        // Only convention A makes the output the world's state.
        let derived = |world: &&World| World::derived(world.revision, world.state_root, world.log_head) == **world;
        if self.world.filter(derived).is_some_and(|world| world.state_root != hash) {
            return Err("It is not the state that the entry's world names.".into());
        }
        let mut own = output.clone();
        let is_stamped = own.as_object_mut().and_then(|fields| fields.shift_remove("world")).is_some();
        let text = match own.as_object() {
            Some(fields) if is_stamped && fields.is_empty() => "only the references to its plan and effects.".into(),
            _ => excerpt(&own.to_string()),
        };
        said(format!("The caller received {text}"), Vec::new())
    }
}

//! What staff can do on a decision's own page. The server decides who may act: this only spares them a refused form.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_api::{AppealBody, Appellant, Id, PagePath, ReviewBody, ReviewSummary, to_json};
use lineage_audit::{Page, escape};
use lineage_explain::document::{Item, ReviewView, Shown};
use lineage_proof::log::Kind;
use lineage_proof::record::Status;
use lineage_proof::value::Name;
use lineage_rules::domain::Role;
use lineage_rules::review::{Case, Outcome, Refusal};

use super::super::context::{App, load, reactive};
use super::asking::{Prepare, Request, Work, choice, line, text_area, tool};
use super::conversation::Composer;
use super::{assign, correct, reverse, waiving};
use crate::components::{Setting, Tone, link, notice};
use crate::platform::base;

/// It stands beneath the case.
pub fn settling(app: App, page: &Page, item: &Item) -> Option<AnyView> {
    let shown = &page.shown;
    let domain = shown.versions.newest();
    let role = domain.role(&shown.reader.role).filter(|_| !page.confined && item.kind.is_decision())?;
    let case = Case::new(shown.items.last()?, shown.related.iter().map(|record| &**record));
    let work = Work::new(app, app.setting(page), item);
    let mut parts = Vec::new();
    match &item.review {
        Some(review) if role.reviews && case.is_open() => {
            parts.extend(open_case(app, &work, shown, item, review, &case))
        }
        _ if case.is_impartial(&shown.reader.user).and(case.may_overturn(role)).is_ok() => {
            parts.push(tool("overturn", "Overturn this refusal", overturning(&work, shown)));
            parts.extend(correct::correcting(&work, shown, &case));
        }
        _ => {}
    }
    parts.extend(lodging(&work, shown, item, role, &case));
    parts.extend(reverse::reversing(&work, shown, item).filter(|_| role.reverses));
    if role.reviews && item.review.is_some() {
        let role = app.address().get("as").map(|role| format!("&as={}", escape(&role))).unwrap_or_default();
        let queue = format!("{}?domain={}{role}", base::href(PagePath::Reviews), domain.name);
        parts.push(view! { <p class="step">{link(Some(queue), work.words().text("back"))}</p> }.into_any());
    }
    (!parts.is_empty()).then(|| parts.into_any())
}

fn open_case(app: App, work: &Work, shown: &Shown, item: &Item, review: &ReviewView, case: &Case) -> Vec<AnyView> {
    let (words, user) = (work.words(), &shown.reader.user);
    let barred = |why: String| view! { <p class="step muted">{why}</p> }.into_any();
    let may_settle = case.may_settle(shown.versions.newest(), user);
    let mut parts = vec![assign::standing(work, user, review, may_settle.is_ok())];
    parts.push(match &may_settle {
        Ok(()) => verdict(work, shown, item, review),
        Err(Refusal::OwnProposal) => return vec![barred(words.text("own-proposal"))],
        Err(Refusal::OwnCorrection) => barred("You corrected this, so a second reviewer must settle it.".into()),
        Err(_) => barred("You lodged this appeal, so another reviewer must settle it.".into()),
    });
    let hint = "Whoever appealed or was referred reads it on their page. The case stays open.";
    let message = Composer::new(&work.access, words, shown, item, work.show.clone());
    parts.push(tool("message", "Write to the customer", message.form("Your message".into(), hint.into())));
    parts.extend(correct::correcting(work, shown, case).filter(|_| case.is_impartial(user).is_ok()));
    parts.push(tool("assign", "Hand the case to a colleague", assign::handing(app, work, shown)));
    parts
}

fn review_body(work: &Work, outcome: Outcome, reason: String, correction: Option<&Name>) -> ReviewBody {
    let correction = correction.filter(|_| outcome == Outcome::Confirm).cloned().map(Id);
    ReviewBody { effect_id: work.id(), outcome, reason, overturn: false, correction, dry_run: false }
}

fn verdict(work: &Work, shown: &Shown, item: &Item, review: &ReviewView) -> AnyView {
    let (words, reason) = (work.words(), work.draft(shown, "review"));
    let confirming = match (&review.correction, item.kind, item.status) {
        (Some(_), ..) => "This closes the case, and the rules decide the request again with the corrected values.",
        (None, Kind::Decision, status) if status != Status::Confirmed => {
            "This closes the case, and the rules decide the request again. If it passes, it takes effect at once."
        }
        _ => "This closes the case with a finding for the request. Nothing else changes.",
    };
    let rejecting = "This closes the case with a finding against the request. The decision stays as it is.";
    let choices = [(Outcome::Confirm, confirming, "Yes, confirm it"), (Outcome::Reject, rejecting, "Yes, reject it")];
    let choices = choices.map(|(outcome, question, yes)| {
        let (work, reason, correction) = (work.clone(), reason.clone(), review.correction.clone());
        let prepare: Prepare = Arc::new(move || {
            let body = to_json(&review_body(&work, outcome, work.required(&reason)?, correction.as_ref()));
            Ok(Request { route: "review", body, preview: None, question: question.into(), yes })
        });
        (words.text(outcome.name()), prepare)
    });
    let field = text_area(words.text("reason"), words.text("reason-hint"), &reason);
    // What a correction waives is its own to say, and the forecast names it.
    let waived = review.correction.is_none().then(|| waiving(words, item, review));
    view! { {waived}{forecast(work, review)}{work.form(field, choices.into(), vec![reason])} }.into_any()
}

/// A review is settled even if its decision fails, so the reviewer is told beforehand. It is the server's word.
fn forecast(work: &Work, review: &ReviewView) -> AnyView {
    let body = review_body(work, Outcome::Confirm, "A dry run".into(), review.correction.as_ref());
    let (asker, setting) = (work.clone(), work.setting.clone());
    let answer = load(async move { Ok(asker.post("review", to_json(&ReviewBody { dry_run: true, ..body })).await?.1) });
    reactive(move || {
        let told = answer.get().map(|answer| foretold(&setting, &answer.map_err(|error| error.to_string())?));
        let unknown = |why: String| notice(Tone::Calm, setting.words().say("no-forecast", &[("why", &why)]).into_any());
        view! { <div class="step forecast">{told.map(|told| told.unwrap_or_else(unknown))}</div> }.into_any()
    })
}

/// What the rules would make of a request that is decided again.
pub(super) fn foretold(setting: &Setting, answer: &[u8]) -> Result<AnyView, String> {
    let answer: ReviewSummary = serde_json::from_slice(answer).map_err(|error| error.to_string())?;
    let words = setting.words();
    let (tone, said) = match answer.status() {
        None => return Ok(().into_any()),
        Some(Status::Confirmed) => (Tone::Good, words.text("would-pass")),
        Some(_) => (Tone::Warn, words.say("would-fail", &[("why", &answer.reasons().join(" "))])),
    };
    let waived =
        answer.waived().into_iter().map(|reason| view! { <p>{format!("Waived: {reason}")}</p> }).collect_view();
    Ok(notice(tone, view! { <p>{said}</p>{waived} }.into_any()))
}

fn overturning(work: &Work, shown: &Shown) -> AnyView {
    let (words, reason) = (work.words(), work.draft(shown, "overturn"));
    let field = text_area("Why you overturn it".into(), words.text("reason-hint"), &reason);
    let (own, typed) = (work.clone(), reason.clone());
    let prepare: Prepare = Arc::new(move || {
        let body = ReviewBody { overturn: true, ..review_body(&own, Outcome::Confirm, own.required(&typed)?, None) };
        Ok(Request {
            route: "review",
            body: to_json(&body),
            preview: Some((to_json(&ReviewBody { dry_run: true, ..body }), foretold)),
            question: "Nobody appealed. This logs a review in your name that finds for the request.".into(),
            yes: "Yes, overturn it",
        })
    });
    work.form(field, vec![("See what overturning would do".into(), prepare)], vec![reason])
}

/// An appeal in the name of someone who rang or wrote.
fn lodging(work: &Work, shown: &Shown, item: &Item, role: &Role, case: &Case) -> Option<AnyView> {
    let is_adverse = item.kind == Kind::Recorded || item.now.status != Status::Confirmed;
    if !is_adverse || case.admits_appeal().is_err() || case.appeals().next().is_some() {
        return None;
    }
    let served = |other: &&Role| role.acts_for.contains(&other.name) || (role.reviews && !other.is_staff());
    let roles: Vec<_> = shown.versions.newest().roles.iter().filter(served).map(|role| role.name.to_string()).collect();
    let proposer =
        item.proposer.as_ref().and_then(|proposer| Some((&proposer.id, proposer.role.as_text()?.to_string())));
    let (first_user, first_role) = match proposer.filter(|(_, role)| roles.contains(role)) {
        Some((user, role)) => (user.as_text().map(Name::to_string).unwrap_or_default(), role),
        None => (String::new(), roles.first()?.clone()),
    };
    let drafts = ["lodge-user", "lodge-role", "lodge"].map(|field| work.draft(shown, field));
    let options = roles.into_iter().map(|role| (role.clone(), role)).collect();
    let fields = view! {
        <div class="inputs">
            {line("Their user id".into(), "text", &first_user, &drafts[0])}
            {choice("Their role".into(), options, &first_role, &drafts[1])}
        </div>
        {text_area("What they told you".into(), "They read it on their page, as their own appeal.".into(), &drafts[2])}
    };
    let (own, [user, role, statement]) = (work.clone(), drafts.clone());
    let prepare: Prepare = Arc::new(move || {
        let user = Name::new(user.text().as_ref().unwrap_or(&first_user).trim());
        if user.is_empty() {
            return Err("Give their user id.".into());
        }
        let question = format!("This opens a case in the name of {user}. You will not be able to settle it yourself.");
        let lodged_for = Some(Appellant { user: Id(user), role: role.text().unwrap_or(first_role.clone()).into() });
        let body = to_json(&AppealBody { effect_id: own.id(), statement: own.required(&statement)?, lodged_for });
        Ok(Request { route: "appeal", body, preview: None, question, yes: "Yes, lodge it" })
    });
    let form = work.form(fields.into_any(), vec![("Lodge the appeal".into(), prepare)], drafts.into());
    Some(tool("lodge", "Lodge an appeal for the customer", form))
}

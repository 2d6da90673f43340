//! Records an upload of OPA's decision log. OPA sends a refused upload again for ever, and nothing after it, so no event
//! and no size is a cause to refuse one.

mod bounds;
mod event;
mod masks;
mod translate;

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use bounds::Bounded;
pub use bounds::Bounds;
use event::Event;
use flate2::bufread::MultiGzDecoder;
use lineage_ledger::error::{Class, Error, Result, bad_request};
use lineage_ledger::{Appended, Batch, Ledger};
use lineage_rules::access::Reader;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use translate::{Translated, Translator, Warning};

use super::requests::record;
use super::scan::Scanner;
use super::{RecordBody, about, read_value};

/// The most events, and about the most bytes, in one commit.
const SLICE: usize = 250;
const SLICE_BYTES: usize = 2 << 20;
/// How many of the items that are set aside are named.
const MAX_NAMED: usize = 100;

/// Expressions over one event, such as `input.customer`.
#[derive(Debug, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct OpaSettings {
    /// The entity that `subject` names a row of. Default: `Subject`.
    entity: Option<String>,
    /// Gives the row's id. Default: the policy is the subject.
    subject: Option<String>,
    /// Gives the user who owns the row.
    owner: Option<String>,
    /// Gives true for an allowed request and false for a refused one. Default: `result`, or its `allow` or `allowed`.
    outcome: Option<String>,
    /// Gives a text, or a list of texts or of `{name, text}`. Default: `result.reasons`.
    reasons: Option<String>,
    /// Roles, with commas between them, that may see the event's input and result.
    shown_to: Option<String>,
    /// Whether OPA's masks put pseudonyms in place of the subject and the owner. Default: a masked one is not used.
    pseudonyms: Option<bool>,
}

/// One event of OPA's decision log, as OPA writes it. Its keys are those of OPA's own manual.
#[derive(utoipa::ToSchema)]
pub struct OpaEvent(pub lineage_proof::schema::Fields);

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    taken: usize,
    /// Stored by an earlier upload.
    skipped: usize,
    /// Why each of the others is no decision event, or was not read. After 100, the rest are counted.
    set_aside: Vec<String>,
    /// What was masked, missing or shortened, and in how many events. The server's log has the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

/// An event that waits for its commit.
struct Pending {
    translated: Translated,
    parsed: Result<RecordBody>,
}

#[derive(Default)]
struct Progress {
    upload: Upload,
    set_aside: usize,
    warnings: BTreeMap<Warning, usize>,
}

/// Holds one slice of events at a time. If it fails, OPA sends all again, and those that are stored are skipped.
pub fn upload(
    ledger: &Ledger,
    recorder: Reader,
    domain: String,
    settings: OpaSettings,
    bounds: Bounds,
    body: impl Read,
) -> Result<Upload> {
    ledger.read(|snapshot| about::require_open(&snapshot.book(&domain)?))?;
    let mut translator = Translator::new(settings)?;
    let wanted = translator.wanted();
    let wanted: Vec<_> = wanted.iter().map(Vec::as_slice).collect();
    // Gzip that unpacks to nothing is bounded too.
    let mut body = BufReader::new(Bounded { input: body, left: bounds });
    let is_packed = body.fill_buf().map_err(bad_request)?.starts_with(b"\x1f");
    let unreadable = |error: io::Error| {
        let format =
            if is_packed { "is not whole gzip, or no JSON array of events" } else { "must be a JSON array of events" };
        bad_request(format!("the upload {format}: {error}"))
    };
    let mut scanner = Scanner::new(BufReader::new(Bounded { input: unpacked(body, is_packed), left: bounds }));
    let (mut progress, mut slice, mut bytes, mut number) = (Progress::default(), Vec::new(), 0, 0u64);
    let ending = loop {
        let event = match next_item(&mut scanner, &wanted, number == 0) {
            Ok(Item::Event(event)) => Ok(event),
            Ok(Item::Other) => Err("it is no object".to_owned()),
            Ok(Item::End) => break Ok(()),
            Err(error) => break Err(error),
        };
        number += 1;
        bytes += event.as_ref().map_or(0, |event| event.bytes);
        match event.and_then(|event| translator.translate(event)) {
            Ok(translated) => slice.push(Pending { parsed: read_value(&translated.body), translated }),
            Err(cause) => progress.set_aside(number, &cause),
        }
        if slice.len() == SLICE || bytes >= SLICE_BYTES {
            progress = progress.commit(ledger, &recorder, &domain, std::mem::take(&mut slice))?;
            bytes = 0;
        }
    };
    let passed_bound = match ending {
        Ok(()) => None,
        Err(error) if matches!(error.kind(), ErrorKind::FileTooLarge | ErrorKind::TimedOut) => Some(error.kind()),
        Err(error) => return Err(unreadable(error)),
    };
    let mut upload = progress.commit(ledger, &recorder, &domain, slice)?.report(&domain);
    match passed_bound {
        None => {}
        // The next try passes over what is stored, and so gets further.
        Some(ErrorKind::TimedOut) => {
            let cause = format!("the upload took too long, and was read as far as event {number}; send it again");
            return Err(Class::RequestTimeout.because(cause));
        }
        // No later try would fit either, and OPA would send nothing else.
        Some(_) => {
            let loss = format!("all after event {number}: the upload unpacks to over {} MiB", bounds.bytes >> 20);
            tracing::error!(domain = domain.as_str(), "events from OPA are lost, {loss}; raise --opa-upload-mib");
            upload.set_aside.push(loss);
        }
    }
    Ok(upload)
}

enum Item {
    Event(Event),
    Other,
    End,
}

fn next_item<R: BufRead>(scanner: &mut Scanner<R>, wanted: &[event::Path], is_first: bool) -> io::Result<Item> {
    if is_first {
        scanner.expect(b'[')?;
    }
    if !scanner.has_item(b']')? {
        return scanner.expect_end().map(|()| Item::End);
    }
    Ok(Event::read(scanner, wanted)?.map_or(Item::Other, Item::Event))
}

fn unpacked<'a>(body: impl BufRead + 'a, is_packed: bool) -> Box<dyn Read + 'a> {
    if is_packed { Box::new(MultiGzDecoder::new(body)) } else { Box::new(body) }
}

impl Progress {
    fn set_aside(&mut self, number: u64, cause: &str) {
        self.set_aside += 1;
        if self.set_aside <= MAX_NAMED {
            self.upload.set_aside.push(format!("event {number}: {cause}"));
        }
    }

    /// Others write between the slices.
    fn commit(mut self, ledger: &Ledger, recorder: &Reader, domain: &str, slice: Vec<Pending>) -> Result<Self> {
        if slice.is_empty() {
            return Ok(self);
        }
        let (recorder, domain) = (recorder.clone(), domain.to_owned());
        ledger.write(move |batch| {
            for Pending { mut translated, parsed } in slice {
                let outcome = match parsed.and_then(|body| record(batch, &recorder, &domain, body)) {
                    Err(error) if may_be_the_event(&error) => refile(batch, &recorder, &domain, &mut translated),
                    outcome => outcome,
                };
                let warnings = match outcome {
                    Ok(appended) if !appended.repeated => {
                        self.upload.taken += 1;
                        translated.warnings
                    }
                    Ok(_) => {
                        self.upload.skipped += 1;
                        Vec::new()
                    }
                    Err(Error { class: Class::KeyReused, .. }) => {
                        self.upload.skipped += 1;
                        vec![Warning::Differs]
                    }
                    Err(error) => return Err(error),
                };
                for warning in warnings {
                    *self.warnings.entry(warning).or_default() += 1;
                }
            }
            Ok(self)
        })
    }

    fn report(self, domain: &str) -> Upload {
        let mut upload = self.upload;
        if let Some(first) = upload.set_aside.first() {
            tracing::warn!(domain, count = self.set_aside, first, "an upload from OPA held items that are no events");
        }
        if self.set_aside > MAX_NAMED {
            upload.set_aside.push(format!("and {} more", self.set_aside - MAX_NAMED));
        }
        for (warning, events) in self.warnings {
            tracing::warn!(domain, events, "in an upload from OPA, {}", warning.advice());
            upload.warnings.push(format!(
                "{events} {}: {}",
                if events == 1 { "event" } else { "events" },
                warning.advice()
            ));
        }
        upload
    }
}

fn may_be_the_event(error: &Error) -> bool {
    matches!(error.class, Class::BadRequest | Class::PayloadTooLarge | Class::TooMuchWork)
}

/// Stores an event that was refused as it stood, giving up as little as it can. The last try is one that any open domain
/// takes, so its failure is the log's and not the event's.
fn refile(batch: &mut Batch, recorder: &Reader, domain: &str, event: &mut Translated) -> Result<Appended> {
    let Translated { body, warnings } = event;
    let policy = about::name(body["intent"].as_str(), "query");
    // A declared intent takes only its own parameters.
    if batch.book(domain)?.domain().intent(&policy).is_some() {
        body["intent"] = about::name(Some(&format!("opa/{policy}")), "").into();
        warnings.push(Warning::Refiled);
    }
    let params = body["params"].to_string();
    if params.len() > lineage_proof::value::MAX_TEXT || read_value::<RecordBody>(body).is_err() {
        body["params"] = event::excerpt(params.as_bytes(), params.len());
        warnings.push(Warning::Shortened);
    }
    let mut store = |body: &Json| read_value(body).and_then(|body| record(batch, recorder, domain, body));
    let outcome = match store(body) {
        Err(error) if may_be_the_event(&error) => {
            body["subject"] = json!({"entity": "Policy", "id": policy});
            let reasons = body["reasons"].as_array().into_iter().flatten().cloned();
            body["reasons"] = reasons.chain(Warning::Refiled.reason()).collect();
            warnings.push(Warning::Refiled);
            store(body)
        }
        outcome => outcome,
    };
    warnings.sort();
    warnings.dedup();
    outcome
}

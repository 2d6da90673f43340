//! A witness for other people's logs. It cosigns a checkpoint only if that extends the last one that it cosigned.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use lineage_ledger::error::{Error, internal};
use lineage_ledger::{SideLog, now};
use lineage_proof::log::{Checkpoint, Note, NoteError, VerifierKey, merkle};

use super::request::AddCheckpoint;
use super::state::{Conflict, LogFolder, WitnessFolder};

const MAX_REQUEST: usize = 128 << 10;
const BODY_TIME: Duration = Duration::from_secs(10);

struct Witness {
    folder: WitnessFolder,
    logs: Vec<VerifierKey>,
}

/// Each answer but a cosignature, in the order in which the protocol checks them.
enum Refusal {
    UnknownLog,
    Unsigned(String),
    Malformed(String),
    /// With the size that it has cosigned.
    OtherSize(u64),
    Inconsistent(&'static str),
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, reason) = match self {
            Self::UnknownLog => (StatusCode::NOT_FOUND, "this witness has no checkpoint or key of that log".into()),
            Self::Unsigned(reason) => (StatusCode::FORBIDDEN, reason),
            Self::Malformed(reason) => (StatusCode::BAD_REQUEST, reason),
            Self::OtherSize(size) => {
                let kind = [(header::CONTENT_TYPE, "text/x.tlog.size")];
                return (StatusCode::CONFLICT, kind, format!("{size}\n")).into_response();
            }
            Self::Inconsistent(reason) => (StatusCode::UNPROCESSABLE_ENTITY, reason.into()),
            Self::Failed(error) => {
                tracing::error!(%error, "the witness's folder failed");
                (StatusCode::INTERNAL_SERVER_ERROR, "the witness's store failed".into())
            }
        };
        (status, format!("{reason}\n")).into_response()
    }
}

/// Each key of `logs` also stands for that log's index.
pub fn router(folder: WitnessFolder, logs: &[VerifierKey]) -> axum::Router {
    let logs = logs.iter().flat_map(|key| [key.clone(), key.for_log(SideLog::Index.name())]).collect();
    axum::Router::new()
        .route("/add-checkpoint", post(add_checkpoint))
        .route("/{origin_hash}/checkpoint", get(published))
        .route("/healthz", get("ok\n"))
        .with_state(Arc::new(Witness { folder, logs }))
}

async fn add_checkpoint(State(witness): State<Arc<Witness>>, body: Body) -> Result<String, Refusal> {
    let body = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, MAX_REQUEST)).await;
    let body = body.ok().and_then(Result::ok);
    let body = body.ok_or_else(|| Refusal::Malformed("the request is too long, or came too slowly".into()))?;
    let request = AddCheckpoint::parse(&body).map_err(Refusal::Malformed)?;
    tokio::task::spawn_blocking(move || witness.cosign(&request)).await.map_err(internal)?
}

async fn published(State(witness): State<Arc<Witness>>, Path(hash): Path<String>) -> Result<Response, Refusal> {
    let hash = hex::decode_to_array(hash).map_err(|_| Refusal::UnknownLog)?;
    let note = tokio::task::spawn_blocking(move || witness.folder.published(&hash)).await.map_err(internal)??;
    Ok(([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], note.ok_or(Refusal::UnknownLog)?).into_response())
}

fn keep_evidence(log: &LogFolder, conflict: Conflict, held: &Checkpoint, request: &AddCheckpoint) -> Result<(), Error> {
    let kept = log.keep(conflict, held, request)?.map(|folder| folder.display().to_string());
    let (origin, offered) = (&held.origin, request.checkpoint.text());
    match conflict {
        Conflict::Fork => tracing::error!(origin, offered, kept, "a fork: the log signed two trees of one size"),
        Conflict::Unproved => tracing::warn!(origin, offered, kept, "a signed checkpoint came with a proof that fails"),
    }
    Ok(())
}

impl Witness {
    /// The checkpoint with only the lines that were checked, so that a sender cannot have others published.
    fn signed_note(&self, checkpoint: &Checkpoint) -> Result<String, Refusal> {
        let keys: Vec<_> = self.logs.iter().filter(|key| key.name() == checkpoint.origin).collect();
        if keys.is_empty() {
            return Err(Refusal::UnknownLog);
        }
        let text = checkpoint.text();
        let mut lines = String::new();
        for line in checkpoint.note[text.len() + 1..].split_inclusive('\n') {
            for key in &keys {
                match Note::parse(&format!("{text}\n{line}")).and_then(|note| note.verify(key)) {
                    Ok(()) if !lines.contains(line) => lines += line,
                    Ok(()) | Err(NoteError::Unsigned(_)) => {}
                    Err(error) => return Err(Refusal::Unsigned(error.to_string())),
                }
            }
        }
        match lines.is_empty() {
            true => Err(Refusal::Unsigned("no key that this witness has for the log signed the checkpoint".into())),
            false => Ok(format!("{text}\n{lines}")),
        }
    }

    fn cosign(&self, request: &AddCheckpoint) -> Result<String, Refusal> {
        let AddCheckpoint { old, proof, checkpoint } = request;
        let note = self.signed_note(checkpoint)?;
        if *old > checkpoint.size {
            return Err(Refusal::Malformed("the old size is above the checkpoint's".into()));
        }
        let log = self.folder.lock_log(&checkpoint.origin)?;
        let held = log.held()?;
        // Whatever old size comes with it.
        let forked = held.as_ref().filter(|held| held.size == checkpoint.size && held.root != checkpoint.root);
        if let Some(held) = forked {
            keep_evidence(&log, Conflict::Fork, held, request)?;
        }
        let size = held.as_ref().map_or(0, |held| held.size);
        if *old != size {
            return Err(Refusal::OtherSize(size));
        }
        if forked.is_some() {
            return Err(Refusal::Inconsistent("this witness has cosigned another tree of that size"));
        }
        match held.filter(|held| held.size > 0) {
            None if !proof.is_empty() => return Err(Refusal::Inconsistent("no proof starts at size 0")),
            None if checkpoint.size == 0 && checkpoint.root != merkle::root(&[]) => {
                return Err(Refusal::Inconsistent("that is not the root of an empty tree"));
            }
            Some(held)
                if !merkle::verify_consistency((size, &held.root), (checkpoint.size, &checkpoint.root), proof) =>
            {
                if checkpoint.size > size {
                    keep_evidence(&log, Conflict::Unproved, &held, request)?;
                }
                return Err(Refusal::Inconsistent("the proof does not lead from the tree that this witness cosigned"));
            }
            _ => {}
        }
        let line = self.folder.key.cosign(checkpoint.text(), now().seconds().unsigned_abs());
        log.hold(&format!("{note}{line}"))?;
        Ok(line)
    }
}

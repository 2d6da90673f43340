//! Asks a policy's witnesses to cosign the log's checkpoints.
//!
//! Each witness has a thread, which holds no lock and no transaction while it waits for an answer. So a witness that
//! is slow, down or lying delays no write, and no other witness.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use lineage_audit::ML_DSA;
use lineage_ledger::error::{Error, Result, bad_request};
use lineage_ledger::{Ledger, PublicLog, Snapshot, now};
use lineage_proof::log::{Checkpoint, Policy, WitnessKey};

use super::request::{AddCheckpoint, decimal};
use crate::outbound;

const TICK: Duration = Duration::from_millis(200);
/// A log's checkpoints go out at most this often.
const ROUND: Duration = Duration::from_secs(1);
/// How long a witness may take, and how long a round waits for its quorum.
const PATIENCE: Duration = Duration::from_secs(10);
/// An unchanged checkpoint is cosigned again this often, to show that it is still the newest. A witness that fails is
/// asked again at least this often too.
const RENEWAL: Duration = Duration::from_secs(60);
/// Room for several ML-DSA-44 lines.
const MAX_REPLY: u64 = 64 << 10;
/// How many seconds a witness's clock may be ahead of this machine's.
const MAX_AHEAD: u64 = 3600;

/// The threads end when it is dropped.
pub struct Submitter {
    _shared: Arc<Shared>,
}

struct Shared {
    ledger: Ledger,
    policy: Policy,
    /// One for each public log.
    rounds: [Mutex<Option<Round>>; 2],
}

/// All witnesses are offered the same checkpoint, so that one note comes to hold a quorum even while the log grows.
struct Round {
    checkpoint: Checkpoint,
    began: Instant,
    checked: Instant,
}

/// One witness, as one log knows it.
struct Exchange {
    log: PublicLog,
    /// Where it says that it stands.
    old: u64,
    /// The note that it last cosigned, and when.
    cosigned: Option<(String, Instant)>,
    next_try: Instant,
    wait: Duration,
    /// Only a change of this is logged.
    trouble: Option<String>,
}

/// What a thread knows of its witness.
struct Asker {
    shared: Weak<Shared>,
    place: usize,
    key: WitnessKey,
    url: String,
    agent: ureq::Agent,
}

fn check(policy: &Policy, snapshot: &Snapshot) -> Result<()> {
    let key = snapshot.full_key()?;
    if !policy.accepts_log(&key) {
        return Err(bad_request(format!("its `log` lines do not name this log's key, {}", *key)));
    }
    if let Some(witness) = policy.witness_with_key_of(&key) {
        return Err(bad_request(format!("the witness {} has the log's own key", witness.key.name())));
    }
    for witness in &policy.witnesses {
        let name = witness.key.name();
        let is_address = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        if !witness.url.as_ref().is_some_and(is_address) {
            return Err(bad_request(format!("the witness {name} needs its address after its key, such as https://…")));
        }
    }
    Ok(())
}

impl Submitter {
    /// `text` is the policy's file.
    pub fn start(ledger: &Ledger, text: &str) -> Result<Self> {
        let policy: Policy = text.parse().map_err(bad_request)?;
        ledger.read(|snapshot| check(&policy, snapshot))?;
        ledger.adopt_policy(&policy, text)?;
        let shared = Arc::new(Shared { ledger: ledger.for_another_thread(), policy, rounds: Default::default() });
        for (place, witness) in shared.policy.witnesses.iter().enumerate() {
            let prefix = witness.url.as_deref().unwrap_or_default().trim_end_matches('/');
            let asker = Asker {
                shared: Arc::downgrade(&shared),
                place,
                key: witness.key.clone(),
                url: format!("{prefix}/add-checkpoint"),
                agent: outbound::config(prefix, PATIENCE).max_redirects(0).build().into(),
            };
            std::thread::spawn(move || asker.run());
        }
        Ok(Self { _shared: shared })
    }
}

impl Shared {
    /// The checkpoint to offer now. It moves on once it has its quorum, or has waited long enough.
    fn offer(&self, log: PublicLog) -> Result<Option<Checkpoint>> {
        let mut round = self.rounds[log as usize].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(round) = round.as_ref().filter(|round| round.checked.elapsed() < ROUND) {
            return Ok(Some(round.checkpoint.clone()));
        }
        let (newest, cosigned) = self
            .ledger
            .read(|snapshot| Ok((snapshot.checkpoint_for_witnesses(log)?, snapshot.cosigned_checkpoint(log)?)))?;
        let is_waiting = |round: &Round| {
            let has_quorum = cosigned.as_ref().is_some_and(|cosigned| cosigned.size >= round.checkpoint.size);
            self.policy.has_quorum() && !has_quorum && round.began.elapsed() < PATIENCE
        };
        let checked = Instant::now();
        *round = match round.take().filter(is_waiting) {
            Some(round) => Some(Round { checked, ..round }),
            None => newest.map(|checkpoint| Round { checkpoint, began: checked, checked }),
        };
        Ok(round.as_ref().map(|round| round.checkpoint.clone()))
    }
}

impl Asker {
    fn run(self) {
        let mut exchanges = PublicLog::ALL.map(|log| Exchange {
            log,
            old: 0,
            cosigned: None,
            next_try: Instant::now(),
            wait: ROUND,
            trouble: None,
        });
        while self.shared.strong_count() > 0 {
            for exchange in exchanges.iter_mut().filter(|exchange| exchange.next_try <= Instant::now()) {
                let outcome = self.ask(exchange);
                self.note(exchange, outcome);
            }
            std::thread::sleep(TICK);
        }
    }

    /// A failure doubles the wait before the next try.
    fn note(&self, exchange: &mut Exchange, outcome: Result<()>) {
        let (witness, log) = (self.key.name(), format!("{:?}", exchange.log).to_ascii_lowercase());
        let trouble = outcome.err().map(|error| error.message);
        match &trouble {
            None if exchange.trouble.is_some() => tracing::info!(witness, log, "the witness cosigns again"),
            Some(error) if trouble != exchange.trouble => {
                tracing::warn!(witness, log, error, "the witness did not cosign");
            }
            _ => {}
        }
        if trouble.is_some() {
            exchange.old = 0;
            exchange.next_try = Instant::now() + exchange.wait;
            exchange.wait = RENEWAL.min(exchange.wait * 2);
        } else {
            exchange.wait = ROUND;
        }
        exchange.trouble = trouble;
    }

    /// Held only for a moment, so that a server that stops does not wait for a witness.
    fn shared(&self) -> Result<Arc<Shared>> {
        self.shared.upgrade().ok_or_else(|| bad_request("the server is stopping"))
    }

    fn read<T>(&self, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.shared()?.ledger.read(work)
    }

    fn ask(&self, exchange: &mut Exchange) -> Result<()> {
        let log = exchange.log;
        let Some(checkpoint) = self.shared()?.offer(log)? else { return Ok(()) };
        if exchange.cosigned.as_ref().is_some_and(|(note, at)| *note == checkpoint.note && at.elapsed() < RENEWAL) {
            return Ok(());
        }
        // Another server of this log may move the witness on between two tries.
        for _ in 0..3 {
            if exchange.old > checkpoint.size {
                return self.check_not_ahead(log, exchange.old);
            }
            let proof = self.read(|snapshot| snapshot.consistency_of(log, exchange.old, checkpoint.size))?;
            let request = AddCheckpoint { old: exchange.old, proof, checkpoint: checkpoint.clone() };
            let (status, body) = self.post(&request).map_err(|error| bad_request(format!("no answer: {error}")))?;
            match (status, decimal(body.trim_end())) {
                (200, _) => {
                    let lines = self.own_lines(&checkpoint, &body)?;
                    let shared = self.shared()?;
                    shared.ledger.add_cosignature(&shared.policy, self.place, &checkpoint, &lines)?;
                    exchange.old = checkpoint.size;
                    exchange.cosigned = Some((checkpoint.note, Instant::now()));
                    return Ok(());
                }
                (409, Some(size)) if size != exchange.old => exchange.old = size,
                _ => return Err(self.refusal(status, &checkpoint)),
            }
        }
        Err(bad_request("it keeps naming another size"))
    }

    fn post(&self, request: &AddCheckpoint) -> Result<(u16, String), ureq::Error> {
        let mut response = self.agent.post(&self.url).send(request.to_string())?;
        // The limit is on the bytes after any decompression.
        let mut body = Vec::new();
        std::io::Read::read_to_end(&mut std::io::Read::take(response.body_mut().as_reader(), MAX_REPLY), &mut body)?;
        Ok((response.status().as_u16(), String::from_utf8_lossy(&body).into()))
    }

    /// A witness may be ahead of the round, since another server may have asked it. It may not be ahead of the log.
    fn check_not_ahead(&self, log: PublicLog, size: u64) -> Result<()> {
        if self.read(|snapshot| snapshot.checkpoint_for_witnesses(log))?.is_some_and(|newest| newest.size >= size) {
            return Ok(());
        }
        Err(bad_request(format!(
            "it says that it has cosigned {size} entries, more than the log has. If the log was restored, it must go \
             on under a new origin; if not, the witness lies or someone else has the key"
        )))
    }

    fn refusal(&self, status: u16, checkpoint: &Checkpoint) -> Error {
        let origin = &checkpoint.origin;
        let key = self.read(|snapshot| snapshot.key().named(origin).map_err(bad_request));
        let key = key.map(|key| key.to_string()).unwrap_or_default();
        bad_request(match status {
            404 => format!("it does not know the log {origin}, or its address is wrong. Give it the key {key}"),
            403 => format!("it does not accept the log's signature. Give it the key {key}"),
            // Version 1.0.0 of the protocol answers 409 to another root of the same size.
            409 | 422 => format!(
                "it has seen another history of {origin} (HTTP {status}). If the log was restored, it must go on \
                 under a new origin"
            ),
            _ => format!("it answered HTTP {status}"),
        })
    }

    /// Of the lines of a reply, the one that is this witness's valid cosignature.
    fn own_lines(&self, checkpoint: &Checkpoint, body: &str) -> Result<String> {
        let latest = now().seconds().unsigned_abs() + MAX_AHEAD;
        let time_of = |line: &str| {
            let cosigned = Checkpoint::parse(&format!("{}\n{line}\n", checkpoint.text())).ok()?;
            self.key.cosigned_at(&cosigned, Some(ML_DSA)).ok()?
        };
        let mut lines = body.lines().filter(|line| line.starts_with("— ")).take(16);
        match lines.find_map(|line| Some((line, time_of(line)?))) {
            Some((line, time)) if (1..=latest).contains(&time) => Ok(format!("{line}\n")),
            Some(_) => Err(bad_request("its cosignature has no time, or one that is yet to come")),
            None => Err(bad_request("its answer holds no valid cosignature by its key")),
        }
    }
}

//! A proxy between an MCP client on this process's stdio and a server that it starts.

mod calls;

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use calls::{Calls, McpSettings, Recorder};
use lineage_api::Receipt;
use lineage_ledger::Ledger;
use lineage_ledger::error::Result;
use serde_json::json;

use super::about::require_open;
use super::{RecordBody, read_value};

/// Records straight into a log that this process has opened.
pub fn into_ledger(ledger: Ledger, domain: String) -> Result<Recorder> {
    ledger.read(|snapshot| require_open(&snapshot.book(&domain)?))?;
    Ok(Box::new(move |body| {
        let (sender, recording) = read_value::<RecordBody>(&body)?.split()?;
        let record = ledger.write_alone(|batch| batch.record(&domain, &sender, recording))?.record;
        ledger.read(|snapshot| {
            Ok(json!({"effectId": record.effect_id(), "receipt": Receipt::of(&record, &snapshot.checkpoint)}))
        })
    }))
}

fn lock(calls: &Mutex<Calls>) -> MutexGuard<'_, Calls> {
    calls.lock().unwrap_or_else(PoisonError::into_inner)
}

fn each_line(mut from: impl BufRead, mut pass: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut line = Vec::new();
    while from.read_until(b'\n', &mut line)? > 0 {
        pass(&line)?;
        line.clear();
    }
    Ok(())
}

fn to_client(line: &[u8]) -> io::Result<()> {
    let mut client = io::stdout().lock();
    client.write_all(line).and_then(|()| client.flush())
}

/// Runs until the server closes its output. Lines pass byte for byte, except a result that gains a receipt.
pub fn proxy(mut command: Command, calls: Calls) -> io::Result<ExitStatus> {
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let calls = Arc::new(Mutex::new(calls));
    let requests = calls.clone();
    // When the client closes its side, this thread drops the server's input, which asks the server to exit.
    std::thread::spawn(move || {
        each_line(io::stdin().lock(), |line| {
            let noted = lock(&requests).request(&String::from_utf8_lossy(line));
            match noted {
                Ok(()) => input.write_all(line),
                Err(refusal) => to_client(format!("{refusal}\n").as_bytes()),
            }
        })
    });
    each_line(BufReader::new(output), |line| {
        let stamped = lock(&calls).reply(&String::from_utf8_lossy(line)).map(|line| line + "\n");
        // If the client has gone, the answers that it will miss are still recorded.
        to_client(stamped.as_ref().map_or(line, String::as_bytes)).ok();
        Ok(())
    })?;
    lock(&calls).close();
    server.wait()
}

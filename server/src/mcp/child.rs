//! A server that the proxy starts, and speaks to on its stdio.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use lineage_intake::mcp::message::{member, members};
use lineage_ledger::error::{Result, bad_request};

use super::locked;
use super::upstream::{Event, OnEvent, Upstream};

/// With any of these, a tool could write its own record or call its own gate.
const SECRETS: [&str; 8] = [
    "LINEAGE_TOKEN",
    "LINEAGE_AUDITOR_TOKEN",
    "LINEAGE_SIGNING_KEY",
    "LINEAGE_KEY_FILE",
    "LINEAGE_DATABASE",
    "LINEAGE_MCP_TOKEN",
    "LINEAGE_MCP_HEADER",
    "WORLD_SESSION",
];
/// How long a server has between a signal and being killed.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);

pub struct ChildServer {
    input: Mutex<Option<ChildStdin>>,
    process: Mutex<Child>,
    keeper: Mutex<Option<Keeper>>,
    /// It ends when every process that shares the server's output has closed it.
    reader: JoinHandle<()>,
    on_event: OnEvent,
}

/// Leads the process group of the server, and of all that the server starts, as `npx` does.
///
/// It sends the group each signal that is named on its input, and kills the group when that input closes. The system
/// closes it however the proxy ends, so even a SIGKILL leaves no orphan.
struct Keeper(Child);

impl Keeper {
    #[cfg(unix)]
    fn of(server: &mut Command) -> io::Result<Option<Self>> {
        use std::os::unix::process::CommandExt;
        const SCRIPT: &str =
            r#"trap '' HUP INT QUIT TERM; while read -r name; do kill -s "$name" 0; done; kill -s KILL 0"#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let keeper = shell.process_group(0).spawn().map_err(|error| io::Error::other(format!("/bin/sh: {error}")))?;
        server.process_group(keeper.id().cast_signed());
        Ok(Some(Self(keeper)))
    }

    #[cfg(not(unix))]
    fn of(_server: &mut Command) -> io::Result<Option<Self>> {
        Ok(None)
    }
}

impl Drop for Keeper {
    /// Waiting closes its input.
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

pub fn each_line(mut from: impl BufRead, mut pass: impl FnMut(Vec<u8>)) {
    let mut line = Vec::new();
    while from.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        pass(std::mem::take(&mut line));
    }
}

impl ChildServer {
    pub fn start(program: &OsStr, arguments: &[OsString], on_event: OnEvent) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        SECRETS.iter().for_each(|name| _ = command.env_remove(name));
        let keeper = Keeper::of(&mut command)?;
        let mut process = command.spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let report = on_event.clone();
        let reader = std::thread::spawn(move || {
            each_line(BufReader::new(output), |line| report(Event::Line(line)));
            report(Event::Closed);
        });
        let (input, process, keeper) = (Mutex::new(Some(input)), Mutex::new(process), Mutex::new(keeper));
        Ok(Self { input, process, keeper, reader, on_event })
    }

    /// It polls, so that another thread can signal meanwhile.
    fn exit_by(&self, deadline: Option<Instant>) -> io::Result<Option<ExitStatus>> {
        loop {
            let status = locked(&self.process).try_wait()?;
            // A wrapper may exit before the server that it started has tidied up.
            let has_ended = status.is_some() && (deadline.is_none() || self.reader.is_finished());
            if has_ended || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(status);
            }
            std::thread::sleep(POLL);
        }
    }

    fn kill_group(&self) {
        locked(&self.keeper).take();
    }
}

impl Upstream for ChildServer {
    fn send(&self, line: &[u8]) {
        let was_sent = locked(&self.input).as_mut().is_some_and(|input| input.write_all(line).is_ok());
        if was_sent {
            return;
        }
        let message = members(&String::from_utf8_lossy(line)).unwrap_or_default();
        if message.contains_key("method") && message.contains_key("id") {
            (self.on_event)(Event::NoAnswer { id: member(&message, "id"), cause: "it no longer reads".into() });
        }
    }

    fn end_input(&self) {
        locked(&self.input).take();
    }

    fn stop(&self, signal: &str) {
        if let Some(input) = locked(&self.keeper).as_mut().and_then(|keeper| keeper.0.stdin.as_mut()) {
            input.write_all(format!("{signal}\n").as_bytes()).ok();
        }
        self.exit_by(Some(Instant::now() + GRACE)).ok();
        self.kill_group();
        let mut process = locked(&self.process);
        process.kill().and_then(|()| process.wait()).ok();
    }

    fn wait(&self) -> Result<()> {
        let status = self.exit_by(None)?;
        self.kill_group();
        match status.filter(|status| !status.success()) {
            Some(status) => Err(bad_request(format!("the MCP server ended with {status}"))),
            None => Ok(()),
        }
    }
}

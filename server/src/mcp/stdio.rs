//! A client on this process's stdio.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};

use lineage_intake::mcp::Proxy;
use lineage_ledger::error::Result;

use super::child::each_line;
use super::connection::{Connection, Downstream};
use super::upstream::Target;

struct Stdout {
    closed: Sender<()>,
}

impl Downstream for Stdout {
    fn send(&self, line: &[u8]) {
        let mut client = io::stdout().lock();
        client.write_all(line).and_then(|()| client.flush()).ok();
    }

    fn close(&self) {
        self.closed.send(()).ok();
    }
}

/// Catches the signals that ask a process to end, and gives their names as they come.
#[cfg(unix)]
fn stop_signals() -> Result<impl Iterator<Item = &'static str> + Send> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let name = |signal| signal_hook::low_level::signal_name(signal)?.strip_prefix("SIG");
    Ok(std::iter::from_fn(move || signals.forever().next().and_then(name)))
}

#[cfg(not(unix))]
fn stop_signals() -> Result<impl Iterator<Item = &'static str> + Send> {
    Ok(std::iter::empty())
}

/// Runs until the server has gone.
pub fn run(proxy: Arc<Proxy>, target: &Target) -> Result<()> {
    let mut signals = stop_signals()?;
    let (closed, has_closed) = channel();
    let connection = Arc::new(Connection::open(proxy, target, Arc::new(Stdout { closed }))?);
    let was_stopped = Arc::new(AtomicBool::new(false));

    let reading = connection.clone();
    std::thread::spawn(move || {
        each_line(io::stdin().lock(), |line| reading.pass(&line));
        reading.server.end_input();
    });
    let (stopping, noted) = (connection.clone(), was_stopped.clone());
    std::thread::spawn(move || {
        if let Some(signal) = signals.next() {
            noted.store(true, Ordering::SeqCst);
            stopping.stop(signal);
        }
    });

    has_closed.recv().ok();
    let ended = connection.server.wait();
    if was_stopped.load(Ordering::SeqCst) { Ok(()) } else { ended }
}

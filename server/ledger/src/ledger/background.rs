//! A thread that works in rounds for as long as its owner lives.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

/// Dropping it tells the thread to stop, and waits until it has.
pub struct Background {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

/// How the thread learns that it should stop.
pub struct StopSignal(Receiver<()>);

impl Background {
    pub fn spawn(work: impl FnOnce(StopSignal) + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        Self { running: Some((stop, std::thread::spawn(move || work(StopSignal(stopped))))) }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}

impl StopSignal {
    /// Sleeps for `wait`, or gives true as soon as the [`Background`] is dropped.
    pub fn comes_within(&self, wait: Duration) -> bool {
        self.0.recv_timeout(wait) != Err(RecvTimeoutError::Timeout)
    }
}

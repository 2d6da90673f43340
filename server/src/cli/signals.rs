//! What a command does when it is told to stop.

use lineage_ledger::discard_scratch;
use lineage_ledger::error::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// On SIGTERM or Ctrl-C, deletes any passing copy of the log, and then dies of the signal as it would have.
pub fn clean_up_when_stopped() -> Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    std::thread::spawn(move || {
        signals.forever().try_for_each(|signal| discard_scratch(|| emulate_default_handler(signal)))
    });
    Ok(())
}

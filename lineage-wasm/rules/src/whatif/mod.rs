//! Worlds that never were: leaving decisions out, reversing one, other parameters, other rules.

mod answer;
mod backtest;
mod held;
mod late;
mod recent;
mod recourse;
mod refold;
mod replay;
mod reversal;
mod shelf;
mod shown;
mod through_secrets;
mod turns;
mod unmade;

pub use answer::{Counterfactual, Flip, Mode, Question, Undecided};
pub use backtest::{Backtest, Backtester, Difference, Next, Period, RuleTally, ValueChange, ValueName, ValueTally};
pub use held::{Held, Missing};
pub use late::{Breach, breaches};
pub use recent::Recent;
pub use recourse::{Adjustment, Recourse};
pub use refold::refold;
pub use reversal::{DecidedReversal, ReversalRequest};
pub use shelf::RecordIndex;
pub use shown::replay_shown;

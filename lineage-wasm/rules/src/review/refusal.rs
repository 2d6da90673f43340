//! Why a step in a case is not logged.

use lineage_proof::value::Name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("only a decision can be appealed or reviewed, and this is a record of another kind")]
    NoDecision,
    #[error("this decision is the outcome of a review, and is not reviewed again")]
    IsOutcome,
    #[error("you have already asked for a review of this decision")]
    AlreadyAppealed,
    #[error("a review of this decision has already been asked for in that person's name")]
    AlreadyLodged,
    #[error("a review has already overturned this decision")]
    Overturned,
    #[error("this role may not review")]
    Role,
    #[error("nobody appealed this decision, and this role may not overturn it unasked; that needs `overturns: true`")]
    MayNotOverturn,
    #[error("nobody reviews their own proposal; another reviewer must settle this one")]
    OwnProposal,
    #[error("whoever lodged an appeal may not settle it; another reviewer must")]
    OwnAppeal,
    #[error("this domain asks for a second reviewer after a correction; another reviewer must settle this one")]
    OwnCorrection,
    #[error("this decision was neither appealed nor referred, so there is nothing to review")]
    NeverOpened,
    #[error("this review has already been settled")]
    Settled,
    #[error("this decision was granted; to undo it, reverse it")]
    NotRefused,
    #[error("it cannot be decided again, because {0}; it can only be rejected")]
    Undecidable(String),
    #[error("only a refusal or a referral that was decided here has inputs to correct")]
    NothingToCorrect,
    #[error("the correction {0} waits for a second reviewer; name it in `correction` to confirm it")]
    CorrectionWaits(Name),
    #[error("that correction is not waiting; read the case again")]
    CorrectionGone,
    #[error("{0} has this case; to take it over, assign it to yourself")]
    Claimed(Name),
    #[error("{0} proposed, appealed or corrected this decision, and so could not settle it")]
    AssigneeBarred(Name),
    #[error("only a reviewer, and those whose case it is, may write in it; appeal first")]
    NoParty,
    #[error("this case names nobody to write to; give `to`")]
    NoAddressee,
    #[error("only a reviewer chooses who reads a message; leave out `to`")]
    MayNotAddress,
    #[error("one person may send at most {0} in one case")]
    TooMuchSent(&'static str),
}

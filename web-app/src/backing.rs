//! What a verdict says of witnesses, and of a log that was restored. Each sentence starts with a space.

use lineage_explain::words::{Words, isolated};
use lineage_proof::verify::{Claim, Claims, Continuation, KeySource};

/// The whole of a customer's verdict while it is closed. Unlike the rest, it starts with no space.
pub fn quiet_line(words: Words, claims: &Claims) -> String {
    let limit = if claims.as_of().is_none() { format!(" {}", words.text("checked-not-newer")) } else { String::new() };
    words.text("checked-quietly") + &limit + &cautions(words, claims)
}

/// What a reader must be told before they open the verdict.
fn cautions(words: Words, claims: &Claims) -> String {
    let mut said = restores(words, claims);
    if claims.get(Claim::Witnessed).vouched.is_some() && !claims.holds(Claim::Witnessed) {
        said += &format!(" {}", words.text("not-yet-witnessed"));
    }
    said
}

pub fn restores(words: Words, claims: &Claims) -> String {
    let mut said = String::new();
    for restore in claims.get(Claim::Logged).continues.iter().filter(|continuation| continuation.lost() > 0) {
        said += &restored(words, restore);
    }
    said
}

pub fn restored(words: Words, restore: &Continuation) -> String {
    format!(" {}", words.count("log-restored", restore.lost(), &[("a", &words.date(restore.at))]))
}

/// Who vouched for what is shown, and when.
fn vouchers(words: Words, claims: &Claims) -> String {
    let mut said = String::new();
    let Some(vouched) = claims.get(Claim::Witnessed).vouched.as_ref().filter(|_| claims.holds(Claim::Witnessed)) else {
        return said;
    };
    for voucher in vouched.by.iter().filter(|voucher| voucher.size >= vouched.size) {
        let values = [("name", &*isolated(&voucher.name)), ("time", &*words.time(voucher.at))];
        said += &format!(" {}", words.say("witnessed-by", &values));
    }
    if !vouched.policy_given {
        said += &format!(" {}", words.text("witnesses-of-operator"));
    }
    said
}

pub fn all_of(words: Words, claims: &Claims) -> String {
    cautions(words, claims) + &vouchers(words, claims)
}

/// The id of the message that says what the key rests on.
pub fn key_message(claims: &Claims) -> &'static str {
    match claims.get(Claim::Logged).key {
        Some(KeySource::Given | KeySource::Successor) => "key-given",
        Some(KeySource::Unconfirmed) => "key-unconfirmed",
        Some(KeySource::Retired) => "key-retired",
        Some(KeySource::FormerOrigin) => "key-former-origin",
        Some(KeySource::Server | KeySource::File) | None => "key-first-seen",
    }
}

//! The right to hold a stream open. Over HTTP/1.1 a browser gives one server six connections for all its windows, so of all
//! the views of a site only one holds it, and the others ask from time to time.

use js_sys::{Date, Math};

use super::live::SILENCE_MS;
use super::storage::local;

/// It is stored as its holder's id and the time at which it lapses, so a window that has closed does not keep it.
pub(super) struct Lease {
    key: String,
    id: String,
}

impl Lease {
    pub fn new(server: &str) -> Self {
        Self { key: format!("lineage.stream.v1:{server}"), id: ((Math::random() * 1e15) as u64).to_string() }
    }

    fn holder(&self) -> Option<String> {
        let stored = local()?.get_item(&self.key).ok()??;
        let (holder, until) = stored.split_once(' ')?;
        (until.parse::<u64>().ok()? > Date::now() as u64).then(|| holder.into())
    }

    /// Takes it or keeps it, unless another view has it. Without storage no view has.
    pub fn renew(&self) -> bool {
        let until = Date::now() as u64 + u64::from(SILENCE_MS);
        self.holder().is_none_or(|holder| holder == self.id)
            && local().is_some_and(|local| local.set_item(&self.key, &format!("{} {until}", self.id)).is_ok())
    }

    pub fn release(&self) {
        if let Some(local) = local().filter(|_| self.holder().as_ref() == Some(&self.id)) {
            local.remove_item(&self.key).ok();
        }
    }
}

//! Documents to keep. Each is drawn from the same filtered reads as the JSON.

mod copy;
mod csv;
mod file;
mod html;
mod pdf;
mod site;

pub use copy::{CopyFormat, copy};
pub use file::Export;
pub use html::POLICY;
pub use pdf::{check_logo, use_fonts};
pub use site::Site;

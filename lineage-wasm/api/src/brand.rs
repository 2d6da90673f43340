//! What is at `/api/brand/{domain}`.

use serde::{Deserialize, Serialize};

/// Who speaks on a domain's pages. It is not in the log, and is never shown as checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Brand {
    pub name: Option<String>,
    /// An e-mail address, a web address or any other words.
    pub contact: Option<String>,
    /// The path of a PNG or JPEG image on this server.
    pub logo: Option<String>,
    pub accent: Option<Accent>,
}

/// Each colour is written as `#rrggbb`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Accent {
    /// As the operator gave it. It is for ornament only.
    pub given: String,
    pub light: Shades,
    pub dark: Shades,
}

/// The accent in one colour scheme.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Shades {
    /// For links and buttons. Its contrast with every background of the page is at least 4.5 to 1.
    pub text: String,
    /// A faint background.
    pub soft: String,
}

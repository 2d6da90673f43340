//! The operator's name, contact, colour and logo. They are kept beside the log, since no verdict rests on them.

mod colour;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use colour::Colour;
use lineage_api::{Brand, escape};
use lineage_proof::log::Digest;
use lineage_rules::domain::Domain;
use serde::{Deserialize, Serialize};

use crate::error::{Result, bad_request, internal};
use crate::ledger::{Batch, Snapshot};

/// A customer's phone downloads it, and every PDF holds it.
const MAX_LOGO: usize = 100 << 10;

/// What an operator set, for one domain or for the whole log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Branding {
    pub name: Option<String>,
    pub contact: Option<String>,
    pub accent: Option<Colour>,
    pub logo: Option<Logo>,
}

/// A PNG or a JPEG. Neither can hold a script, as an SVG can.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Logo {
    bytes: Vec<u8>,
    format: LogoFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogoFormat {
    Png,
    Jpeg,
}

fn meta_name(domain: Option<&str>) -> String {
    format!("brand/{}", domain.unwrap_or_default())
}

impl Branding {
    /// What was set for exactly this domain or, with none, for the whole log.
    pub fn stored(snapshot: &Snapshot, domain: Option<&str>) -> Result<Option<Self>> {
        snapshot.db.meta(&meta_name(domain))?.map(|json| serde_json::from_str(&json).map_err(internal)).transpose()
    }

    /// A domain's own, or else the log's. They are never mixed, so one firm's logo cannot stand beside another's name.
    pub fn of(snapshot: &Snapshot, domain: Option<&str>) -> Result<Self> {
        Ok(Self::stored(snapshot, domain)?.or(Self::stored(snapshot, None)?).unwrap_or_default())
    }

    /// Takes a missing name or contact from the domain's `controller`.
    pub fn or_controller(self, domain: &Domain) -> Self {
        let Some(controller) = &domain.controller else { return self };
        let name = self.name.or_else(|| Some(controller.name.clone()));
        Self { name, contact: self.contact.or_else(|| controller.contact.clone()), ..self }
    }

    pub fn save(&self, batch: &Batch, domain: Option<&str>) -> Result<()> {
        batch.db.set_meta(&meta_name(domain), &serde_json::to_string(self).map_err(internal)?)
    }

    pub fn clear(batch: &Batch, domain: Option<&str>) -> Result<()> {
        batch.db.remove_meta(&meta_name(domain))
    }

    /// As the pages of `domain` are sent it.
    pub fn reply(self, domain: &str) -> Brand {
        let logo = self.logo.map(|logo| format!("/api/brand/{}/logo/{}", escape(domain), logo.version()));
        Brand { name: self.name, contact: self.contact, logo, accent: self.accent.map(Colour::accent) }
    }
}

impl Logo {
    /// The format is told from the bytes, never from a file's name.
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let format = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => LogoFormat::Png,
            [0xff, 0xd8, 0xff, ..] => LogoFormat::Jpeg,
            _ if String::from_utf8_lossy(&bytes).contains("<svg") => {
                return Err(bad_request(
                    "an SVG can hold scripts, so it is not taken; export it as a PNG, 128 px high",
                ));
            }
            _ => return Err(bad_request("a logo must be a PNG or a JPEG, and this is neither")),
        };
        if bytes.len() > MAX_LOGO {
            let (size, limit) = (bytes.len().div_ceil(1024), MAX_LOGO >> 10);
            return Err(bad_request(format!(
                "the logo has {size} KiB, and the limit is {limit}; 128 px high is enough"
            )));
        }
        Ok(Self { bytes, format })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn format(&self) -> LogoFormat {
        self.format
    }

    pub fn media_type(&self) -> &'static str {
        if self.format == LogoFormat::Png { "image/png" } else { "image/jpeg" }
    }

    /// It is part of the logo's address, so that browsers may keep the image.
    pub fn version(&self) -> String {
        hex::encode(&Digest::of(&self.bytes).0[..8])
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type(), STANDARD.encode(&self.bytes))
    }
}

impl From<Logo> for String {
    fn from(logo: Logo) -> Self {
        STANDARD.encode(logo.bytes)
    }
}

impl TryFrom<String> for Logo {
    type Error = crate::error::Error;

    fn try_from(base64: String) -> Result<Self> {
        Self::new(STANDARD.decode(base64).map_err(internal)?)
    }
}

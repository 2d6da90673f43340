//! Payloads as plain text, a page at a time.

const TEXT_PAGE: usize = 16 * 1024;
const HEX_PAGE: usize = 2 * 1024;
const EXCERPT: usize = 160;

/// The start of a text, on one line.
pub(super) fn excerpt(text: &str) -> String {
    let mut start: String = text.chars().take(EXCERPT).map(|c| if c.is_control() { ' ' } else { c }).collect();
    start.extend(text.chars().nth(EXCERPT).map(|_| '…'));
    start
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Json,
    Text,
    Hex,
}

impl Form {
    pub fn title(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Text => "Text",
            Self::Hex => "Hex",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payload {
    bytes: Vec<u8>,
    /// Laid out for reading, if it is JSON.
    json: Option<String>,
}

impl Payload {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { json: serde_json::from_slice::<serde_json::Value>(&bytes).ok().map(|json| format!("{json:#}")), bytes }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    fn text(&self, form: Form) -> Option<&str> {
        match form {
            Form::Json => self.json.as_deref(),
            Form::Text => str::from_utf8(&self.bytes).ok(),
            Form::Hex => None,
        }
    }

    /// The forms that it can take, the most readable first.
    pub fn forms(&self) -> Vec<Form> {
        [Form::Json, Form::Text].into_iter().filter(|form| self.text(*form).is_some()).chain([Form::Hex]).collect()
    }

    pub fn pages(&self, form: Form) -> usize {
        self.text(form).map_or(self.size().div_ceil(HEX_PAGE), |text| text.len().div_ceil(TEXT_PAGE)).max(1)
    }

    /// Pages count from 0.
    pub fn page(&self, form: Form, page: usize) -> String {
        if let Some(text) = self.text(form) {
            let edge = |page: usize| text.floor_char_boundary(page.saturating_mul(TEXT_PAGE));
            return text[edge(page)..edge(page.saturating_add(1))].into();
        }
        let lines = self.bytes.chunks(16).enumerate().skip(page.saturating_mul(HEX_PAGE / 16)).take(HEX_PAGE / 16);
        let line = |(number, bytes): (usize, &[u8])| {
            let digits: Vec<_> = bytes.chunks(2).map(hex::encode).collect();
            format!("{:08x}  {}\n", number * 16, digits.join(" "))
        };
        lines.map(line).collect()
    }
}

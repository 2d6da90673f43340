//! The languages that a reader asks for (RFC 9110, 12.5.4).

const MAX_TAG: usize = 23;
/// No browser offers more, and a header's length must not set the work.
const MAX_OFFERS: usize = 32;

/// A language tag in lower case, held in place so that it can be copied.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tag {
    bytes: [u8; MAX_TAG],
    length: u8,
}

impl Tag {
    fn parse(text: &str) -> Option<Self> {
        let mut tag = Self { length: text.len().try_into().ok()?, ..Self::default() };
        for (place, byte) in tag.bytes.get_mut(..text.len())?.iter_mut().zip(text.bytes()) {
            *place = match byte {
                b'-' | b'_' => b'-',
                _ if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase(),
                _ => return None,
            };
        }
        (!text.is_empty()).then_some(tag)
    }

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.length.into()]).unwrap_or_default()
    }

    pub fn and_broader(&self) -> impl Iterator<Item = &str> {
        and_broader(self.as_str())
    }
}

/// `zh-Hant-TW`, then `zh-Hant`, then `zh` (RFC 4647, 3.4).
pub(super) fn and_broader(tag: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(tag), |tag| Some(tag.rsplit_once('-')?.0))
}

/// The most wanted first. What is malformed, or has no weight, is left out.
pub(super) fn in_order(wanted: &str) -> Vec<Tag> {
    let mut offers = Vec::new();
    for offer in wanted.split(',').take(MAX_OFFERS) {
        let (tag, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        let weight =
            weight.trim().strip_prefix("q=").and_then(|weight| lineage_proof::value::number::parse(weight).ok());
        if let (Some(tag), Some(weight)) = (Tag::parse(tag.trim()), weight.filter(|weight| !weight.is_zero())) {
            let place = offers.partition_point(|(_, earlier)| *earlier >= weight);
            offers.insert(place, (tag, weight));
        }
    }
    offers.into_iter().map(|(tag, _)| tag).collect()
}

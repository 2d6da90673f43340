//! The paths of the app's pages. The server serves them, the app draws them, and links are made of them.

use std::fmt;

use crate::escape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PagePath<'a> {
    Home,
    Row { domain: &'a str, entity: &'a str, id: &'a str },
    Decision { domain: &'a str, effect_id: &'a str },
    Person { user: &'a str },
    Outcomes { domain: &'a str },
    Backtest { domain: &'a str },
    Rules { domain: &'a str },
    WhoLooked { domain: &'a str },
    Audit,
    Reviews,
    Workbench,
}

/// The Wasm file that draws a page. There are several, so that a reader who follows a link does not download the tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bin {
    App,
    Desk,
    Workbench,
}

const ROW: &str = "d";
const DECISION: &str = "e";
const PERSON: &str = "people";
const OUTCOMES: &str = "outcomes";
const BACKTEST: &str = "backtest";
const RULES: &str = "rules";
const WHO_LOOKED: &str = "reads";
const AUDIT: &str = "audit";
const REVIEWS: &str = "reviews";
const WORKBENCH: &str = "workbench";

/// The first segment of each page's path. `public/boot.js` runs before any Wasm, so it has a copy, which a test compares.
const BINS: &[(&str, Bin)] = &[
    (ROW, Bin::App),
    (DECISION, Bin::App),
    ("", Bin::Desk),
    (PERSON, Bin::Desk),
    (OUTCOMES, Bin::Desk),
    (BACKTEST, Bin::Desk),
    (RULES, Bin::Desk),
    (WHO_LOOKED, Bin::Desk),
    (AUDIT, Bin::Desk),
    (REVIEWS, Bin::Desk),
    (WORKBENCH, Bin::Workbench),
];

impl Bin {
    /// `None` for what is no page. `path` starts with a slash, and may have a query.
    pub fn drawing(path: &str) -> Option<Self> {
        let first = path.split(['/', '?']).nth(1).unwrap_or_default();
        BINS.iter().find(|(segment, _)| *segment == first).map(|(_, bin)| *bin)
    }
}

impl<'a> PagePath<'a> {
    /// From a path's segments, decoded.
    pub fn parse(segments: &[&'a str]) -> Option<Self> {
        Some(match *segments {
            [] => Self::Home,
            [ROW, domain, entity, id] => Self::Row { domain, entity: unguarded(entity), id: unguarded(id) },
            [DECISION, domain, effect_id] => Self::Decision { domain, effect_id: unguarded(effect_id) },
            [PERSON, user] => Self::Person { user: unguarded(user) },
            [OUTCOMES, domain] => Self::Outcomes { domain },
            [BACKTEST, domain] => Self::Backtest { domain },
            [RULES, domain] => Self::Rules { domain },
            [WHO_LOOKED, domain] => Self::WhoLooked { domain },
            [AUDIT] => Self::Audit,
            [REVIEWS] => Self::Reviews,
            [WORKBENCH] => Self::Workbench,
            _ => return None,
        })
    }
}

/// Percent-encoded, with a leading slash.
impl fmt::Display for PagePath<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let segments: &[&str] = match *self {
            Self::Home => &[""],
            Self::Row { domain, entity, id } => &[ROW, domain, entity, id],
            Self::Decision { domain, effect_id } => &[DECISION, domain, effect_id],
            Self::Person { user } => &[PERSON, user],
            Self::Outcomes { domain } => &[OUTCOMES, domain],
            Self::Backtest { domain } => &[BACKTEST, domain],
            Self::Rules { domain } => &[RULES, domain],
            Self::WhoLooked { domain } => &[WHO_LOOKED, domain],
            Self::Audit => &[AUDIT],
            Self::Reviews => &[REVIEWS],
            Self::Workbench => &[WORKBENCH],
        };
        let guard = |segment: &str| if is_dots(segment) { "~" } else { "" };
        segments.iter().try_for_each(|segment| write!(out, "/{}{}", escape(segment), guard(segment)))
    }
}

/// A browser drops the segments `.` and `..`, however they are escaped. So such an id gets a `~` after it, and so does
/// one that would then be mistaken for it.
fn is_dots(id: &str) -> bool {
    matches!(id.trim_end_matches('~'), "." | "..")
}

fn unguarded(segment: &str) -> &str {
    segment.strip_suffix('~').filter(|id| is_dots(id)).unwrap_or(segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_as_it_was_written() {
        let pages = [
            PagePath::Home,
            PagePath::Row { domain: "deals", entity: "Deal", id: "42" },
            PagePath::Decision { domain: "deals", effect_id: "e7" },
            PagePath::Person { user: "anna" },
            PagePath::Outcomes { domain: "deals" },
            PagePath::Backtest { domain: "deals" },
            PagePath::Rules { domain: "deals" },
            PagePath::WhoLooked { domain: "deals" },
            PagePath::Audit,
            PagePath::Reviews,
            PagePath::Workbench,
        ];
        for page in pages {
            let path = page.to_string();
            let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
            assert_eq!(PagePath::parse(&segments), Some(page));
            assert!(Bin::drawing(&path).is_some(), "{path}");
        }
        assert_eq!(Bin::drawing("/api/session"), None);
    }

    #[test]
    fn an_id_stays_one_segment() {
        assert_eq!(PagePath::Decision { domain: "d", effect_id: "a/b?c#d" }.to_string(), "/e/d/a%2Fb%3Fc%23d");
    }

    #[test]
    fn no_id_is_a_segment_that_a_browser_drops() {
        for id in [".", "..", ".~", "..~~", "...", "~", "a~"] {
            let path = PagePath::Row { domain: "d", entity: id, id }.to_string().replace("%7E", "~");
            let segments: Vec<_> = path.split('/').skip(1).collect();
            assert!(!segments.contains(&".") && !segments.contains(&".."), "{path}");
            assert_eq!(PagePath::parse(&segments), Some(PagePath::Row { domain: "d", entity: id, id }));
        }
    }

    #[test]
    fn the_boot_script_chooses_the_same_bins() {
        let script = include_str!("../../../public/boot.js");
        let tools = BINS.iter().filter(|(_, bin)| *bin != Bin::App);
        let pairs: Vec<_> = tools.map(|(segment, bin)| format!("['{segment}', '{bin:?}']").to_lowercase()).collect();
        let expected = format!("new Map([{}])", pairs.join(", "));
        assert!(script.contains(&expected), "public/boot.js must hold {expected}");
    }
}

//! An operator's colour, made legible in both colour schemes.

use std::fmt;
use std::str::FromStr;

use lineage_api::{Accent, Shades};
use serde::{Deserialize, Serialize};

/// WCAG 2.2, 1.4.3 asks for 4.5. The rest allows for rounding in browsers.
const MIN_CONTRAST: f64 = 4.6;
const STEPS: u8 = 100;
/// How much of the accent a faint background holds. With more, muted text on it loses its contrast.
const SOFTNESS: f64 = 0.08;

const BLACK: Colour = Colour([0, 0, 0]);
const WHITE: Colour = Colour([255, 255, 255]);

/// The backgrounds of `public/styles/base.css`.
struct Scheme {
    surface: Colour,
    /// The one that gives text the least contrast.
    sunken: Colour,
    /// The way in which a colour gains contrast.
    extreme: Colour,
}

const LIGHT: Scheme = Scheme { surface: WHITE, sunken: Colour([0xef, 0xf1, 0xf5]), extreme: BLACK };
const DARK: Scheme = Scheme { surface: Colour([0x18, 0x1c, 0x23]), sunken: Colour([0x22, 0x27, 0x31]), extreme: WHITE };

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub fn accent(self) -> Accent {
        let shades = |scheme| Shades { text: self.text(scheme).to_string(), soft: self.soft(scheme).to_string() };
        Accent { given: self.to_string(), light: shades(&LIGHT), dark: shades(&DARK) }
    }

    /// The nearest shade that can be read on every background.
    fn text(self, scheme: &Scheme) -> Self {
        let backgrounds = [scheme.sunken, self.soft(scheme)];
        let mut shades = (0..=STEPS).map(|step| self.mixed(scheme.extreme, f64::from(step) / f64::from(STEPS)));
        let is_legible = |shade: &Self| backgrounds.iter().all(|behind| shade.contrast(*behind) >= MIN_CONTRAST);
        shades.find(is_legible).unwrap_or(scheme.extreme)
    }

    fn soft(self, scheme: &Scheme) -> Self {
        scheme.surface.mixed(self, SOFTNESS)
    }

    fn mixed(self, other: Self, share: f64) -> Self {
        let channel = |at: usize| f64::from(self.0[at]) * (1.0 - share) + f64::from(other.0[at]) * share;
        Self([0, 1, 2].map(|at| channel(at).round() as u8))
    }

    /// WCAG 2.2, "contrast ratio".
    fn contrast(self, other: Self) -> f64 {
        let (own, other) = (self.luminance() + 0.05, other.luminance() + 0.05);
        own.max(other) / own.min(other)
    }

    /// WCAG 2.2, "relative luminance".
    fn luminance(self) -> f64 {
        let linear = |share: f64| if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) };
        let [red, green, blue] = self.0.map(|channel| linear(f64::from(channel) / 255.0));
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

/// `#0a7d55` or `#0a5`. A shell takes `#` for a comment, so it may be left out.
impl FromStr for Colour {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16).map(|n| n as u8));
        match digits.collect::<Option<Vec<_>>>().as_deref() {
            Some(short @ [_, _, _]) => Ok(Self([0, 1, 2].map(|at| short[at] * 17))),
            Some(long @ [_, _, _, _, _, _]) => Ok(Self([0, 2, 4].map(|at| long[at] * 16 + long[at + 1]))),
            _ => Err("write a colour as six hex digits, such as '#0a7d55'"),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{}", hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn colour(text: &str) -> Colour {
        text.parse().unwrap()
    }

    #[test]
    fn contrast_is_that_of_wcag() {
        assert!((BLACK.contrast(WHITE) - 21.0).abs() < 1e-9);
        assert!((colour("#767676").contrast(WHITE) - 4.54).abs() < 0.01);
    }

    #[test]
    fn every_accent_is_legible_on_the_stylesheets_backgrounds() {
        let css = include_str!("../../../../public/styles/base.css");
        let pair = |name: &str| {
            let line = css.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
            let colours = line.split('#').skip(1).map(|rest| rest.split([',', ')']).next().unwrap());
            colours.map(colour).collect::<Vec<_>>()
        };
        let behind = ["--page:", "--surface:", "--sunken:", "--on-accent:"].map(pair);
        let muted = pair("--muted:");
        for number in 0..216 {
            let accent = Colour([number / 36, number / 6 % 6, number % 6].map(|level| level * 51));
            for (at, scheme) in [LIGHT, DARK].iter().enumerate() {
                let (text, soft) = (accent.text(scheme), accent.soft(scheme));
                assert!(behind.iter().all(|pair| text.contrast(pair[at]) >= 4.5), "{accent} gives {text}");
                assert!(text.contrast(soft) >= 4.5 && muted[at].contrast(soft) >= 4.5, "{accent} gives {soft}");
            }
        }
    }

    #[test]
    fn a_legible_colour_is_kept() {
        assert_eq!(colour("0A5C8F").accent().light.text, "#0a5c8f");
        assert_eq!(colour("#fa0").to_string(), "#ffaa00");
        assert!(["red", "#12345", "#ff00zz", ""].iter().all(|text| text.parse::<Colour>().is_err()));
    }
}

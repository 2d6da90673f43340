//! Exact decimals of up to 28 digits.

use rust_decimal::Decimal;

pub const DIGITS: u32 = 28;
/// No mantissa is this large.
pub const LIMIT: i128 = 10i128.pow(DIGITS);
/// The most that the shortest spelling of an IEEE 754 double has.
const DOUBLE_DIGITS: usize = 17;

/// Reads a JSON-style number, keeping its places.
pub fn parse(text: &str) -> Result<Decimal, String> {
    read(text, 0)
}

/// As [`parse`], but a double that has too many places is rounded to 28: its sender did not choose its digits.
pub fn parse_sent(text: &str) -> Result<Decimal, String> {
    read(text, DOUBLE_DIGITS)
}

/// A number of up to `may_round` significant digits is rounded to fit.
fn read(text: &str, may_round: usize) -> Result<Decimal, String> {
    let shown: String = text.chars().take(40).collect();
    let malformed = || format!("expected a number, found {shown:?}");
    let too_long = || format!("the number {shown} has more than {DIGITS} digits");
    let (body, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i16 = exponent.parse().map_err(|_| malformed())?;
    let (whole, fraction) = body.strip_prefix(['-', '+']).unwrap_or(body).split_once('.').unwrap_or((body, ""));
    let mut digits = [whole.trim_start_matches(['-', '+']), fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) || body.matches(['-', '+']).count() > 1 {
        return Err(malformed());
    }
    let mut scale = fraction.len() as i64 - i64::from(exponent);
    digits.push_str(&"0".repeat((-scale).max(0) as usize));
    scale = scale.max(0);
    let mut digits = digits.trim_start_matches('0');
    let sign = if body.starts_with('-') { -1 } else { 1 };
    while scale > 0 && (scale > DIGITS.into() || digits.len() > DIGITS as usize) {
        if (1..=may_round).contains(&digits.len()) && !digits.ends_with('0') {
            // With 28 places too many it is already zero.
            let excess = (scale - i64::from(DIGITS)).min(DIGITS.into()) as u32;
            let smallest_units = from_parts(sign * digits.parse::<i128>().unwrap_or(0), excess).ok_or_else(too_long)?;
            return from_parts(smallest_units.round().mantissa(), DIGITS).map(|n| n.normalize()).ok_or_else(too_long);
        }
        digits = if digits.is_empty() { digits } else { digits.strip_suffix('0').ok_or_else(too_long)? };
        scale -= 1;
    }
    if digits.len() > DIGITS as usize {
        return Err(too_long());
    }
    let magnitude: i128 = digits.parse().unwrap_or(0);
    from_parts(sign * magnitude, scale as u32).ok_or_else(too_long)
}

/// `mantissa` divided by ten to the power of `scale`, if that fits.
pub fn from_parts(mantissa: i128, scale: u32) -> Option<Decimal> {
    (mantissa.unsigned_abs() < LIMIT.unsigned_abs()).then(|| Decimal::try_from_i128_with_scale(mantissa, scale).ok())?
}

//! Arithmetic on exact decimals of up to 28 digits. Each result is rounded once, half to even.
//!
//! `rust_decimal` would round a product to 96 bits first, so the exact result is formed in 256.

use ethnum::I256;
use lineage_proof::value::Gap;
use lineage_proof::value::number::{DIGITS, LIMIT, from_parts};
use rust_decimal::{Decimal, RoundingStrategy};

const DIVISION_PLACES: u32 = 12;
const LONG_DIGITS: u32 = 38;

pub fn add(a: Decimal, b: Decimal) -> Result<Decimal, Gap> {
    let scale = a.scale().max(b.scale());
    let narrow = |n: Decimal| n.mantissa().checked_mul(10i128.pow(scale - n.scale()));
    if let Some(sum) = narrow(a).zip(narrow(b)).and_then(|(a, b)| from_parts(a.checked_add(b)?, scale)) {
        return Ok(sum);
    }
    let wide = |n: Decimal| I256::new(n.mantissa()) * power(scale - n.scale());
    fit(wide(a) + wide(b), I256::ONE, scale)
}

pub fn subtract(a: Decimal, b: Decimal) -> Result<Decimal, Gap> {
    add(a, negate(b))
}

/// Unlike `-n`, never a negative zero.
pub fn negate(n: Decimal) -> Decimal {
    if n.is_zero() { n } else { -n }
}

pub fn multiply(a: Decimal, b: Decimal) -> Result<Decimal, Gap> {
    fit(I256::new(a.mantissa()) * I256::new(b.mantissa()), I256::ONE, a.scale() + b.scale())
}

pub fn divide(a: Decimal, b: Decimal) -> Result<Decimal, Gap> {
    if b.is_zero() {
        return Err(Gap::DivisionByZero);
    }
    let numerator = I256::new(a.mantissa()) * power(DIVISION_PLACES + b.scale()) * I256::new(b.mantissa().signum());
    let denominator = I256::new(b.mantissa().abs()) * power(a.scale());
    fit(numerator, denominator, DIVISION_PLACES).map(|quotient| quotient.normalize())
}

/// Half to even.
pub fn round(n: Decimal, places: Decimal) -> Result<Decimal, Gap> {
    rounded(n, places, RoundingStrategy::MidpointNearestEven)
}

/// Half away from zero.
pub fn round_half_up(n: Decimal, places: Decimal) -> Result<Decimal, Gap> {
    rounded(n, places, RoundingStrategy::MidpointAwayFromZero)
}

pub fn floor(n: Decimal) -> Result<Decimal, Gap> {
    rounded(n, Decimal::ZERO, RoundingStrategy::ToNegativeInfinity)
}

pub fn ceiling(n: Decimal) -> Result<Decimal, Gap> {
    rounded(n, Decimal::ZERO, RoundingStrategy::ToPositiveInfinity)
}

fn rounded(n: Decimal, places: Decimal, strategy: RoundingStrategy) -> Result<Decimal, Gap> {
    let places = u32::try_from(places).ok().filter(|_| places.is_integer()).ok_or(Gap::Mismatch)?;
    let rounded = n.round_dp_with_strategy(places.min(DIGITS), strategy);
    from_parts(rounded.mantissa(), rounded.scale()).ok_or(Gap::Overflow)
}

/// A number that must have no fraction.
pub fn whole(n: Decimal) -> Result<i64, Gap> {
    let n = n.normalize();
    if n.scale() > 0 { Err(Gap::Mismatch) } else { n.mantissa().try_into().map_err(|_| Gap::Overflow) }
}

/// `a - b * floor(a / b)`, with the quotient exact. It has the sign of `b`.
pub fn modulo(a: Decimal, b: Decimal) -> Result<Decimal, Gap> {
    if b.is_zero() {
        return Err(Gap::DivisionByZero);
    }
    let scale = a.scale().max(b.scale());
    let wide = |n: Decimal| I256::new(n.mantissa()) * power(scale - n.scale());
    fit((wide(a) % wide(b) + wide(b)) % wide(b), I256::ONE, scale)
}

/// `base` to a whole power, by squaring: at most 64 products of 38 digits, rounded to 28 at the end.
pub fn raise(base: Decimal, exponent: Decimal) -> Result<Decimal, Gap> {
    let exponent = i32::try_from(whole(exponent)?).map_err(|_| Gap::Overflow)?;
    if base.is_zero() && exponent != 0 {
        return if exponent < 0 { Err(Gap::DivisionByZero) } else { Ok(Decimal::ZERO) };
    }
    let mut result = Long { digits: I256::ONE, scale: 0 };
    let mut square = Long { digits: I256::new(base.mantissa()), scale: base.scale().into() };
    let mut rest = exponent.unsigned_abs();
    while rest > 0 {
        if rest % 2 == 1 {
            result = result.times(square);
        }
        square = square.times(square);
        rest /= 2;
    }
    if exponent < 0 {
        result = Long::cut(power(2 * LONG_DIGITS) / result.digits, i64::from(2 * LONG_DIGITS) - result.scale);
    }
    let fitted = match result.scale {
        -28..0 => fit(result.digits * power(-result.scale as u32), I256::ONE, 0),
        ..0 => Err(Gap::Overflow),
        0..=70 => fit(result.digits, I256::ONE, result.scale as u32),
        _ => Ok(Decimal::ZERO),
    };
    fitted.map(|n| n.normalize())
}

/// `digits` divided by ten to the power of `scale`. Two of them multiply within 256 bits.
#[derive(Clone, Copy)]
struct Long {
    digits: I256,
    scale: i64,
}

impl Long {
    /// Keeps the first 37 or 38 digits.
    fn cut(digits: I256, scale: i64) -> Self {
        // log10(2) is just under 0.30103.
        let at_most = (256 - digits.abs().leading_zeros()) * 30_103 / 100_000 + 1;
        let dropped = at_most.saturating_sub(LONG_DIGITS);
        Self { digits: digits / power(dropped), scale: scale - i64::from(dropped) }
    }

    fn times(self, other: Self) -> Self {
        Self::cut(self.digits * other.digits, self.scale + other.scale)
    }
}

fn power(exponent: u32) -> I256 {
    I256::new(10).pow(exponent)
}

/// `numerator / denominator`, read at `scale`, with the most places that fit. The denominator is positive.
fn fit(numerator: I256, denominator: I256, scale: u32) -> Result<Decimal, Gap> {
    for dropped in scale.saturating_sub(DIGITS)..=scale {
        let divisor = denominator * power(dropped);
        let (quotient, twice_rest) = (numerator.abs() / divisor, numerator.abs() % divisor * 2);
        let up = twice_rest > divisor || (twice_rest == divisor && quotient % 2 == 1);
        let magnitude = quotient + I256::from(up);
        if magnitude < LIMIT {
            return from_parts((magnitude * numerator.signum()).as_i128(), scale - dropped).ok_or(Gap::Overflow);
        }
    }
    Err(Gap::Overflow)
}

#[cfg(test)]
mod tests {
    use lineage_proof::value::number::{parse, parse_sent};

    use super::*;

    fn n(text: &str) -> Decimal {
        parse(text).unwrap()
    }

    #[test]
    fn parsing_keeps_places_and_refuses_what_it_would_round() {
        for (text, kept) in [("300.10", "300.10"), ("-1.5e2", "-150"), ("25E-3", "0.025"), ("-0", "0"), ("+7", "7")] {
            assert_eq!(n(text).to_string(), kept);
        }
        assert_eq!(n("1.00000000000000000000000000000000"), Decimal::ONE);
        for text in ["", "-", "1,5", "1.2.3", "--1", "1e", "0x10", "1_000", " 1", "1e28", "1e-29", "1.-2"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_double_that_is_sent_is_rounded_to_fit() {
        for (text, fitted) in [
            ("1.2345678901234567e-13", "0.0000000000001234567890123457"),
            ("-2.5e-28", "-0.0000000000000000000000000002"),
            ("-4.9e-324", "0"),
            ("300.10", "300.10"),
        ] {
            assert_eq!(parse_sent(text).unwrap().to_string(), fitted);
        }
        for text in ["1e28", "0.12345678901234567890123456789", "1.23456789012345678e-13"] {
            assert!(parse_sent(text).is_err(), "{text}");
        }
    }

    #[test]
    fn results_round_once_to_even() {
        assert_eq!(divide(n("2"), n("3")), Ok(n("0.666666666667")));
        assert_eq!(divide(n("1"), n("-8")), Ok(n("-0.125")));
        assert_eq!(divide(n("0.0000000000025"), n("1")), Ok(n("0.000000000002")));
        assert_eq!(add(n("9999999999999999999999999998"), n("0.5")), Ok(n("9999999999999999999999999998")));
        assert_eq!(multiply(n("1.000000000000000000000000001"), n("1.5")), Ok(n("1.500000000000000000000000002")));
        assert_eq!(round(n("2.345"), n("2")), Ok(n("2.34")));
    }

    #[test]
    fn only_a_whole_part_that_does_not_fit_is_an_error() {
        assert_eq!(add(n("9999999999999999999999999999"), n("0.5")), Err(Gap::Overflow));
        assert_eq!(multiply(n("1e-20"), n("1e-20")), Ok(n("0")));
        assert_eq!(divide(n("1"), n("0")), Err(Gap::DivisionByZero));
    }
}

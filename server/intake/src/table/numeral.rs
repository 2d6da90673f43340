//! A number as people and spreadsheets write it, with each reading that it allows.

use super::spelling::{DecimalMark, narrowed};

/// Any other word beside a number may be a unit or a multiple, such as `kg` or `Mio`, and so is refused.
const CURRENCIES: &str = "$ € £ ¥ ￥ ₹ ₩ ₽ ₺ ₪ ₫ ฿ ₱ ₴ ₦ 円 元 US$ A$ AU$ C$ CA$ HK$ MX$ NZ$ R$ S$ Fr. Ft Kč kr kr. Rp Rs Rs. zł \
    AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EUR GBP HKD HUF IDR ILS INR JPY KRW MXN NOK NZD PHP PLN RON RUB SAR SEK \
    SGD THB TRY UAH USD VND ZAR";

#[derive(Debug)]
pub struct Numeral {
    /// As a JSON number, if it can be read with a decimal point.
    pub with_point: Option<String>,
    /// Likewise, with a decimal comma.
    pub with_comma: Option<String>,
    pub currency: Option<String>,
    pub is_percentage: bool,
    /// Whether it has only digits, marks and a leading sign.
    pub is_bare: bool,
}

impl Numeral {
    pub fn parse(text: &str) -> Option<Self> {
        let text = narrowed(text);
        let (before, body, after) = split(&text)?;
        let around = format!("{before} {after}");
        let is_bracketed = before.contains('(') && after.contains(')');
        let signs = around.matches(['-', '+']).count() + usize::from(is_bracketed);
        let brackets = around.matches(['(', ')']).count();
        let percents = around.matches('%').count();
        let word = around.replace(['-', '+', '(', ')', '%'], " ");
        let currency = Some(word.trim()).filter(|word| !word.is_empty());
        let (digits, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
        let is_sound = signs <= 1
            && brackets == 2 * usize::from(is_bracketed)
            && percents + usize::from(currency.is_some()) <= 1
            && currency.is_none_or(is_currency)
            && (exponent.is_empty() || (percents == 0 && exponent[1..].parse::<i16>().is_ok()));
        let sign = if is_bracketed || around.contains('-') { "-" } else { "" };
        let scale = if percents == 1 { "e-2" } else { exponent };
        let reading = |mark| Some(format!("{sign}{}{scale}", ungrouped(digits, mark, exponent.is_empty())?));
        let numeral = Self {
            with_point: reading('.'),
            with_comma: reading(','),
            currency: currency.map(String::from),
            is_percentage: percents == 1,
            is_bare: matches!(before, "" | "-" | "+") && after.is_empty(),
        };
        (is_sound && (numeral.with_point.is_some() || numeral.with_comma.is_some())).then_some(numeral)
    }

    /// The decimal mark that its writer must have meant.
    pub fn mark(&self) -> Option<DecimalMark> {
        match (&self.with_point, &self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.mark().is_none() && self.with_point != self.with_comma
    }
}

fn is_currency(word: &str) -> bool {
    CURRENCIES.split_whitespace().any(|known| known == word)
}

/// A spreadsheet's accounting format writes zero as a dash beside the currency.
pub fn is_accounting_zero(text: &str) -> bool {
    text.strip_prefix('-').or(text.strip_suffix('-')).is_some_and(|rest| is_currency(rest.trim()))
}

/// What stands before the digits, the digits with their marks, and what follows.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let mut start = text.find(|c: char| c.is_ascii_digit())?;
    let mut end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    // The point of `.5` is a decimal mark, and that of `Rs.5` is not.
    if text[..start].strip_suffix(['.', ',']).is_some_and(|rest| !rest.ends_with(char::is_alphabetic)) {
        start -= 1;
    }
    if matches!(&text[end..], "." | ",") {
        end += 1;
    }
    Some((&text[..start], &text[start..end], &text[end..]))
}

/// The digits with a decimal point and nothing between thousands, if `mark` can be their decimal mark.
fn ungrouped(digits: &str, mark: char, may_be_grouped: bool) -> Option<String> {
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let point = if fraction.is_empty() { "" } else { "." };
    if !are_digits(fraction) {
        return None;
    }
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Some(format!("{whole}{point}{fraction}"));
    };
    let groups: Vec<_> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    // India groups by twos above the thousands: 12,34,567.
    let is_grouped_by =
        |size: usize| (1..=size).contains(&first.len()) && middle.iter().all(|group| group.len() == size);
    let is_grouped = may_be_grouped
        && ".,' ".contains(separator)
        && groups.iter().all(|group| are_digits(group))
        && !first.starts_with('0')
        && last.len() == 3
        && (is_grouped_by(3) || (separator == ',' && is_grouped_by(2)));
    is_grouped.then(|| format!("{}{point}{fraction}", groups.concat()))
}

//! Cells that are read as numbers or as spans of time.

use jiff::{Span, SpanRelativeTo};
use lineage_proof::value::{Decimal, number};

use super::CellReader;
use crate::table::column::ColumnPath;
use crate::table::numeral::{Numeral, is_accounting_zero};
use crate::table::spelling::{DecimalMark, shown};
use crate::table::survey::Seen;

const MARK_FLAGS: &str = "--decimal comma or --decimal point";

impl CellReader<'_> {
    pub(super) fn number(&self, text: &str, source: &[ColumnPath]) -> Result<Decimal, String> {
        let Some(numeral) = Numeral::parse(text) else {
            return if is_accounting_zero(text) { Ok(Decimal::ZERO) } else { self.decimal(text, source) };
        };
        if numeral.currency.is_some()
            && let Seen::Both(one, another) = self.habits(source).currency
        {
            let cause = format!("the column has amounts in both {one} and {another}");
            return Err(format!("{cause}; give the currency a column of its own, or map this one as text"));
        }
        let mark = match (numeral.mark(), self.spelling.decimal) {
            (_, Some(stated)) if numeral.is_ambiguous() => stated,
            (_, None) if numeral.is_ambiguous() => self.settle(text, &numeral, source)?,
            (Some(DecimalMark::Comma), Some(DecimalMark::Point)) => {
                return Err(format!("{} does not fit --decimal point", shown(text)));
            }
            (mark, _) => mark.unwrap_or(DecimalMark::Point),
        };
        let digits = if mark == DecimalMark::Point { numeral.with_point } else { numeral.with_comma };
        let value = self.decimal(&digits.unwrap_or_default(), source)?;
        if numeral.is_percentage {
            self.note(source, "percent", || format!("{} is read as {value}", shown(text)));
        }
        if mark == DecimalMark::Comma && !self.has_semicolons && self.habits(source).groups_with_commas {
            self.note(source, "marks", || {
                format!("{} is read as {value}, though other cells have commas between thousands", shown(text))
            });
        }
        Ok(value)
    }

    /// The decimal mark of `1,250` or `1.250`.
    fn settle(&self, text: &str, numeral: &Numeral, source: &[ColumnPath]) -> Result<DecimalMark, String> {
        let habits = self.habits(source);
        let written = if text.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
        let usual = if self.has_semicolons { DecimalMark::Comma } else { DecimalMark::Point };
        // The delimiter alone suggests that this is a fraction.
        let is_usual = numeral.is_bare && written == usual;
        // People who write decimal commas also type 80.25, so that alone does not outweigh the semicolons.
        let outweighs_delimiter = usual == DecimalMark::Point || habits.groups_with_commas;
        match habits.mark {
            Seen::Only(mark) if !is_usual || mark == usual => Ok(mark),
            Seen::Only(mark) if outweighs_delimiter && self.corrects() => Ok(mark),
            _ if is_usual => {
                self.has_guessed.set(self.has_guessed() || !self.reads_as_first_release.get());
                self.note(source, "mark", || {
                    let (whole, flag) =
                        (text.replace([',', '.'], ""), if text.contains(',') { "point" } else { "comma" });
                    let guess = format!("{} is read as a fraction, a thousand times less than {whole}", shown(text));
                    format!("{guess}, and that is a guess; if {whole} is meant, pass --decimal {flag}")
                });
                Ok(usual)
            }
            _ => Err(format!(
                "{} may be a fraction or have a mark between thousands, and its column does not show which; pass {MARK_FLAGS}",
                shown(text)
            )),
        }
    }

    /// From the digits of a JSON number.
    pub(super) fn decimal(&self, digits: &str, source: &[ColumnPath]) -> Result<Decimal, String> {
        number::parse(digits).or_else(|_| {
            let rounded = number::parse_sent(digits)?;
            self.note(source, "rounded", || {
                format!("{} is rounded to {rounded}, since a number has 28 places", shown(digits))
            });
            Ok(rounded)
        })
    }

    /// Seconds, from a number of them, `01:30:00`, `3 days 04:05:06` or `PT90M`.
    pub(super) fn duration(&self, text: &str, source: &[ColumnPath]) -> Result<Decimal, String> {
        let Ok(span) = text.parse::<Span>() else { return self.number(text, source) };
        let exact = span.to_duration(SpanRelativeTo::days_are_24_hours());
        let exact = exact.map_err(|_| format!("{} has no fixed length, since months and years differ", shown(text)))?;
        let seconds = number::from_parts(exact.as_nanos(), 9).ok_or_else(|| format!("{} is too long", shown(text)))?;
        Ok(seconds.normalize())
    }
}

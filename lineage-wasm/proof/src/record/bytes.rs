//! The binary encoding of values, and the primitives under every format of ours.

use crate::value::{Day, Gap, Life, MAX_MEMBERS, Name, Row, RowKey, Time, Value, number};

const MAX_DEPTH: usize = 8;
const GAPS: [Gap; 10] = [
    Gap::Withheld,
    Gap::Erased,
    Gap::Unloaded,
    Gap::Null,
    Gap::Overflow,
    Gap::DivisionByZero,
    Gap::MissingRow,
    Gap::Mismatch,
    Gap::NoMatch,
    Gap::Overlap,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

pub const CUT_OFF: Malformed = Malformed("the bytes are cut off");

/// Unsigned LEB128.
pub fn put_number(out: &mut Vec<u8>, number: impl Into<u128>) {
    let mut rest = number.into();
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

fn put_signed(out: &mut Vec<u8>, number: i128) {
    put_number(out, ((number << 1) ^ (number >> 127)) as u128);
}

/// A length, then the bytes.
pub fn put_bytes(out: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    put_number(out, bytes.as_ref().len() as u64);
    out.extend_from_slice(bytes.as_ref());
}

pub fn put_value(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Null => out.push(0),
        Value::Bool(flag) => out.push(1 + u8::from(*flag)),
        Value::Number(number) => {
            out.extend([3, number.scale() as u8]);
            put_signed(out, number.mantissa());
        }
        Value::Text(text) | Value::Json(text) => {
            out.push(if matches!(value, Value::Text(_)) { 4 } else { 7 });
            put_bytes(out, text.as_bytes());
        }
        Value::Time(time) => {
            out.push(5);
            put_signed(out, time.seconds().into());
            put_number(out, time.subsecond());
        }
        Value::List(items) => {
            out.push(6);
            put_number(out, items.len() as u64);
            items.iter().for_each(|item| put_value(out, item));
        }
        Value::Gap(gap) => out.extend([8, GAPS.iter().position(|known| known == gap).unwrap_or(0) as u8]),
        Value::Date(day) => {
            out.push(9);
            put_signed(out, day.number().into());
        }
        Value::Record(members) => {
            out.push(10);
            put_number(out, members.len() as u64);
            for (name, member) in members.iter() {
                put_bytes(out, name.as_bytes());
                put_value(out, member);
            }
        }
    }
}

/// A row without its key, as derived state stores it.
pub fn put_row(out: &mut Vec<u8>, row: &Row) {
    out.push(row.life as u8);
    [row.born.0, row.born.1.into(), row.last].into_iter().for_each(|number| put_number(out, number));
    put_bytes(out, row.added_by.as_bytes());
    put_value(out, &row.owner.clone().into());
    for (name, value) in &row.fields {
        put_bytes(out, name.as_bytes());
        put_value(out, value);
    }
}

/// The bytes not yet read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..count).ok_or(CUT_OFF)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        self.take(N)?.try_into().map_err(|_| CUT_OFF)
    }

    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.0.split_off_first().copied().ok_or(CUT_OFF)
    }

    /// Only the shortest spelling of a number is accepted, so equal values have equal bytes.
    #[inline]
    pub fn number<T: TryFrom<u128>>(&mut self) -> Result<T, Malformed> {
        let out_of_range = |_| Malformed("a number is out of range");
        if let [small @ 0..0x80, rest @ ..] = self.0 {
            self.0 = rest;
            return T::try_from((*small).into()).map_err(out_of_range);
        }
        self.long_number().and_then(|number| T::try_from(number).map_err(out_of_range))
    }

    fn long_number(&mut self) -> Result<u128, Malformed> {
        let mut number = 0;
        for shift in (0..126).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte == 0 && shift > 0 {
                break;
            } else if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed("a number is badly encoded"))
    }

    fn signed(&mut self) -> Result<i128, Malformed> {
        self.number::<u128>().map(|number| (number >> 1) as i128 ^ -((number & 1) as i128))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()?).map_err(|_| Malformed("a text is not UTF-8"))
    }

    pub fn value(&mut self) -> Result<Value, Malformed> {
        self.nested(0)
    }

    /// Reads all that is left as one value.
    pub fn whole_value(mut self) -> Result<Value, Malformed> {
        let value = self.value()?;
        if self.is_empty() { Ok(value) } else { Err(Malformed("bytes follow a value")) }
    }

    fn nested(&mut self, depth: usize) -> Result<Value, Malformed> {
        let value = match self.byte()? {
            0 => Some(Value::Null),
            flag @ (1 | 2) => Some(Value::Bool(flag == 2)),
            3 => {
                let scale = self.byte()?;
                number::from_parts(self.signed()?, scale.into()).map(Value::Number)
            }
            4 => Some(Value::text(self.text()?)),
            5 => {
                let (seconds, nanos) = (self.signed()?, self.number()?);
                i64::try_from(seconds).ok().and_then(|seconds| Time::new(seconds, nanos)).map(Value::Time)
            }
            6 if depth < MAX_DEPTH => {
                let count: usize = self.number()?;
                let mut items = Vec::with_capacity(count.min(128));
                for _ in 0..count {
                    items.push(self.nested(depth + 1)?);
                }
                Some(Value::List(items))
            }
            7 => Some(Value::Json(self.text()?.into())),
            8 => GAPS.get(usize::from(self.byte()?)).copied().map(Value::Gap),
            9 => i64::try_from(self.signed()?).ok().and_then(Day::from_number).map(Value::Date),
            10 if depth < MAX_DEPTH => Some(self.record(depth)?),
            _ => None,
        };
        value.ok_or(Malformed("a value cannot be read"))
    }

    /// A name may stand only once, or two readers could take different members for it.
    fn record(&mut self, depth: usize) -> Result<Value, Malformed> {
        let count: usize = self.number()?;
        if count > MAX_MEMBERS {
            return Err(Malformed("a record value has too many members"));
        }
        let mut members: Vec<(Name, Value)> = Vec::with_capacity(count);
        for _ in 0..count {
            let name = self.text()?;
            if members.iter().any(|(known, _)| known == name) {
                return Err(Malformed("a record value has a name twice"));
            }
            members.push((name.into(), self.nested(depth + 1)?));
        }
        Ok(Value::Record(members.into()))
    }

    /// Reads all that is left as a row.
    pub fn row(mut self, key: RowKey) -> Result<Row, Malformed> {
        let life = [Life::Ghost, Life::Live, Life::Removed].get(usize::from(self.byte()?)).copied();
        let mut row = Row {
            key,
            life: life.ok_or(Malformed("a row cannot be read"))?,
            born: (self.number()?, self.number()?),
            last: self.number()?,
            added_by: self.text()?.into(),
            owner: self.value()?.as_text().cloned(),
            fields: Vec::with_capacity(8),
        };
        while !self.is_empty() {
            row.fields.push((Name::new(self.text()?), self.value()?));
        }
        Ok(row)
    }
}

//! A translated expression, with FEEL's logic of null written out.
//!
//! FEEL gives null where the rule language gives an error: for `null + 1`, `null < 1` and `1 / 0`. So a term carries
//! the tests under which it is not null, and they are gathered in front of it:
//! `a / b` becomes `if(a != null and b != null and b != 0, a / b, null)`.

use std::fmt;

use lineage_proof::value::Value;

use super::code::Code;
use super::{Refusal, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is always null.
    Null,
    Number,
    Text,
    Bool,
    Date,
    List(Box<Kind>),
    Record(Vec<(String, Kind)>),
}

impl Kind {
    /// The kind that holds the values of both.
    pub fn with(&self, other: &Self) -> Result<Self> {
        match (self, other) {
            (Self::Null, kind) | (kind, Self::Null) => Ok(kind.clone()),
            (Self::List(a), Self::List(b)) => Ok(Self::List(a.with(b)?.into())),
            (Self::Record(a), Self::Record(b)) if a.iter().map(|(name, _)| name).eq(b.iter().map(|(name, _)| name)) => {
                let fields = a.iter().zip(b).map(|((name, a), (_, b))| Ok((name.clone(), a.with(b)?)));
                fields.collect::<Result<_>>().map(Self::Record)
            }
            _ if self == other => Ok(self.clone()),
            _ => Err(Refusal::unsupported(format!("{other} in the place of {self}"))),
        }
    }

    /// Its name in a domain file, if a parameter or a column can have it.
    pub fn declared(&self) -> Option<&'static str> {
        match self {
            Self::Number => Some("number"),
            Self::Text => Some("text"),
            Self::Bool => Some("bool"),
            Self::Date => Some("date"),
            Self::List(item) if **item == Self::Text => Some("list"),
            _ => None,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::List(item) => 1 + item.size(),
            Self::Record(fields) => fields.iter().map(|(name, kind)| name.len() + kind.size()).sum(),
            _ => 1,
        }
    }
}

/// In FEEL's words.
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Number => out.write_str("a number"),
            Self::Text => out.write_str("a string"),
            Self::Bool => out.write_str("a boolean"),
            Self::Date => out.write_str("a date"),
            Self::List(_) => out.write_str("a list"),
            Self::Record(fields) => {
                let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
                write!(out, "a context of {}", names.join(", "))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: Kind,
    /// It is null unless all of these hold. Each may rely on those before it.
    needs: Vec<Code>,
    /// Its value when they do.
    pub body: Code,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Literal(Value),
    /// A parameter or a named value.
    Name,
    /// The body gives null by itself, so testing it means computing it twice.
    Nullable,
    /// The body is an error where the term is null.
    Guarded,
    /// Three-valued logic, as the tests under which it is true and under which it is false.
    Logic {
        is_true: Code,
        is_false: Code,
    },
}

fn choice(test: Code, yes: Code, no: Code) -> Code {
    Code::call("if", [test, yes, no])
}

impl Term {
    pub fn literal(value: Value) -> Self {
        let kind = match value {
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::Date(_) => Kind::Date,
            _ => Kind::Null,
        };
        let needs = if kind == Kind::Null { vec![Code::truth(false)] } else { Vec::new() };
        Self { kind, needs, body: Code::literal(&value), form: Form::Literal(value) }
    }

    pub fn null() -> Self {
        Self::literal(Value::Null)
    }

    /// A term that is never null.
    pub fn certain(kind: Kind, body: Code) -> Self {
        Self { kind, needs: Vec::new(), body, form: Form::Guarded }
    }

    pub fn nullable(kind: Kind, body: Code) -> Self {
        Self { kind, needs: vec![body.binary("!=", &Code::null())], body, form: Form::Nullable }
    }

    pub fn parameter(kind: Kind, name: &str) -> Self {
        Self { form: Form::Name, ..Self::nullable(kind, Code::name(name)) }
    }

    /// Stands for this term, once a value of that name holds it.
    pub fn named(&self, name: &str) -> Self {
        let mut named = Self::parameter(self.kind.clone(), name);
        named.needs.retain(|_| self.may_be_null());
        if self.kind == Kind::Null { Self::null() } else { named }
    }

    /// An operation that gives null if any of its operands is.
    pub fn over(operands: &[&Self], kind: Kind, body: Code) -> Self {
        if operands.iter().any(|operand| operand.kind == Kind::Null) {
            return Self::null();
        }
        let needs = operands.iter().flat_map(|operand| operand.needs.clone()).collect();
        Self { kind, needs, body, form: Form::Guarded }
    }

    /// Null as well unless `test` holds.
    pub fn provided(mut self, test: Code) -> Self {
        if self.kind != Kind::Null {
            self.needs.push(test);
        }
        self
    }

    /// `None` unless it is a record with such a field.
    pub fn field(&self, name: &str) -> Option<Self> {
        let Kind::Record(fields) = &self.kind else { return None };
        let (_, kind) = fields.iter().find(|(own, _)| own == name)?;
        let body = self.body.member(name);
        Some(match kind {
            Kind::Null => Self::null(),
            _ => Self::over(&[self], kind.clone(), body.clone()).provided(body.binary("!=", &Code::null())),
        })
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let Form::Literal(value) = &self.form { Some(value) } else { None }
    }

    pub fn may_be_null(&self) -> bool {
        !self.needs.is_empty()
    }

    /// Whether a name would make it no shorter.
    pub fn is_short(&self) -> bool {
        matches!(self.form, Form::Literal(_) | Form::Name)
    }

    /// Whether its guard repeats all of it.
    pub fn repeats_itself(&self) -> bool {
        matches!(self.form, Form::Nullable | Form::Logic { .. })
    }

    /// About how many bytes it holds.
    pub fn size(&self) -> usize {
        self.kind.size() + self.needs.iter().chain([&self.body]).map(|code| code.text.len()).sum::<usize>()
    }

    fn is_present(&self) -> Code {
        Code::all(self.needs.clone())
    }

    pub fn is_absent(&self) -> Code {
        match self.form {
            _ if !self.may_be_null() => Code::truth(false),
            Form::Guarded => self.is_present().inverted(),
            _ => self.body.binary("=", &Code::null()),
        }
    }

    /// The whole expression, which gives null where FEEL does.
    pub fn code(&self) -> Code {
        match self.form {
            _ if self.kind == Kind::Null => Code::null(),
            Form::Guarded if self.may_be_null() => choice(self.is_present(), self.body.clone(), Code::null()),
            _ => self.body.clone(),
        }
    }

    /// A test that is never null: whether this boolean is `wanted`.
    pub fn is(&self, wanted: bool) -> Code {
        match &self.form {
            Form::Literal(value) => Code::truth(*value == Value::Bool(wanted)),
            Form::Logic { is_true, is_false } => (if wanted { is_true } else { is_false }).clone(),
            Form::Name | Form::Nullable if self.may_be_null() => self.body.binary("=", &Code::truth(wanted)),
            _ => {
                let test = if wanted { self.body.clone() } else { self.body.inverted() };
                Code::all(self.needs.iter().cloned().chain([test]))
            }
        }
    }

    fn logic(operands: &[Self], is_true: Code, is_false: Code) -> Self {
        if !operands.iter().any(Self::may_be_null) {
            return Self::certain(Kind::Bool, is_true);
        }
        let otherwise = choice(is_false.clone(), Code::truth(false), Code::null());
        let body = choice(is_true.clone(), Code::truth(true), otherwise);
        Self { form: Form::Logic { is_true, is_false }, ..Self::nullable(Kind::Bool, body) }
    }

    /// FEEL's `and`: false if any is false, true if all are true, and otherwise null.
    pub fn all(operands: &[Self]) -> Self {
        let are = |wanted| operands.iter().map(move |operand| operand.is(wanted));
        Self::logic(operands, Code::all(are(true)), Code::any(are(false)))
    }

    pub fn any(operands: &[Self]) -> Self {
        let are = |wanted| operands.iter().map(move |operand| operand.is(wanted));
        Self::logic(operands, Code::any(are(true)), Code::all(are(false)))
    }

    pub fn inverted(&self) -> Self {
        match self.form {
            Form::Logic { .. } => Self::logic(std::slice::from_ref(self), self.is(false), self.is(true)),
            _ => Self::over(&[self], Kind::Bool, self.body.inverted()),
        }
    }

    /// FEEL's `if`, which takes `no` for a test that is null.
    pub fn choice(test: &Self, yes: &Self, no: &Self) -> Result<Self> {
        let body = choice(test.is(true), yes.code(), no.code());
        Ok(match yes.kind.with(&no.kind)? {
            Kind::Null => Self::null(),
            kind if yes.may_be_null() || no.may_be_null() => Self::nullable(kind, body),
            kind => Self::certain(kind, body),
        })
    }
}

//! Calls: of knowledge models, and of those of FEEL's built-in functions that the rule language can state exactly.

use lineage_proof::value::{Day, Value};

use super::code::Code;
use super::expression::{find, unless_zero};
use super::feel::Argument;
use super::term::{Kind, Term};
use super::translator::{Operand, Scope, Translator};
use super::{Refusal, Result};

/// A function that differs from ours only in its name and in giving null for null.
fn renamed(name: &str) -> Option<(&'static str, &'static [Kind], Kind)> {
    use Kind::{Bool, Number, Text};
    Some(match name {
        "abs" => ("abs", &[Number], Number),
        "floor" => ("floor", &[Number], Number),
        "ceiling" => ("ceiling", &[Number], Number),
        "decimal" => ("round", &[Number, Number], Number),
        "round half up" => ("round_half_up", &[Number, Number], Number),
        "modulo" => ("mod", &[Number, Number], Number),
        "string length" => ("len", &[Text], Number),
        "upper case" => ("upper", &[Text], Text),
        "lower case" => ("lower", &[Text], Text),
        "contains" => ("contains", &[Text, Text], Bool),
        "starts with" => ("starts_with", &[Text, Text], Bool),
        "ends with" => ("ends_with", &[Text, Text], Bool),
        _ => return None,
    })
}

/// A date, or a duration of whole days or of years and months.
pub fn temporal<'a>(text: &str) -> Result<Operand<'a>> {
    if let Ok(day) = text.parse::<Day>() {
        return Ok(Term::literal(Value::Date(day)).into());
    }
    let count = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(u64::from);
    let period = text.strip_prefix('P').and_then(|rest| match (rest.strip_suffix('D'), rest.split_once('Y')) {
        (Some(days), _) => Some(format!("{} days", count(days)?)),
        (_, Some((years, ""))) => Some(format!("{} years", count(years)?)),
        (_, Some((years, months))) => {
            Some(format!("{} months", 12 * count(years)? + count(months.strip_suffix('M')?)?))
        }
        _ => Some(format!("{} months", count(rest.strip_suffix('M')?)?)),
    });
    period
        .map(|period| Operand::Period(Code::atom(period)))
        .ok_or_else(|| Refusal::unsupported(format!("{text:?}, which is neither a date nor whole days or months,")))
}

impl<'a> Translator<'a> {
    pub fn call(
        &mut self,
        name: &str,
        arguments: Vec<Argument<Operand<'a>>>,
        scope: &Scope<'a>,
    ) -> Result<Operand<'a>> {
        match find(scope, name) {
            Some(Operand::KnowledgeModel(model)) => return self.apply(*model, arguments),
            Some(Operand::Unsupported(construct)) => return Err(Refusal::unsupported(construct)),
            _ if arguments.iter().any(|argument| argument.name.is_some()) => {
                let construct =
                    format!("a call with named arguments of `{name}`, which is no required knowledge model,");
                return Err(Refusal::unsupported(construct));
            }
            _ => {}
        }
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.settled(argument.value)).collect();
        let term = match (name, &arguments[..]) {
            ("date" | "duration", [Operand::Term(text)]) if let Some(Value::Text(text)) = text.as_literal() => {
                return match (name, temporal(text)?) {
                    ("date", date @ Operand::Term(_)) => Ok(date),
                    ("duration", period @ Operand::Period(_)) => Ok(period),
                    _ => Err(Refusal::new(format!("{text:?} is not a {name}"))),
                };
            }
            ("today", []) => Term::certain(Kind::Date, Code::atom("date(now)")),
            ("not", [only]) => self.typed(only.clone(), &Kind::Bool)?.inverted(),
            ("count", [Operand::List(items)]) => Term::literal((items.len() as u64).into()),
            ("count", [Operand::Term(list)]) if matches!(list.kind, Kind::List(_)) => {
                let list = self.guardable(list.clone())?;
                Term::over(&[&list], Kind::Number, Code::call("len", [list.body.clone()]))
            }
            ("list contains", [list, item]) => self.list_contains(list.clone(), item.clone())?,
            ("min" | "max" | "sum" | "mean" | "all" | "any", [Operand::List(items)]) if !items.is_empty() => {
                self.fold(name, items.clone())?
            }
            ("min" | "max" | "sum" | "mean" | "all" | "any", [_, _, ..]) => self.fold(name, arguments)?,
            _ => self.built_in(name, arguments)?,
        };
        Ok(term.into())
    }

    fn built_in(&mut self, name: &str, arguments: Vec<Operand<'a>>) -> Result<Term> {
        let Some((ours, kinds, result)) = renamed(name).filter(|(_, kinds, _)| kinds.len() == arguments.len()) else {
            return Err(Refusal::unsupported(format!("this call of the function `{name}`")));
        };
        let terms = arguments.into_iter().zip(kinds).map(|(argument, kind)| self.operand(argument, kind));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        let body = Code::call(ours, terms.iter().map(|term| term.body.clone()));
        let term = Term::over(&terms.iter().collect::<Vec<_>>(), result, body);
        Ok(if let ("modulo", [_, divisor]) = (name, &terms[..]) { unless_zero(term, divisor) } else { term })
    }

    fn list_contains(&mut self, list: Operand<'a>, item: Operand<'a>) -> Result<Term> {
        if let Operand::List(items) = list {
            let equal = items.into_iter().map(|each| self.binary("=", item.clone(), each));
            return Ok(Term::any(&equal.collect::<Result<Vec<_>>>()?));
        }
        let list = self.operand(list, &Kind::List(Kind::Text.into()))?;
        let item = self.operand(item, &Kind::Text)?;
        let is_given = Code::all([item.is_absent().inverted()].into_iter().filter(|_| item.may_be_null()));
        let found = Code::all([is_given, Code::call("contains", [list.body.clone(), item.body.clone()])]);
        Ok(Term::over(&[&list], Kind::Bool, found))
    }

    /// A function of items that are written out.
    fn fold(&mut self, name: &str, items: Vec<Operand<'a>>) -> Result<Term> {
        if matches!(name, "all" | "any") {
            let (_, terms) = self.alike(items, Some(&Kind::Bool))?;
            return Ok(if name == "all" { Term::all(&terms) } else { Term::any(&terms) });
        }
        let terms = items.into_iter().map(|item| self.operand(item, &Kind::Number)).collect::<Result<Vec<_>>>()?;
        let bodies = terms.iter().map(|term| term.body.clone());
        let sum = || bodies.clone().reduce(|sum, next| sum.binary("+", &next)).unwrap_or_else(Code::null);
        let body = match name {
            "min" => Code::call("least", bodies.clone()),
            "max" => Code::call("greatest", bodies.clone()),
            "mean" => sum().binary("/", &Code::atom(terms.len().to_string())),
            _ => sum(),
        };
        Ok(Term::over(&terms.iter().collect::<Vec<_>>(), Kind::Number, body))
    }
}

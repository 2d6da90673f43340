//! Holds values to the types that a model declares.
//!
//! DMN turns a value of the wrong type into null. Here a wrong type stops the conversion, and a value that is not
//! among the allowed ones fails a check, so that such a null is never taken for an answer.

use super::code::Code;
use super::feel;
use super::term::{Kind, Term};
use super::translator::{Operand, Scope, Translator, fresh, word};
use super::types::{Declared, Shape};
use super::xml::Element;
use super::{Refusal, Result};

impl<'a> Translator<'a> {
    /// Declares the parameters of an input: one, or one for each field of a structure.
    pub fn input(&mut self, name: &str, declared: &Declared<'a>) -> Result<Operand<'a>> {
        let kind = match &declared.shape {
            Shape::Structure(_) if !declared.constraints.is_empty() => {
                return Err(Refusal::unsupported("a constraint on a whole structure"));
            }
            Shape::Structure(fields) => {
                let mut entries = Vec::new();
                for (field, declared) in fields {
                    self.learn_field(field);
                    entries.push((field.clone(), self.input(&format!("{name}.{field}"), declared)?));
                }
                return Ok(Operand::Context(entries));
            }
            Shape::Simple(kind) => Some(kind.clone()),
            Shape::List(item) if item.simple() == Some(&Kind::Text) && item.constraints.is_empty() => {
                Some(Kind::List(Kind::Text.into()))
            }
            _ => None,
        };
        self.parameter(name, kind.as_ref(), false)?;
        match &declared.shape {
            Shape::List(_) if kind.is_none() => {
                Ok(Operand::Unsupported(format!("the input `{name}`, a list of anything but plain strings,")))
            }
            _ => self.conform(Operand::Untyped(name.to_owned()), declared),
        }
    }

    pub fn conform(&mut self, operand: Operand<'a>, declared: &Declared<'a>) -> Result<Operand<'a>> {
        let operand = match (&declared.shape, self.settled(operand)) {
            (_, Operand::Term(term)) if term.kind == Kind::Null => return Ok(term.into()),
            (_, unsupported @ Operand::Unsupported(_)) => return Ok(unsupported),
            (Shape::Unsupported(construct), _) => return Ok(Operand::Unsupported(construct.clone())),
            (Shape::Any, operand) => operand,
            (Shape::Simple(kind), operand) => self.typed(operand, kind)?.into(),
            (Shape::Structure(_), Operand::Untyped(name)) => self.input(&name, declared)?,
            (Shape::Structure(fields), operand) => self.conform_fields(operand, fields)?,
            (Shape::List(item), operand) => self.conform_items(operand, item)?,
        };
        declared.constraints.iter().try_fold(operand, |operand, tests| {
            let term = self.term(operand, None)?;
            self.allow(term, *tests).map(Operand::Term)
        })
    }

    fn conform_fields(&mut self, operand: Operand<'a>, fields: &[(String, Declared<'a>)]) -> Result<Operand<'a>> {
        let operand = match operand {
            Operand::Term(term) => self.guardable(term)?.into(),
            other => other,
        };
        for (name, declared) in fields {
            let field = self.member(operand.clone(), name)?;
            self.conform(field, declared)?;
        }
        Ok(operand)
    }

    /// The language cannot test each item of a list, so they must be known: written out, or the rows of a table.
    fn conform_items(&mut self, operand: Operand<'a>, item: &Declared<'a>) -> Result<Operand<'a>> {
        if let Operand::List(items) = operand {
            return items.into_iter().map(|each| self.conform(each, item)).collect::<Result<_>>().map(Operand::List);
        }
        let list = self.term(operand, item.simple().map(|kind| Kind::List(kind.clone().into())).as_ref())?;
        let Kind::List(kind) = &list.kind else {
            return Err(Refusal::unsupported(format!("{} in the place of a list", list.kind)));
        };
        match (self.outcomes.get(&list.body.text).cloned(), &item.shape) {
            (Some(outcomes), _) => outcomes.into_iter().try_for_each(|each| self.conform(each, item).map(drop))?,
            (None, Shape::Any) if item.constraints.is_empty() => {}
            (None, Shape::Simple(wanted)) if item.constraints.is_empty() => _ = wanted.with(kind)?,
            _ => return Err(Refusal::unsupported("a constraint on the items of a computed list")),
        }
        Ok(list.into())
    }

    /// Adds a check that `term` is null or passes the unary tests of `element`, unless it always does.
    pub fn allow(&mut self, term: Term, element: Element<'a>) -> Result<Term> {
        let scope = Scope::new();
        let source = element.feel()?;
        let tests = feel::tests(&source, &self.vocabulary(&scope, None)).map_err(|refusal| refusal.at(element))?;
        let Some(tests) = tests.filter(|_| term.kind != Kind::Null) else { return Ok(term) };
        let term = self.guardable(term)?;
        let present = Term::certain(term.kind.clone(), term.body.clone());
        let tests = self.resolve(&tests, &present.clone().into(), &scope).map_err(|refusal| refusal.at(element))?;
        let verdict = |outcome: &Operand| match outcome {
            Operand::Term(term) if term.kind == Kind::Null => Some(true),
            Operand::Term(term) => tests.verdict(term.as_literal()?),
            _ => None,
        };
        let is_allowed = match self.outcomes.get(&term.body.text).filter(|_| !matches!(term.kind, Kind::List(_))) {
            Some(outcomes) => outcomes.iter().all(|outcome| verdict(outcome) == Some(true)).then_some(true),
            None => verdict(&term.clone().into()),
        };
        match is_allowed {
            Some(true) => return Ok(term),
            Some(false) => return Err(Refusal::new(format!("{} is not among {source}", term.body.text))),
            None => {}
        }
        let passes = self.passes(present.into(), &tests).map_err(|refusal| refusal.at(element))?;
        let check = Code::any([term.is_absent(), passes.is(true)]);
        let checks = &mut self.file.checks;
        if checks.iter().all(|(_, known)| *known != check) {
            let subject = if term.is_short() { &term.body.text } else { self.decision };
            let name = fresh(&format!("{}_allowed", word(subject)), |name| checks.iter().any(|(own, _)| own == name));
            checks.push((name, check));
        }
        Ok(term)
    }
}

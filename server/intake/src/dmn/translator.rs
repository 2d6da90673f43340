//! What a translation keeps as it goes: the file so far, and what FEEL's names stand for.

use lineage_proof::value::{Map, Set};

use super::code::Code;
use super::feel::Vocabulary;
use super::file::{File, Parameter};
use super::term::{Kind, Term};
use super::xml::{Dialect, Element};
use super::{Refusal, Result};

const MAX_NAME: usize = 128;
/// Bounds the recursion, which a knowledge model that calls itself would never end.
const MAX_DEPTH: usize = 100;
/// In bytes of code made. Each call of a knowledge model is written out, so a small model can stand for a vast one.
const MAX_WORK: usize = 16 << 20;

/// What a FEEL expression stands for. Only a term can be written into the file.
#[derive(Clone)]
pub enum Operand<'a> {
    Term(Term),
    Context(Vec<(String, Operand<'a>)>),
    List(Vec<Operand<'a>>),
    /// An input that has no declared type, and takes the one that its first use needs.
    Untyped(String),
    /// A fixed number of days or months.
    Period(Code),
    KnowledgeModel(Element<'a>),
    /// It stops the conversion only if it is used.
    Unsupported(String),
}

/// Later names hide earlier ones.
pub type Scope<'a> = Vec<(String, Operand<'a>)>;

impl Operand<'_> {
    fn size(&self) -> usize {
        match self {
            Self::Term(term) => term.size(),
            Self::Context(entries) => entries.iter().map(|(name, entry)| 1 + name.len() + entry.size()).sum(),
            Self::List(items) => items.iter().map(|item| 1 + item.size()).sum(),
            _ => 1,
        }
    }
}

impl From<Term> for Operand<'_> {
    fn from(term: Term) -> Self {
        Self::Term(term)
    }
}

pub struct Translator<'a> {
    pub definitions: Element<'a>,
    pub dialect: Dialect,
    pub file: File,
    /// The decision being translated, after which its helping values are named.
    pub decision: &'a str,
    /// The names of values, and of the decisions still to come.
    pub taken: Set<String>,
    /// The names that may follow a dot.
    pub fields: Vec<String>,
    /// By the code that calls a table or names its result: what each of its rows gives.
    pub outcomes: Map<String, Vec<Operand<'a>>>,
    depth: usize,
    work: usize,
}

pub fn check_name(name: &str) -> Result<()> {
    if name.len() > MAX_NAME || name.contains(|c: char| c == '`' || c.is_control()) {
        let rule = format!("a name has at most {MAX_NAME} bytes, and no backtick or control character");
        return Err(Refusal::new(format!("{name:?} cannot be translated: {rule}")));
    }
    Ok(())
}

/// `wanted`, with a number after it if that is needed to make it new.
pub fn fresh(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = &wanted[..wanted.floor_char_boundary(MAX_NAME - 8)];
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|count| format!("{stem}_{count}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// The letters and digits of `text`, as a name that needs no backticks.
pub fn word(text: &str) -> String {
    let pieces = text.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty());
    let word = pieces.collect::<Vec<_>>().join("_");
    if word.starts_with(char::is_alphabetic) { word } else { format!("_{word}") }
}

impl<'a> Translator<'a> {
    pub fn new(definitions: Element<'a>) -> Self {
        Self {
            definitions,
            dialect: definitions.dialect(),
            file: File::default(),
            decision: "",
            taken: Set::default(),
            fields: Vec::new(),
            outcomes: Map::default(),
            depth: 0,
            work: 0,
        }
    }

    pub fn vocabulary<'s>(&'s self, scope: &'s Scope, tested: Option<&'s str>) -> Vocabulary<'s> {
        Vocabulary { names: scope.iter().map(|(name, _)| name.as_str()).collect(), fields: &self.fields, tested }
    }

    pub fn learn_field(&mut self, name: &str) {
        if !self.fields.iter().any(|known| known == name) {
            self.fields.push(name.to_owned());
        }
    }

    /// Translates one level deeper, within the limits.
    pub fn nested(&mut self, translate: impl FnOnce(&mut Self) -> Result<Operand<'a>>) -> Result<Operand<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(Refusal::unsupported(format!("recursion, or logic that nests deeper than {MAX_DEPTH},")));
        }
        self.depth += 1;
        let operand = translate(self)?;
        self.depth -= 1;
        self.work += 32 + operand.size();
        if self.work > MAX_WORK {
            return Err(Refusal::new("the model is too large once its calls and its tests for null are written out"));
        }
        Ok(operand)
    }

    /// Adds a value of exactly this name, and gives the term that reads it.
    pub fn define(&mut self, name: &str, term: &Term) -> Result<Term> {
        check_name(name)?;
        self.taken.insert(name.to_owned());
        self.file.values.push((name.to_owned(), term.code()));
        let named = term.named(name);
        if let Some(outcomes) = self.outcomes.get(&term.body.text).cloned() {
            self.outcomes.insert(named.body.text.clone(), outcomes);
        }
        Ok(named)
    }

    /// Computes a term once, in a helping value, unless a name would be no shorter.
    pub fn keep(&mut self, part: &str, operand: Operand<'a>) -> Result<Operand<'a>> {
        match operand {
            Operand::Term(term) => self.keep_term(part, term).map(Operand::Term),
            other => Ok(other),
        }
    }

    pub fn keep_term(&mut self, part: &str, term: Term) -> Result<Term> {
        if term.is_short() {
            return Ok(term);
        }
        let is_taken = |name: &str| self.taken.contains(name) || self.file.parameter(name).is_some();
        self.define(&fresh(&format!("{}.{part}", self.decision), is_taken), &term)
    }

    /// Declares an input, or notes more about one that is declared.
    pub fn parameter(&mut self, name: &str, kind: Option<&Kind>, is_read: bool) -> Result<()> {
        check_name(name)?;
        if self.taken.contains(name) {
            return Err(Refusal::new(format!("`{name}` names both an input and a decision; rename one")));
        }
        let kind = kind.filter(|kind| kind.declared().is_some()).cloned();
        match self.file.parameters.iter_mut().find(|parameter| parameter.name == name) {
            Some(known) => {
                known.kind = known.kind.take().or(kind);
                known.is_read |= is_read;
            }
            None => self.file.parameters.push(Parameter { name: name.to_owned(), kind, is_read }),
        }
        Ok(())
    }

    /// An input that was untyped may have been given a type since.
    pub fn settled(&self, operand: Operand<'a>) -> Operand<'a> {
        let Operand::Untyped(name) = &operand else { return operand };
        match self.file.parameter(name).and_then(|parameter| parameter.kind.clone()) {
            Some(kind) => Term::parameter(kind, name).into(),
            None => operand,
        }
    }

    /// `hint` is the kind that an untyped input would need here.
    pub fn term(&mut self, operand: Operand<'a>, hint: Option<&Kind>) -> Result<Term> {
        match self.settled(operand) {
            Operand::Term(term) => Ok(term),
            Operand::Untyped(name) => match hint.filter(|kind| kind.declared().is_some()) {
                Some(kind) => self.parameter(&name, Some(kind), true).map(|()| Term::parameter(kind.clone(), &name)),
                None => Err(Refusal::new(format!("the type of the input `{name}` is not known; declare it"))),
            },
            Operand::Context(entries) => {
                let mut fields = Vec::new();
                for (name, entry) in entries {
                    check_name(&name)?;
                    fields.push((name, self.term(entry, None)?));
                }
                let kind = Kind::Record(fields.iter().map(|(name, term)| (name.clone(), term.kind.clone())).collect());
                Ok(Term::certain(kind, Code::record(fields.iter().map(|(name, term)| (name.as_str(), term.code())))))
            }
            Operand::List(items) => {
                let (kind, items) = self.alike(items, None)?;
                Ok(Term::certain(Kind::List(kind.into()), Code::list(items.iter().map(Term::code))))
            }
            Operand::Period(_) => Err(Refusal::unsupported("a duration that is not added to a date")),
            Operand::KnowledgeModel(_) => Err(Refusal::unsupported("a function used as a value")),
            Operand::Unsupported(construct) => Err(Refusal::unsupported(construct)),
        }
    }

    /// Terms that must be of one kind, and that kind.
    pub fn alike(&mut self, operands: Vec<Operand<'a>>, wanted: Option<&Kind>) -> Result<(Kind, Vec<Term>)> {
        let mut kind = wanted.cloned().unwrap_or(Kind::Null);
        for operand in &operands {
            if let Operand::Term(term) = self.settled(operand.clone()) {
                kind = kind.with(&term.kind)?;
            }
        }
        let mut terms = Vec::new();
        for operand in operands {
            let term = self.term(operand, Some(&kind))?;
            kind = kind.with(&term.kind)?;
            terms.push(term);
        }
        Ok((kind, terms))
    }

    pub fn typed(&mut self, operand: Operand<'a>, kind: &Kind) -> Result<Term> {
        let term = self.term(operand, Some(kind))?;
        kind.with(&term.kind).map(|_| term)
    }

    /// A term that can be tested for null without computing it twice.
    pub fn guardable(&mut self, term: Term) -> Result<Term> {
        if term.repeats_itself() { self.keep_term("part", term) } else { Ok(term) }
    }

    /// An operand of an operation that needs a value of `kind`.
    pub fn operand(&mut self, operand: Operand<'a>, kind: &Kind) -> Result<Term> {
        let term = self.typed(operand, kind)?;
        self.guardable(term)
    }
}

//! The types that a model declares.

use super::term::Kind;
use super::xml::Element;
use super::{Refusal, Result};

const MAX_DEPTH: usize = 16;
/// A structure may name another many times over, so the size of the whole has a limit of its own.
const MAX_PARTS: usize = 10_000;

#[derive(Clone, Default)]
pub struct Declared<'a> {
    pub shape: Shape<'a>,
    /// Each holds unary tests that a value must pass.
    pub constraints: Vec<Element<'a>>,
}

#[derive(Clone, Default)]
pub enum Shape<'a> {
    #[default]
    Any,
    Simple(Kind),
    List(Box<Declared<'a>>),
    Structure(Vec<(String, Declared<'a>)>),
    /// It stops the conversion only if a decision uses a value of it.
    Unsupported(String),
}

impl<'a> Declared<'a> {
    /// The type that `element` names in its `typeRef`.
    pub fn of(element: Option<Element<'a>>, definitions: Element<'a>) -> Result<Self> {
        let Some((element, name)) = element.and_then(|element| Some((element, element.attribute("typeRef")?))) else {
            return Ok(Self::default());
        };
        Reader { definitions, parts: 0 }.named(name, 0).map_err(|refusal| refusal.at(element))
    }

    pub fn simple(&self) -> Option<&Kind> {
        if let Shape::Simple(kind) = &self.shape { Some(kind) } else { None }
    }
}

impl<'a> From<Shape<'a>> for Declared<'a> {
    fn from(shape: Shape<'a>) -> Self {
        Self { shape, constraints: Vec::new() }
    }
}

struct Reader<'a> {
    definitions: Element<'a>,
    parts: usize,
}

impl<'a> Reader<'a> {
    fn named(&mut self, name: &str, depth: usize) -> Result<Declared<'a>> {
        // DMN 1.1 writes a qualified name: `feel:string`, or `{namespace}tLoan`.
        let local = name.rsplit([':', '}']).next().unwrap_or(name);
        let mut items = self.definitions.all("itemDefinition");
        if let Some(item) = items.find(|item| item.attribute("name").is_some_and(|own| own == name || own == local)) {
            return self.item(item, depth + 1);
        }
        let shape = match local {
            // The last three are Camunda's.
            "number" | "integer" | "long" | "double" => Shape::Simple(Kind::Number),
            "string" => Shape::Simple(Kind::Text),
            "boolean" => Shape::Simple(Kind::Bool),
            "date" => Shape::Simple(Kind::Date),
            "" | "Any" | "any" | "<Undefined>" | "context" => Shape::Any,
            "list" => Shape::List(Box::default()),
            _ => Shape::Unsupported(format!("the type `{name}`")),
        };
        Ok(shape.into())
    }

    fn item(&mut self, item: Element<'a>, depth: usize) -> Result<Declared<'a>> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(Refusal::unsupported(format!("a type of over {MAX_PARTS} parts")));
        }
        if depth > MAX_DEPTH {
            return Ok(Shape::Unsupported(format!("a type that nests deeper than {MAX_DEPTH}")).into());
        }
        let mut declared = match item.child("typeRef") {
            _ if item.child("itemComponent").is_some() => {
                let field = |part: Element<'a>| Ok((part.name()?.to_owned(), self.item(part, depth + 1)?));
                Shape::Structure(item.all("itemComponent").map(field).collect::<Result<_>>()?).into()
            }
            Some(name) => self.named(&name.content(), depth)?,
            None => Declared::default(),
        };
        declared.constraints.extend(item.child("allowedValues"));
        if item.attribute("isCollection") == Some("true") {
            declared = Shape::List(declared.into()).into();
        }
        // Unlike `allowedValues`, this is about a collection as a whole (DMN 1.5).
        declared.constraints.extend(item.child("typeConstraint"));
        Ok(declared)
    }
}

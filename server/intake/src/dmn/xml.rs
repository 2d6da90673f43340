//! The elements of a model. Each version of DMN has a namespace of its own, and the same names in it.

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, Node};

use super::{Refusal, Result};

/// The children of a decision, a context's entry or a binding that are not its logic.
const NOT_LOGIC: [&str; 18] = [
    "description",
    "extensionElements",
    "question",
    "allowedAnswers",
    "variable",
    "parameter",
    "formalParameter",
    "binding",
    "informationRequirement",
    "knowledgeRequirement",
    "authorityRequirement",
    "supportedObjective",
    "impactedPerformanceIndicator",
    "decisionMaker",
    "decisionOwner",
    "usingProcess",
    "usingTask",
    "importedValues",
];

/// Whose editor wrote the model. Camunda's engines name inputs and decisions in ways of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Standard,
    Camunda7,
    Camunda8,
}

/// A byte-order mark settles the encoding, and else the XML declaration does (XML 1.0, section 4.3.3).
pub fn decode(bytes: &[u8]) -> Result<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = head.strip_prefix("<?xml").and_then(|rest| rest.split("?>").next());
    let label = declaration.and_then(|text| text.split_once("encoding")?.1.split(['"', '\'']).nth(1));
    let declared = label.and_then(|label| Encoding::for_label(label.as_bytes())).map(Encoding::output_encoding);
    let (text, encoding, is_damaged) = declared.unwrap_or(UTF_8).decode(bytes);
    match text.lines().position(|line| is_damaged && line.contains('\u{fffd}')) {
        Some(line) => {
            Err(Refusal::new(format!("line {} is not {}; save the file as UTF-8", line + 1, encoding.name())))
        }
        None => Ok(text.into_owned()),
    }
}

pub fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text).map_err(|error| {
        // It looks like a space, and comes with text pasted from a page.
        let line = text.lines().nth(error.pos().row as usize - 1).unwrap_or_default();
        let advice = if line.contains('\u{a0}') { " (that line has a no-break space; retype it)" } else { "" };
        Refusal::new(format!("this is not valid XML: {error}{advice}"))
    })
}

#[derive(Clone, Copy, PartialEq)]
pub struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn definitions(document: &'a Document<'a>) -> Result<Self> {
        let root = Self(document.root_element());
        let namespace = root.0.tag_name().namespace().unwrap_or_default();
        if root.tag() == "definitions" && namespace.contains("omg.org/spec/DMN/") {
            return Ok(root);
        }
        Err(Refusal::new(format!("this is not a DMN model: it starts with <{}> of {namespace:?}", root.tag())))
    }

    pub fn dialect(self) -> Dialect {
        let namespaces = self.0.namespaces().map(|namespace| namespace.uri());
        let is_camunda = namespaces.chain(self.attribute("namespace")).any(|uri| uri.contains("//camunda.org/"));
        match self.attribute("executionPlatform") {
            Some("Camunda Cloud") => Dialect::Camunda8,
            _ if is_camunda => Dialect::Camunda7,
            _ => Dialect::Standard,
        }
    }

    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// An empty attribute counts as absent, since editors write both.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let named = self.0.attributes().filter(|attribute| attribute.name() == name);
        let own = named.min_by_key(|attribute| attribute.namespace().is_some())?;
        Some(own.value().trim()).filter(|value| !value.is_empty())
    }

    pub fn name(self) -> Result<&'a str> {
        self.attribute("name").ok_or_else(|| self.refusal(format!("<{}> has no name", self.tag())))
    }

    /// Those of DMN itself, without an editor's extensions and the diagram.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let namespace = self.0.tag_name().namespace();
        self.0.children().filter(move |child| child.is_element() && child.tag_name().namespace() == namespace).map(Self)
    }

    pub fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &'static str) -> Option<Self> {
        self.all(tag).next()
    }

    /// The boxed expression in it.
    pub fn logic(self) -> Option<Self> {
        self.children().find(|child| !NOT_LOGIC.contains(&child.tag()))
    }

    pub fn content(self) -> String {
        let pieces = self.0.children().filter(Node::is_text).filter_map(|piece| piece.text());
        pieces.collect::<String>().trim().to_owned()
    }

    /// What its `<text>` holds.
    pub fn text(self) -> String {
        self.child("text").map(Self::content).unwrap_or_default()
    }

    /// Its text, which must be FEEL.
    pub fn feel(self) -> Result<String> {
        let language = self.0.ancestors().find_map(|node| Self(node).attribute("expressionLanguage"));
        match language.filter(|language| !language.to_ascii_lowercase().contains("feel")) {
            Some(language) => Err(Refusal::unsupported(format!("the language {language:?}")).at(self)),
            None if self.child("importedValues").is_some() => Err(Refusal::unsupported("<importedValues>").at(self)),
            None => Ok(self.text()),
        }
    }

    pub fn refusal(self, message: impl Into<String>) -> Refusal {
        Refusal::new(message).at(self)
    }

    pub fn parent(self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    /// The element under `<definitions>` that holds it.
    pub fn owner(self) -> Self {
        let root = self.0.document().root_element();
        self.0.ancestors().find(|node| node.parent() == Some(root)).map_or(self, Self)
    }

    /// Its line and its owner.
    pub fn place(self) -> String {
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        let owner = self.owner();
        let name = owner.attribute("name").or(owner.attribute("id")).unwrap_or_default();
        format!("line {line}, {} {name:?}", owner.tag())
    }
}

//! Walks a model: its inputs, then each decision after those that it requires.

use lineage_proof::value::{Map, Set};

use super::file::File;
use super::table::Hit;
use super::term::Term;
use super::translator::{Operand, Scope, Translator};
use super::types::Declared;
use super::xml::{Dialect, Element};
use super::{Refusal, Result};

const MAX_DECISIONS: usize = 1_000;

pub fn translate(definitions: Element) -> Result<File> {
    if let Some(import) = definitions.child("import") {
        return Err(Refusal::unsupported("an import of another file").at(import));
    }
    let mut waiting: Vec<Element> = definitions.all("decision").collect();
    if !(1..=MAX_DECISIONS).contains(&waiting.len()) {
        return Err(Refusal::new(format!("the model has {} decisions; it needs 1 to {MAX_DECISIONS}", waiting.len())));
    }
    let mut walk = Walk { translator: Translator::new(definitions), done: Map::default() };
    for decision in &waiting {
        if !walk.translator.taken.insert(name_of(*decision)?.to_owned()) {
            return Err(decision.refusal("another decision has this name"));
        }
    }
    for input in definitions.all("inputData") {
        walk.input(input).map_err(|refusal| refusal.at(input))?;
    }
    while let Some(first) = waiting.first() {
        let is_done = |required: Element| walk.done.contains_key(id_in(required));
        let Some(ready) = waiting.iter().position(|decision| required(*decision, "requiredDecision").all(is_done))
        else {
            required(*first, "requiredDecision").try_for_each(|link| walk.translator.follow(link).map(drop))?;
            return Err(first.refusal("it rests on decisions that require each other, or on one that is missing"));
        };
        let decision = waiting.remove(ready);
        walk.decision(decision).map_err(|refusal| refusal.at(decision))?;
    }
    walk.translator.file.settle_structures()
}

/// Camunda's editor lets a decision go without a name.
fn name_of(element: Element<'_>) -> Result<&str> {
    element.name().or_else(|refusal| element.attribute("id").ok_or(refusal))
}

fn required<'a>(element: Element<'a>, tag: &'static str) -> impl Iterator<Item = Element<'a>> {
    element.children().flat_map(move |requirement| requirement.all(tag))
}

fn id_in(link: Element<'_>) -> &str {
    link.attribute("href").unwrap_or_default().rsplit('#').next().unwrap_or_default()
}

/// An element's name, and its variable's, which an editor may have left different.
fn names_of(element: Element<'_>) -> impl Iterator<Item = &str> {
    element
        .child("variable")
        .and_then(|variable| variable.attribute("name"))
        .into_iter()
        .chain(element.attribute("name"))
}

fn bind<'a>(scope: &mut Scope<'a>, names: impl IntoIterator<Item = &'a str>, operand: &Operand<'a>) {
    scope.extend(names.into_iter().map(|name| (name.to_owned(), operand.clone())));
}

impl<'a> Translator<'a> {
    fn follow(&self, link: Element<'a>) -> Result<Element<'a>> {
        let id = id_in(link);
        let found = self.definitions.children().find(|element| element.attribute("id") == Some(id));
        found.ok_or_else(|| link.refusal(format!("it requires {id:?}, which is not in this file")))
    }

    /// The knowledge models that a decision or another knowledge model may call.
    pub fn knowledge(&self, element: Element<'a>) -> Result<Scope<'a>> {
        let mut scope = Scope::new();
        for link in required(element, "requiredKnowledge") {
            let model = self.follow(link)?;
            let operand = match model.tag() {
                "businessKnowledgeModel" => Operand::KnowledgeModel(model),
                tag => Operand::Unsupported(format!("a call of a <{tag}>")),
            };
            bind(&mut scope, names_of(model), &operand);
        }
        Ok(scope)
    }
}

struct Walk<'a> {
    translator: Translator<'a>,
    /// The inputs and the decisions so far, by id.
    done: Map<&'a str, Operand<'a>>,
}

impl<'a> Walk<'a> {
    fn declared(&self, element: Element<'a>) -> Result<Declared<'a>> {
        Declared::of(element.child("variable"), self.translator.definitions)
    }

    fn input(&mut self, input: Element<'a>) -> Result<()> {
        let declared = self.declared(input)?;
        // Camunda's inputs are only drawn. Its expressions name the variables that they read.
        let is_drawing = self.translator.dialect != Dialect::Standard && declared.simple().is_none();
        if !is_drawing {
            let operand = self.translator.input(input.name()?, &declared)?;
            self.done.insert(input.attribute("id").unwrap_or_default(), operand);
        }
        Ok(())
    }

    fn decision(&mut self, decision: Element<'a>) -> Result<()> {
        let name = name_of(decision)?;
        self.translator.decision = name;
        let logic = decision.logic().ok_or_else(|| Refusal::new("it has no logic; give it some, or remove it"))?;
        let scope = self.scope(decision)?;
        let declared = self.declared(decision)?;
        let result = self.translator.boxed(logic, &scope)?;
        let result = self.translator.term(result, declared.simple())?;
        let value = self.translator.define(name, &result)?;
        self.translator.conform(value.clone().into(), &declared).and_then(|fit| self.translator.term(fit, None))?;
        if result.as_literal().is_none() {
            self.translator.file.decisions.push(name.to_owned());
        }
        self.done.insert(decision.attribute("id").unwrap_or_default(), value.into());
        Ok(())
    }

    fn scope(&self, decision: Element<'a>) -> Result<Scope<'a>> {
        let mut scope = self.translator.knowledge(decision)?;
        if self.translator.dialect != Dialect::Standard {
            self.camunda_names(decision, &mut scope)?;
            return Ok(scope);
        }
        for link in required(decision, "requiredInput").chain(required(decision, "requiredDecision")) {
            let element = self.translator.follow(link)?;
            self.done.get(id_in(link)).into_iter().for_each(|operand| bind(&mut scope, names_of(element), operand));
        }
        Ok(scope)
    }

    /// Camunda 7 reads a required decision by the names of its outputs, and Camunda 8 by its id. In 7, the decisions
    /// that those require are in scope as well.
    fn camunda_names(&self, decision: Element<'a>, scope: &mut Scope<'a>) -> Result<()> {
        let mut links: Vec<Element> = required(decision, "requiredDecision").collect();
        let direct: Set<&str> = links.iter().copied().map(id_in).collect();
        let mut seen = Set::default();
        let mut names = Scope::new();
        while let Some(link) = links.pop() {
            let id = id_in(link);
            let Some(Operand::Term(value)) = self.done.get(id).filter(|_| seen.insert(id)) else { continue };
            let other = self.translator.follow(link)?;
            links.extend(required(other, "requiredDecision"));
            let variable = other.child("variable").and_then(|variable| variable.attribute("name"));
            if self.translator.dialect == Dialect::Camunda8 {
                let indirect = || Operand::Unsupported(format!("reading `{id}` without requiring it"));
                let operand = if direct.contains(id) { value.clone().into() } else { indirect() };
                bind(&mut names, variable.into_iter().filter(|name| *name != id).chain([id]), &operand);
            } else if let Some(table) = other.child("decisionTable") {
                names.extend(outputs(table, value)?);
            } else {
                bind(&mut names, variable, &value.clone().into());
            }
        }
        for (name, operand) in &names {
            let is_shared = names.iter().filter(|(other, _)| other == name).count() > 1;
            let shared = || Operand::Unsupported(format!("`{name}`, which two required decisions give,"));
            scope.push((name.clone(), if is_shared { shared() } else { operand.clone() }));
        }
        Ok(())
    }
}

/// Each output of a table by its name, where `value` is the table's result.
fn outputs<'a>(table: Element<'a>, value: &Term) -> Result<Scope<'a>> {
    let gives_a_list = Hit::of(table)?.gives_a_list();
    let is_single = table.all("output").count() == 1;
    let output = |name: &str| match value.field(name) {
        _ if gives_a_list => Operand::Unsupported(format!("`{name}`, a list of Camunda's rule results,")),
        Some(field) if !is_single => field.into(),
        _ => value.clone().into(),
    };
    let names = table.all("output").filter_map(|output| output.attribute("name"));
    Ok(names.map(|name| (name.to_owned(), output(name))).collect())
}

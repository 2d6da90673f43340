//! From a definition in JSON to a checked [`Domain`].

mod always;
mod cases;
mod constants;
mod intents;
mod node;
mod roles;
mod tables;
mod values;

use std::cell::Cell;
use std::sync::Arc;

use lineage_proof::value::{Name, Time, Type, Value};
pub(super) use node::pointer_to;
use node::{Node, Read};
#[cfg(feature = "yaml")]
pub(super) use tables::in_files;

use super::{
    Controller, Domain, Entity, Field, Invariant, InvariantTest, Problem, Retention, Term, flow, hazards, lint,
    secrets, ways,
};
use crate::language::{Edition, Schema, Scope, suggest};

const TYPES: [(&str, Type); 6] = [
    ("text", Type::Text),
    ("number", Type::Number),
    ("bool", Type::Bool),
    ("time", Type::Time),
    ("list", Type::List),
    ("json", Type::Json),
];
const ADD_EDITION: &str = "add `edition: 2` to the domain file";
const FIELD_KEYS: [&str; 5] = ["type", "label", "unit", "personal", "protected"];
const RESERVED: [&str; 14] =
    ["me", "now", "today", "row", "grant", "true", "false", "null", "and", "or", "not", "in", "for", "where"];
/// What `failedCheck` says of the stages themselves.
const STAGE_NAMES: [&str; 11] = [
    "role",
    "row_access",
    "parent",
    "review",
    "grant",
    "effect",
    "unique_id",
    "references",
    "irreversible",
    "not_standing",
    "erased",
];

/// What the parts of a file may refer to.
struct Context<'a> {
    root: Node<'a>,
    /// Holds the entities so far.
    domain: &'a Domain,
    scope: Scope<'a>,
    roles: Vec<&'a str>,
    intents: Vec<&'a str>,
    /// A logged version may lack its secret rules.
    logged: bool,
}

impl Domain {
    pub fn from_definition(mut definition: serde_json::Value) -> Result<Self, Problem> {
        let tests = definition.as_object_mut().and_then(|keys| keys.shift_remove("tests")).unwrap_or_default();
        // Edition 1 is logged without the key, which its verifiers do not know.
        if let Some(keys) = definition.as_object_mut() {
            keys.retain(|key, value| key != "edition" || !(value.is_null() || *value == 1));
        }
        let mut domain = Self::read(definition, false)?.with_public()?;
        flow::refuse_misuse(&domain)?;
        always::refuse_misuse(&domain)?;
        domain.cases = cases::cases(&domain, &tests)?;
        domain.warnings =
            [flow::warnings(&domain), ways::warnings(&domain), hazards::warnings(&domain), lint::warnings(&domain)]
                .concat();
        domain.warnings.extend(secrets::warnings(&domain));
        domain.warnings.extend(always::warnings(&domain));
        Ok(domain)
    }

    pub(super) fn read(definition: serde_json::Value, logged: bool) -> Read<Self> {
        let root = Node { json: &definition, pointer: String::new() };
        root.only(&[
            "domain",
            "edition",
            "effective",
            "title",
            "timezone",
            "controller",
            "open",
            "explain",
            "reviewWithin",
            "secondReviewer",
            "retention",
            "constants",
            "tables",
            "entities",
            "roles",
            "intents",
            "invariants",
            "tests",
        ])?;
        let edition = edition(&root)?;
        let keys = |key| Ok(root.get(key).entries()?.into_iter().map(|(name, _)| name).collect::<Vec<_>>());
        let entity_names: Vec<_> = keys("entities")?;
        let entities =
            root.get("entities").named()?.into_iter().map(|(name, node)| entity(name, &node, &entity_names, edition));
        let mut domain = Self {
            name: domain_name(&root.need("domain")?)?,
            edition,
            effective: root.get("effective").optional(time)?,
            title: root.get("title").text()?,
            timezone: root.get("timezone").optional(Node::name)?.unwrap_or("UTC".into()),
            controller: root.get("controller").optional(controller)?,
            open: root.flag("open")?,
            reasons_only: root.get("explain").optional(reasons_only)?.unwrap_or(false),
            review_within: root.get("reviewWithin").optional(term)?.unwrap_or_default(),
            second_reviewer: root.flag("secondReviewer")?,
            retention: retention(&root.get("retention"), Retention::default())?,
            constants: constants::constants(&root, logged)?,
            tables: tables::tables(&root, logged)?,
            entities: entities.collect::<Read<_>>()?,
            ..Self::default()
        };
        let aggregates = Cell::new(0);
        let scope = Scope::new(&domain, &aggregates);
        let context = Context {
            root: root.clone(),
            domain: &domain,
            scope,
            roles: keys("roles")?,
            intents: keys("intents")?,
            logged,
        };
        let (roles, invariants) = (context.roles()?, context.invariants()?);
        let intents = context.intents(&invariants)?;
        (domain.roles, domain.invariants, domain.intents) = (roles, invariants, intents);
        flow::mark_erasable(&mut domain);
        domain.indexes = flow::indexes(&domain);
        domain.running_totals = flow::running_totals(&domain);
        Ok(Self { definition, ..domain })
    }

    pub fn is_valid_name(name: &str) -> bool {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.bytes().all(allowed)
            && name.len() <= 64
            && name != "global"
    }
}

fn edition(root: &Node) -> Read<Edition> {
    let node = root.get("edition");
    match node.json.as_u64() {
        Some(2) => return Ok(Edition::Two),
        Some(1) => {}
        _ if node.is_absent() => {}
        _ => {
            let problem = node.problem(format!("this version of Lineage knows no edition {}", node.json));
            return Err(problem.advising("write `edition: 2`, without quotes"));
        }
    }
    match ["effective", "constants", "tables", "explain", "reviewWithin", "secondReviewer", "retention"]
        .into_iter()
        .find(|key| root.json.get(key).is_some())
    {
        Some(key) => Err(root.get(key).problem(format!("edition 1 has no `{key}`")).on_key().advising(ADD_EDITION)),
        None => Ok(Edition::One),
    }
}

fn time(node: &Node) -> Read<Time> {
    let text = node.json.as_str().map_or_else(|| node.json.to_string(), str::to_owned);
    text.parse().map_err(|message: String| node.problem(message))
}

fn domain_name(node: &Node) -> Read<Name> {
    let name = node.name()?;
    let advice = "use up to 64 of a-z, 0-9, _ and -, starting with a letter; `global` is taken";
    if Domain::is_valid_name(&name) {
        Ok(name)
    } else {
        Err(node.problem(format!("`{name}` cannot name a domain")).advising(advice))
    }
}

fn reasons_only(explain: &Node) -> Read<bool> {
    Ok(explain.one_of("way to explain", &["reasons", "rules"])? == "reasons")
}

fn term(node: &Node) -> Read<Term> {
    let advice = "write from 1 to 999 days, weeks, months or years: 30 days";
    Term::parse(&node.string()?).ok_or_else(|| node.problem("this is not a length of time").advising(advice))
}

/// A term that it does not give is `inherited`.
fn retention(node: &Node, inherited: Retention) -> Read<Retention> {
    let keep = node.only(&["keep", "erase"])?.get("keep").optional(term)?.or(inherited.keep);
    let erase = node.get("erase").optional(term)?.or(inherited.erase);
    let end = |term: Term| term.after(Time::default().day());
    if keep.zip(erase).is_some_and(|(keep, erase)| end(erase) < end(keep)) {
        return Err(node.problem("`erase` comes before `keep` has passed").advising("make `erase` the longer one"));
    }
    Ok(Retention { keep, erase })
}

fn controller(node: &Node) -> Read<Controller> {
    if node.json.is_string() {
        return Ok(Controller { name: node.string()?, contact: None, address: None });
    }
    let optional = |key| node.get(key).optional(Node::string);
    let name = node.only(&["name", "contact", "address"])?.need("name")?.string()?;
    Ok(Controller { name, contact: optional("contact")?, address: optional("address")? })
}

fn entity(name: Name, node: &Node, entities: &[&str], edition: Edition) -> Read<Entity> {
    node.only(&["label", "fields", "owner"])?;
    if TYPES.iter().any(|(word, _)| name == *word) {
        return Err(node
            .problem(format!("`{name}` is a type"))
            .on_key()
            .advising("start the entity's name with a capital"));
    }
    let mut fields = Vec::new();
    for (name, node) in node.get("fields").named()? {
        if name == "id" {
            return Err(node.problem("every row has an `id` already").on_key().advising("remove this field"));
        }
        fields.push(field(name, &node, &FIELD_KEYS, entities, edition)?);
    }
    let texts: Vec<_> =
        fields.iter().filter(|field| field.kind == Type::Text).map(|field| field.name.as_str()).collect();
    let owners = node.get("owner").some_of("text field", &texts)?;
    Ok(Entity { name, label: node.get("label").text()?, fields, owners })
}

/// A type alone, or a mapping with `keys`.
fn field(name: Name, node: &Node, keys: &[&str], entities: &[&str], edition: Edition) -> Read<Field> {
    let kind_node = if node.json.is_string() { node.clone() } else { node.only(keys)?.need("type")? };
    let word = kind_node.name()?;
    let kind = match TYPES.iter().find(|(known, _)| word == *known) {
        Some((_, kind)) => kind.clone(),
        None if entities.contains(&word.as_str()) => Type::Reference(word),
        // No word is newly reserved, so an entity named `date` comes first.
        None if word == "date" && edition == Edition::Two => Type::Date,
        None if word == "date" => return Err(kind_node.problem("edition 1 has no type `date`").advising(ADD_EDITION)),
        None => {
            let date = (edition == Edition::Two).then_some("date");
            let known = TYPES.iter().map(|(word, _)| *word).chain(date).chain(entities.iter().copied());
            return Err(kind_node.problem(format!("there is no type `{word}`")).suggesting(suggest(&word, known)));
        }
    };
    let (personal, protected) = (node.flag("personal")?, node.flag("protected")?);
    let (label, unit) = (node.get("label").text()?, node.get("unit").optional(Node::name)?);
    let never_personal = edition != Edition::One && *node.get("personal").json == false;
    Ok(Field { name, kind, label, unit, personal, protected, erasable: personal, never_personal })
}

/// The name of a check or an invariant, which must tell it from all that `failedCheck` could otherwise mean.
fn check_name<'a>(node: &Node, mut taken: impl Iterator<Item = &'a Name>) -> Read<Name> {
    let node = node.need("name")?;
    let name = node.name()?;
    if STAGE_NAMES.contains(&name.as_str()) || taken.any(|other| *other == name) {
        return Err(node.problem(format!("another check is named `{name}`")).advising("give it a name of its own"));
    }
    Ok(name)
}

impl Context<'_> {
    /// The entries of `params` or of `values`. Edition 2 allows any name that no constant has.
    fn value_names<'a>(&self, node: &Node<'a>) -> Read<Vec<(Name, Node<'a>)>> {
        let is_free = self.domain.edition == Edition::Two;
        let nodes = if is_free { node.freely_named()? } else { node.named()? };
        for (name, node) in &nodes {
            let clash = if self.domain.constants.iter().any(|constant| constant.name == *name) {
                "is also a constant"
            } else if !is_free && RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name)) {
                "has a meaning in rules"
            } else {
                continue;
            };
            return Err(node.problem(format!("`{name}` {clash}")).on_key().advising("rename it"));
        }
        Ok(nodes)
    }

    fn entity_named(&self, node: &Node) -> Read<Name> {
        node.one_of("entity", &self.domain.entity_names())
    }

    fn field_names(&self, entity: &str) -> Vec<&str> {
        self.domain.fields_of(entity).into_iter().map(|(name, _)| name).collect()
    }

    fn invariants(&self) -> Read<Vec<Arc<Invariant>>> {
        let mut invariants: Vec<Arc<Invariant>> = Vec::new();
        for node in self.root.get("invariants").items()? {
            node.only(&["name", "label", "each", "check", "reason", "field", "transitions"])?;
            let name = check_name(&node, invariants.iter().map(|other| &other.name))?;
            let entity = self.entity_named(&node.need("each")?)?;
            let scope = self.scope.binding("row", &entity);
            let test = if node.get("field").is_absent() && node.get("transitions").is_absent() {
                InvariantTest::Check(node.need("check")?.rule(&scope, &Type::Bool)?)
            } else {
                self.transitions(node.only(&["name", "label", "each", "reason", "field", "transitions"])?, &entity)?
            };
            let (label, reason) = (node.get("label").text()?, node.get("reason").template(&scope)?);
            invariants.push(Invariant { name, label, entity, test, reason }.into());
        }
        Ok(invariants)
    }

    fn transitions(&self, node: &Node, entity: &str) -> Read<InvariantTest> {
        let field = node.need("field")?.one_of("field", &self.field_names(entity))?;
        let kind = self.domain.field(entity, &field).map_or(&Type::Text, |field| &field.kind);
        let value = |end: &Node| {
            Value::from_json(end.json, kind)
                .map_err(|message| end.problem(message).advising("write a value of the field's type"))
        };
        let pairs = node.need("transitions")?.items()?.into_iter().map(|pair| match &pair.items()?[..] {
            [from, to] => Ok((value(from)?, value(to)?)),
            _ => Err(pair.problem("a transition has two ends").advising("write [from, to]")),
        });
        Ok(InvariantTest::Transitions { allowed: pairs.collect::<Read<_>>()?, field })
    }
}

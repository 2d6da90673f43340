//! Decision tables.
//!
//! A table of ours holds only literals. So a cell that computes something becomes a column of its own, which is given
//! whether that cell's test holds. A table whose outputs are computed gives its rule's number, and an `if` does the rest.

use lineage_proof::value::Value;

use super::code::Code;
use super::feel::{self, Test, Tests};
use super::file::{Column, Row, Table};
use super::term::{Kind, Term};
use super::translator::{Operand, Scope, Translator, check_name, fresh, word};
use super::types::{Declared, Shape};
use super::unary::suggested;
use super::xml::{Dialect, Element};
use super::{Refusal, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hit(pub &'static str);

impl Hit {
    pub fn of(table: Element) -> Result<Self> {
        let policy = table.attribute("hitPolicy").unwrap_or("UNIQUE");
        Ok(Self(match (policy, table.attribute("aggregation")) {
            ("UNIQUE", _) => "unique",
            ("FIRST", _) => "first",
            ("ANY", _) => "any",
            ("PRIORITY", _) => "priority",
            ("RULE ORDER", _) => "rule order",
            ("OUTPUT ORDER", _) => "output order",
            ("COLLECT", None) => "collect",
            ("COLLECT", Some("SUM")) => "sum",
            ("COLLECT", Some("MIN")) => "min",
            ("COLLECT", Some("MAX")) => "max",
            ("COLLECT", Some("COUNT")) => "count",
            ("COLLECT", Some(other)) => return Err(table.refusal(format!("there is no aggregation {other:?}"))),
            _ => return Err(table.refusal(format!("there is no hit policy {policy:?}"))),
        }))
    }

    pub fn gives_a_list(self) -> bool {
        matches!(self.0, "rule order" | "output order" | "collect")
    }

    fn aggregates(self) -> bool {
        matches!(self.0, "sum" | "min" | "max" | "count")
    }

    fn ranks(self) -> bool {
        matches!(self.0, "priority" | "output order")
    }
}

/// A column that the table is given, with a cell for each rule.
struct Input {
    name: String,
    kind: Kind,
    argument: Code,
    cells: Vec<String>,
}

struct Output<'a> {
    clause: Element<'a>,
    name: String,
    kind: Kind,
    /// One for each rule.
    entries: Vec<Term>,
    default: Option<Term>,
}

impl Output<'_> {
    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.entries.iter().chain(&self.default)
    }
}

/// What one rule gives, or the default: the only output, or a context of all.
fn outcome<'a>(outputs: &[Output], rule: Option<usize>) -> Operand<'a> {
    let of = |output: &Output| rule.map_or(output.default.as_ref(), |rule| output.entries.get(rule)).cloned();
    let operand = |output| Operand::Term(of(output).unwrap_or_else(Term::null));
    match outputs {
        _ if outputs.iter().all(|output| of(output).is_none()) => Term::null().into(),
        [only] => operand(only),
        _ => Operand::Context(outputs.iter().map(|output| (output.name.clone(), operand(output))).collect()),
    }
}

/// What the author wrote beside a rule.
fn note(rule: Element) -> String {
    let notes = rule.all("description").map(Element::content).chain(rule.all("annotationEntry").map(Element::text));
    notes.filter(|note| !note.is_empty()).collect::<Vec<_>>().join("; ")
}

impl<'a> Translator<'a> {
    pub fn table(&mut self, element: Element<'a>, scope: &Scope<'a>) -> Result<Operand<'a>> {
        let hit = Hit::of(element)?;
        let rules: Vec<Element> = element.all("rule").collect();
        let width = |element: Element, tags: [&'static str; 2]| tags.map(|tag| element.all(tag).count());
        let columns = width(element, ["input", "output"]);
        if let Some(rule) = rules.iter().find(|rule| width(**rule, ["inputEntry", "outputEntry"]) != columns) {
            return Err(rule.refusal("this rule does not have one entry for each column of its table"));
        }
        let mut inputs = Vec::new();
        for (position, clause) in element.all("input").enumerate() {
            let entries: Vec<_> = rules.iter().filter_map(|rule| rule.all("inputEntry").nth(position)).collect();
            inputs.extend(self.input_columns(clause, &entries, scope).map_err(|refusal| refusal.at(clause))?);
        }
        let mut outputs = Vec::new();
        for (position, clause) in element.all("output").enumerate() {
            let entries: Vec<_> = rules.iter().filter_map(|rule| rule.all("outputEntry").nth(position)).collect();
            let name = if columns[1] == 1 { clause.attribute("name").unwrap_or("result") } else { clause.name()? };
            outputs.push(self.output(clause, name, &entries, scope).map_err(|refusal| refusal.at(clause))?);
        }
        if outputs.is_empty() || (hit.aggregates() && outputs.len() > 1) {
            return Err(Refusal::new("a table needs an output, and one that aggregates has only one"));
        }
        if inputs.is_empty() {
            let cells = vec!["-".to_owned(); rules.len()];
            inputs.push(Input { name: "always".into(), kind: Kind::Bool, argument: Code::truth(true), cells });
        }
        let mut table = Table { hit: hit.0, ..Table::default() };
        for input in &inputs {
            let name = fresh(&input.name, |name| table.inputs.iter().any(|column| column.name == name));
            table.inputs.push(Column { name, kind: input.kind.clone(), ranking: Vec::new() });
        }
        for (position, rule) in rules.iter().enumerate() {
            let cells = inputs.iter().map(|input| input.cells[position].clone()).collect();
            table.rows.push(Row { cells, outputs: Vec::new(), note: note(*rule) });
        }
        let arguments: Vec<Code> = inputs.into_iter().map(|input| input.argument).collect();
        let name = element.owner().attribute("name").unwrap_or("decision");
        if outputs.iter().flat_map(Output::terms).all(|term| term.as_literal().is_some()) {
            let kind = self.fill(&mut table, hit, &outputs)?;
            let call = Code::call(&self.file.add_table(name, table), arguments);
            if !hit.aggregates() {
                let rows = (0..rules.len()).map(Some).chain([None]).map(|rule| outcome(&outputs, rule));
                self.outcomes.insert(call.text.clone(), rows.collect());
            }
            return Ok(Term::nullable(kind, call).into());
        }
        if !matches!(hit.0, "unique" | "first") {
            return Err(Refusal::unsupported(format!("a computed output under the hit policy `{}`", hit.0)));
        }
        table.outputs.push(Column { name: "rule".into(), kind: Kind::Number, ranking: Vec::new() });
        table.rows.iter_mut().zip(1u64..).for_each(|(row, number)| row.outputs.push(number.into()));
        let call = Code::call(&self.file.add_table(name, table), arguments);
        let number = self.keep_term("rule", Term::nullable(Kind::Number, call))?;
        self.by_rule(&number, &outputs, rules.len()).map(Operand::Term)
    }

    /// The column of an input clause, and one more for each of its cells that is not made of literals.
    fn input_columns(&mut self, clause: Element<'a>, entries: &[Element<'a>], scope: &Scope<'a>) -> Result<Vec<Input>> {
        let expression = clause.child("inputExpression").ok_or_else(|| Refusal::new("an input has no expression"))?;
        let is_camunda = self.dialect != Dialect::Standard;
        let alias = clause.attribute("inputVariable").or(is_camunda.then_some("cellInput"));
        if expression.text().is_empty() && entries.iter().any(|entry| !matches!(entry.text().as_str(), "" | "-")) {
            return Err(Refusal::new("an input has tests, but no expression for them to test"));
        }
        let name = word(&clause.attribute("label").map_or_else(|| expression.text(), str::to_owned));
        let tested = self.boxed(expression, scope)?;
        let mut cells: Vec<Option<Tests<Operand>>> = Vec::new();
        for entry in entries {
            let tests = feel::tests(&entry.feel()?, &self.vocabulary(scope, alias));
            let resolved = tests.and_then(|tests| tests.map(|tests| self.resolve(&tests, &tested, scope)).transpose());
            cells.push(resolved.map_err(|refusal| refusal.at(*entry))?);
        }
        let hint = suggested(cells.iter().flatten().flat_map(|tests| &tests.any));
        let tested = self.settled(tested);
        if cells.iter().all(Option::is_none) && !matches!(tested, Operand::Term(_)) {
            return Ok(Vec::new());
        }
        let mut tested = self.term(tested, hint.as_ref())?;
        // Camunda's engines do not hold an input to the values that its editor offers.
        if let Some(allowed) = clause.child("inputValues").filter(|_| !is_camunda) {
            tested = self.allow(tested, allowed)?;
        }
        let kind = if tested.kind == Kind::Null { hint.unwrap_or(Kind::Text) } else { tested.kind.clone() };
        let is_simple = !matches!(kind, Kind::List(_) | Kind::Record(_));
        let mut own = Input { name, kind, argument: tested.code(), cells: vec!["-".to_owned(); entries.len()] };
        let mut computed: Vec<Input> = Vec::new();
        for (rule, tests) in cells.iter().enumerate().filter_map(|(rule, tests)| Some((rule, tests.as_ref()?))) {
            if let Some(cell) = tests.cell(&own.kind).filter(|_| is_simple) {
                own.cells[rule] = cell;
                continue;
            }
            tested = self.keep_term(&own.name, tested)?;
            own.argument = tested.code();
            let argument =
                self.passes(tested.clone().into(), tests).map_err(|refusal| refusal.at(entries[rule]))?.is(true);
            if computed.iter().all(|column| column.argument != argument) {
                let name = format!("{}_test_{}", own.name, computed.len() + 1);
                let cells = vec!["-".to_owned(); entries.len()];
                computed.push(Input { name, kind: Kind::Bool, argument: argument.clone(), cells });
            }
            for column in computed.iter_mut().filter(|column| column.argument == argument) {
                column.cells[rule] = "true".into();
            }
        }
        Ok(is_simple.then_some(own).into_iter().chain(computed).collect())
    }

    fn output(
        &mut self,
        clause: Element<'a>,
        name: &str,
        entries: &[Element<'a>],
        scope: &Scope<'a>,
    ) -> Result<Output<'a>> {
        check_name(name)?;
        self.learn_field(name);
        let declared = Declared::of(Some(clause), self.definitions)?;
        // Editors give the only output of a table that collects either the type of the list or that of an item.
        let collects = clause.parent().is_some_and(|table| Hit::of(table).is_ok_and(Hit::gives_a_list));
        let declared = match declared.shape {
            Shape::List(item) if collects => *item,
            _ => declared,
        };
        let default = clause.child("defaultOutputEntry").filter(|entry| !entry.text().is_empty());
        let allowed = clause.child("outputValues").filter(|_| self.dialect == Dialect::Standard);
        let mut kind = declared.simple().cloned().unwrap_or(Kind::Null);
        let mut terms = Vec::new();
        for entry in entries.iter().chain(&default) {
            let mut translate = || {
                let operand = self.boxed(*entry, scope)?;
                let operand = self.conform(operand, &declared)?;
                let term = self.term(operand, Some(&kind))?;
                kind = kind.with(&term.kind)?;
                allowed.into_iter().try_fold(term, |term, allowed| self.allow(term, allowed))
            };
            terms.push(translate().map_err(|refusal| refusal.at(*entry))?);
        }
        let default = default.and_then(|_| terms.pop());
        Ok(Output { clause, name: name.to_owned(), kind, entries: terms, default })
    }

    /// Writes literal outputs into the table, and gives the kind of its result.
    fn fill(&mut self, table: &mut Table, hit: Hit, outputs: &[Output<'a>]) -> Result<Kind> {
        let value = |term: &Term| term.as_literal().cloned().unwrap_or_default();
        for output in outputs {
            if hit.aggregates() && output.entries.iter().any(|entry| entry.kind == Kind::Null) {
                return Err(Refusal::unsupported("an empty output in a table that aggregates").at(output.clause));
            }
            let ranking = if hit.ranks() { self.ranking(output.clause)? } else { Vec::new() };
            let kind = if output.kind == Kind::Null { Kind::Text } else { output.kind.clone() };
            table.outputs.push(Column { name: output.name.clone(), kind, ranking });
            table.rows.iter_mut().zip(&output.entries).for_each(|(row, entry)| row.outputs.push(value(entry)));
        }
        if hit.ranks() && table.outputs.iter().all(|column| column.ranking.is_empty()) {
            return Err(Refusal::new(format!("the hit policy `{}` needs an output with a list of values", hit.0)));
        }
        if outputs.iter().any(|output| output.default.is_some()) {
            table.default =
                outputs.iter().map(|output| output.default.as_ref().map(value).unwrap_or_default()).collect();
        }
        let row = match &table.outputs[..] {
            _ if hit.0 == "count" => Kind::Number,
            [only] => only.kind.clone(),
            all => Kind::Record(all.iter().map(|column| (column.name.clone(), column.kind.clone())).collect()),
        };
        Ok(if hit.gives_a_list() { Kind::List(row.into()) } else { row })
    }

    /// An output's values, best first.
    fn ranking(&mut self, clause: Element<'a>) -> Result<Vec<Value>> {
        let Some(element) = clause.child("outputValues") else { return Ok(Vec::new()) };
        let scope = Scope::new();
        let tests =
            feel::tests(&element.feel()?, &self.vocabulary(&scope, None)).map_err(|refusal| refusal.at(element))?;
        let Some(tests) = tests else { return Ok(Vec::new()) };
        let tests = self.resolve(&tests, &Term::null().into(), &scope)?;
        let values = tests.any.iter().map(|test| Test::literal(test).filter(|_| !tests.negated).cloned());
        values
            .collect::<Option<_>>()
            .ok_or_else(|| Refusal::unsupported("a ranking by anything but literals").at(element))
    }

    /// The outcome of the rule with this number, or the default where the number is null.
    fn by_rule(&mut self, number: &Term, outputs: &[Output], rules: usize) -> Result<Term> {
        let mut result = self.term(outcome(outputs, None), None)?;
        for rule in (0..rules).rev() {
            let is_hit = Term::certain(Kind::Bool, number.body.binary("=", &Code::atom((rule + 1).to_string())));
            result = Term::choice(&is_hit, &self.term(outcome(outputs, Some(rule)), None)?, &result)?;
            // Keeps each expression within the depth and the length that the language allows.
            if rule > 0 && (rule % 20 == 0 || result.size() > 6_000) {
                result = self.keep_term(&format!("from_rule_{}", rule + 1), result)?;
            }
        }
        Ok(result)
    }
}

//! Any expression as words, with the values that the decision read.

use lineage_proof::value::{Decimal, Name, Type, Value};
use lineage_rules::engine::Facts;
use lineage_rules::language::{
    Aggregate, Column, Edition, Expr, Fold, Function, Hit, Node, Operator, Path, Root, Table,
};

use crate::document::Explainer;
use crate::words::Words;

/// Marks where an aside such as ", which makes 17" ends. No value holds it, since control characters are taken out.
const ASIDE_END: char = '\u{1}';

/// Speaks of the rule of one step.
#[derive(Clone, Copy)]
pub struct Teller<'a> {
    reading: &'a Explainer<'a>,
    facts: Facts<'a>,
    words: Words,
    /// Inside an aggregate, the depth of its variable. No single value can be given there.
    within: Option<usize>,
    is_brief: bool,
    /// Whether a bare number is a year, which has no thousands separator.
    speaks_of_years: bool,
}

impl<'a> Teller<'a> {
    pub fn new(reading: &'a Explainer<'a>, step: usize, words: Words) -> Self {
        Self { reading, facts: reading.facts(Some(step)), words, within: None, is_brief: false, speaks_of_years: false }
    }

    /// Speaks of the state before the decision, where no step binds a row.
    pub fn unbound(self) -> Self {
        Self { facts: self.reading.facts(None), ..self }
    }

    /// Beside the author's reason, an aggregate's filter is not spelt out.
    pub fn brief(self, is_brief: bool) -> Self {
        Self { is_brief, ..self }
    }

    /// What is so, given that `expr` came out as `truth`.
    pub fn statement(self, expr: &Expr, truth: bool) -> String {
        self.punctuated(&self.clause(expr, truth))
    }

    /// What it is, as a noun.
    pub fn noun(self, expr: &Expr) -> String {
        self.punctuated(&self.phrase(expr, None))
    }

    /// Closes each aside where a word follows it. A full stop, a bracket or another comma closes it already.
    fn punctuated(self, text: &str) -> String {
        let mut pieces = text.split(ASIDE_END);
        let mut punctuated = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if piece.starts_with(|next: char| next == ' ' || next.is_alphanumeric()) {
                punctuated += &self.say("aside-end", &[]);
            }
            punctuated += piece;
        }
        punctuated
    }

    /// The messages of `rules.ftl`, whose ids all start alike.
    fn say(self, id: &str, values: &[(&str, &str)]) -> String {
        self.words.say(&format!("rule-{id}"), values)
    }

    fn clause(self, expr: &Expr, truth: bool) -> String {
        let say = |id: &str, a: &str, b: &str| self.say(id, &[("a", a), ("b", b), ("is", yes(truth))]);
        match &expr.node {
            Node::Not(inner) => self.clause(inner, !truth),
            Node::Binary(joint @ (Operator::And | Operator::Or), ..) => self.joined(expr, *joint, truth),
            Node::Binary(operator, left, right) if operator.is_comparison() => {
                self.comparison(*operator, left, right, truth)
            }
            Node::Call(function @ (Function::StartsWith | Function::EndsWith | Function::Contains), arguments) => {
                let id = function.spelling().replace('_', "-");
                say(&id, &self.valued(&arguments[0], None), &self.valued(&arguments[1], None))
            }
            Node::Matches(_, arguments) => {
                say("matches", &self.valued(&arguments[0], None), &self.valued(&arguments[1], None))
            }
            Node::Call(Function::If, arguments) if let Some(taken) = self.truth(&arguments[0]) => {
                let branch = &arguments[if taken { 1 } else { 2 }];
                self.words.all_of(&[self.clause(&arguments[0], taken), self.clause(branch, truth)])
            }
            Node::Aggregate(aggregate) => say("exists", &self.brief(false).rows(aggregate), ""),
            Node::Literal(_) => say("constant", "", ""),
            Node::Constant(constant) => say("holds", &self.words.named(None, &constant.name), ""),
            Node::Path(Path { root: Root::Value(_), .. }) => {
                let label = self.reading.described_by(expr).map(|field| self.words.label(field));
                say("holds", &label.unwrap_or_default(), "")
            }
            Node::Table(..) | Node::Member(..) => {
                let answer = self.words.text(yes(truth));
                self.say("equal", &[("a", &self.phrase(expr, None)), ("b", &answer), ("is", "yes")])
            }
            Node::Path(path) => {
                let owner = path.hops.last().map(|hop| self.words.entity(self.reading.domain, &hop.entity));
                let label = self.reading.described_by(expr).map(|field| self.words.label(field));
                say("marked", &owner.unwrap_or_else(|| self.say("request", &[])), &label.unwrap_or_default())
            }
            _ => say("equal", &self.phrase(expr, None), &self.words.text("yes")),
        }
    }

    fn truth(self, expr: &Expr) -> Option<bool> {
        match self.facts.value(expr) {
            Ok(Value::Bool(truth)) if self.within.is_none() => Some(truth),
            _ => None,
        }
    }

    /// Where one side is enough to settle it, only the sides that are known to have done so are given.
    fn joined(self, expr: &Expr, joint: Operator, truth: bool) -> String {
        let mut sides = sides_of(expr, joint);
        let mut are_all_so = (joint == Operator::And) == truth;
        if !are_all_so {
            are_all_so = sides.iter().any(|side| self.truth(side) == Some(truth));
            sides.retain(|side| self.truth(side) == are_all_so.then_some(truth));
        }
        let clause = |side: &&Expr| match side.node {
            Node::Binary(Operator::And | Operator::Or, ..) if sides.len() > 1 => {
                format!("[{}]", self.clause(side, truth))
            }
            _ => self.clause(side, truth),
        };
        let clauses: Vec<_> = sides.iter().map(clause).collect();
        if are_all_so { self.words.all_of(&clauses) } else { self.words.any_of(&clauses) }
    }

    fn comparison(self, operator: Operator, left: &Expr, right: &Expr, truth: bool) -> String {
        use Operator::*;
        if matches!(left.node, Node::Literal(_))
            && !matches!(right.node, Node::Literal(_))
            && right.kind.item().is_none()
        {
            return self.comparison(operator.mirrored(), right, left, truth);
        }
        if !self.speaks_of_years && (is_year(left) || is_year(right)) {
            return Self { speaks_of_years: true, ..self }.comparison(operator, left, right, truth);
        }
        let (is_time, is_null) = (is_moment(left), right.kind == Type::Null);
        let (id, is) = match operator {
            Equal | NotEqual if is_null => ("set", truth == (operator == NotEqual)),
            Equal | NotEqual => ("equal", truth == (operator == Equal)),
            In | NotIn => ("among", truth == (operator == In)),
            Less | AtLeast => (if is_time { "earlier" } else { "less" }, truth == (operator == Less)),
            _ => (if is_time { "later" } else { "more" }, truth == (operator == Greater)),
        };
        let unit = self.unit(left).or(self.unit(right));
        let other = self.valued(right, unit);
        // The value would only repeat what the clause says.
        let is_implied = (id == "set" && !is) || (id == "equal" && is && matches!(right.node, Node::Literal(_)));
        let subject = if is_implied { self.phrase(left, unit) } else { self.valued(left, unit) };
        self.say(id, &[("a", &subject), ("b", &other), ("is", yes(is))])
    }

    /// The unit that its value has.
    pub fn unit(self, expr: &Expr) -> Option<&'a str> {
        match &expr.node {
            _ if expr.kind != Type::Number => None,
            Node::Path(_) => self.reading.described_by(expr)?.unit.as_deref(),
            Node::Member(..) | Node::Table(..) => self.column(expr)?.unit.as_deref(),
            Node::Binary(Operator::Power, ..) => None,
            Node::Aggregate(aggregate) if aggregate.fold == Fold::Count => None,
            Node::Aggregate(aggregate) => self.unit(&aggregate.term),
            Node::Binary(Operator::Multiply, left, right) => self.unit(left).xor(self.unit(right)),
            // A percentage is divided to make a fraction of it.
            Node::Binary(Operator::Divide, left, _) if self.unit(left) == Some("%") => None,
            Node::Binary(Operator::Divide, left, right) => self.unit(left).filter(|_| self.unit(right).is_none()),
            _ => expr.children().into_iter().find_map(|child| self.unit(child)),
        }
    }

    /// The output of a table that it is, if a table has one of its type and name.
    fn column(self, expr: &Expr) -> Option<&'a Column> {
        let mut tables = self.reading.domain.tables.iter();
        match &expr.node {
            Node::Table(own, _) => {
                let table = tables.find(|table| table.name == own.name && table.hit != Hit::Count)?;
                if let [only] = &table.outputs[..] { Some(only) } else { None }
            }
            Node::Member(record, name) => {
                let mut columns = tables
                    .filter(|table| record.tables().next().is_none_or(|own| own.name == table.name))
                    .filter(|table| table.row_kind() == record.kind)
                    .filter_map(|table| table.outputs.iter().find(|column| column.name == *name));
                columns.next().filter(|_| columns.next().is_none())
            }
            _ => None,
        }
    }

    /// Its value alone. A bare number takes `unit`.
    fn value(self, expr: &Expr, unit: Option<&str>) -> String {
        let is_bare = expr.all().iter().all(|node| node.kind != Type::Number || node.path().is_none());
        match self.facts.value(expr).into() {
            Value::Number(seconds) if expr.kind == Type::Duration => self.words.duration(seconds),
            Value::Number(months) if expr.kind == Type::Period => self.words.period(months),
            Value::Number(year) if self.speaks_of_years || is_year(expr) => year.to_string(),
            value => self.words.mention(&value, self.unit(expr).or(unit.filter(|_| is_bare))),
        }
    }

    /// The value for a hole in an author's text, where the author adds any quotes.
    pub fn hole(self, expr: &Expr) -> String {
        match self.facts.value(expr).into() {
            Value::Number(_) => self.value(expr, None),
            value if value.is_hidden() => format!("({})", self.words.value(&value, None)),
            value => self.words.value(&value, None),
        }
    }

    /// Its phrase, with its value if that says more.
    fn valued(self, expr: &Expr, unit: Option<&str>) -> String {
        let phrase = self.phrase(expr, unit);
        let id = match &expr.node {
            Node::Literal(_) | Node::List(_) | Node::Record(_) => return phrase,
            Node::Negate(inner) if matches!(inner.node, Node::Literal(_)) => return phrase,
            _ if self.within.is_some() || counted_span(expr).is_some() => return phrase,
            // A constant has no label, so its name would be the one word left untranslated.
            Node::Constant(_) if expr.kind == Type::Number && self.is_translation() => return self.value(expr, unit),
            // After the phrase, a time would read as that of its last words: "before the decision (21 April)".
            Node::Binary(..) if is_moment(expr) => "with-moment",
            // These phrases end in a value of their own, which a second pair of brackets would run into.
            Node::Binary(..) | Node::Table(..) => "with-result",
            Node::Call(function, _) if function.edition() == Edition::Two => "with-result",
            Node::Member(record, _) if matches!(record.node, Node::Table(..)) => "with-result",
            _ => {
                return self
                    .say("with-value", &[("a", phrase.trim_end_matches(ASIDE_END)), ("b", &self.value(expr, unit))]);
            }
        };
        // The phrase already says which of its values is lacking.
        if !self.has_value(expr) {
            return phrase;
        }
        format!("{}{ASIDE_END}", self.say(id, &[("a", &phrase), ("b", &self.value(expr, unit))]))
    }

    /// Whether the domain is read in another of its languages than the one that it falls back on.
    fn is_translation(self) -> bool {
        let title = &self.reading.domain.title;
        self.words.pick(title) != title.get("en")
    }

    fn has_value(self, expr: &Expr) -> bool {
        self.within.is_none() && !matches!(self.facts.value(expr).into(), Value::Null | Value::Gap(_))
    }

    fn phrase(self, expr: &Expr, unit: Option<&str>) -> String {
        let (words, unit) = (self.words, self.unit(expr).or(unit));
        let of = |id: &str, a: &str, b: &str| self.say(id, &[("a", a), ("b", b)]);
        let each = |items: &[Expr]| items.iter().map(|item| self.valued(item, unit)).collect::<Vec<_>>();
        match &expr.node {
            Node::Literal(_) | Node::Name { .. } | Node::Apply(..) => self.value(expr, unit),
            Node::List(items) if items.is_empty() => self.value(expr, unit),
            Node::List(items) => words.all_of(&each(items)),
            Node::Path(path) => self.path(expr, path),
            Node::MeId => self.say("me-id", &[]),
            Node::MeRole => self.say("me-role", &[]),
            Node::Now => self.say("now", &[]),
            Node::Today => self.say("today", &[]),
            Node::DecisionDate => self.say("decision-date", &[]),
            Node::Constant(constant) => self.say("parameter", &[("label", &words.named(None, &constant.name))]),
            Node::Record(members) => {
                let member = |(name, expr): &(Name, Expr)| {
                    words.say("named", &[("a", &words.named(None, name)), ("b", &self.valued(expr, None))])
                };
                format!("[{}]", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Node::Member(record, name) => {
                let column = self.column(expr);
                let label = words.named(column.map(|column| &column.label), name);
                match column.filter(|_| record.path().is_some()) {
                    Some(_) => self.say("parameter", &[("label", &label)]),
                    None => of("member", &label, &self.phrase(record, None)),
                }
            }
            Node::Table(table, arguments) => self.table(table, arguments),
            Node::Negate(inner) if matches!(inner.node, Node::Literal(_)) => self.value(expr, unit),
            Node::Negate(inner) => of("negated", &self.operand(inner, unit), ""),
            Node::Call(Function::If, arguments) => {
                let (test, values) = (self.stating().clause(&arguments[0], true), each(&arguments[1..]));
                self.say("if", &[("test", &test), ("a", &values[0]), ("b", &values[1])])
            }
            Node::Call(Function::Coalesce, arguments) => of("coalesce", &words.all_of(&each(arguments)), ""),
            _ if expr.kind == Type::Bool => of("whether", &self.stating().clause(expr, true), ""),
            Node::Binary(..) if let Some((count, unit)) = counted_span(expr) => self.span(expr, count, unit),
            Node::Binary(operator, left, right) => self.arithmetic(*operator, left, right, unit),
            Node::Call(function @ (Function::Round | Function::RoundHalfUp | Function::Mod), arguments) => {
                let id = function.spelling().replace('_', "-");
                of(&id, &self.operand(&arguments[0], unit), &self.operand(&arguments[1], None))
            }
            Node::Call(function @ (Function::YearsBetween | Function::MonthsBetween | Function::DaysBetween), ends) => {
                let id = function.spelling().replace('_', "-");
                of(&id, &self.valued(&ends[0], None), &self.valued(&ends[1], None))
            }
            Node::Call(Function::Floor | Function::Ceiling, arguments) => {
                let id = if matches!(expr.node, Node::Call(Function::Floor, _)) { "floor" } else { "ceiling" };
                of(id, &self.operand(&arguments[0], unit), "")
            }
            Node::Call(Function::Date, arguments) => of("as-date", &self.valued(&arguments[0], None), ""),
            Node::Call(function, arguments) => of(function.spelling(), &words.all_of(&each(arguments)), ""),
            Node::Aggregate(aggregate) => {
                let term = self.inside(aggregate).term(&aggregate.term);
                of(aggregate.fold.spelling(), &self.rows(aggregate), &term)
            }
            Node::Not(_) | Node::Matches(..) => String::new(),
        }
    }

    /// A call of a table, with the rows that applied if this reader can tell them.
    fn table(self, table: &Table, arguments: &[Expr]) -> String {
        let inputs: Result<Vec<_>, _> = arguments.iter().map(|argument| self.facts.value(argument)).collect();
        let rows = inputs.and_then(|inputs| table.matching(&inputs)).ok().filter(|_| self.within.is_none());
        let numbers: Vec<_> = rows.iter().flatten().map(|row| (row + 1).to_string()).collect();
        let arguments: Vec<_> = arguments.iter().map(|argument| self.valued(argument, None)).collect();
        let name = self.words.named(Some(&table.label), &table.name);
        let values = [("name", &*name), ("a", &self.words.all_of(&arguments)), ("rows", &self.words.all_of(&numbers))];
        match rows {
            Some(rows) => self.words.count("rule-table-rows", rows.len() as u64, &values),
            None => self.say("table", &values),
        }
    }

    fn arithmetic(self, operator: Operator, left: &Expr, right: &Expr, unit: Option<&str>) -> String {
        let is_shift = is_moment(left) && matches!(right.kind, Type::Duration | Type::Period);
        let (id, unit) = match operator {
            Operator::Add if is_shift => ("after", None),
            Operator::Subtract if is_shift => ("before", None),
            Operator::Subtract if is_moment(left) => ("between", None),
            Operator::Add => ("plus", unit),
            Operator::Subtract => ("minus", unit),
            Operator::Multiply => ("times", None),
            Operator::Power => ("power", None),
            _ => ("divided", None),
        };
        let first = match left.node {
            Node::Now if is_shift => self.say("decision", &[]),
            _ => self.operand(left, unit),
        };
        self.say(id, &[("a", &first), ("b", &self.operand(right, unit))])
    }

    /// `waiting * 1 day` reads "14 days (the waiting)", or with no value "as many days as the waiting".
    fn span(self, expr: &Expr, count: &Expr, unit: &str) -> String {
        if !self.has_value(expr) {
            return self.say("span", &[("unit", unit), ("a", &self.operand(count, None))]);
        }
        self.say("with-value", &[("a", &self.value(expr, None)), ("b", &self.phrase(count, None))])
    }

    /// Brackets keep the grouping that words would lose.
    fn operand(self, expr: &Expr, unit: Option<&str>) -> String {
        match expr.node {
            Node::Binary(..) if counted_span(expr).is_none() => format!("[{}]", self.phrase(expr, unit)),
            _ => self.valued(expr, unit),
        }
    }

    fn path(self, expr: &Expr, path: &Path) -> String {
        let entity = |name: &str| self.words.entity(self.reading.domain, name);
        let label = self.reading.described_by(expr).map(|field| self.words.label(field));
        let is_inner = matches!(path.root, Root::Variable(depth) if Some(depth) == self.within);
        let (id, owner) = match (&path.hops[..], expr.kind.entity()) {
            ([], Some(kind)) if !is_inner => ("this-row", entity(kind)),
            ([], _) if label.is_none() => ("row-id", String::new()),
            ([], _) => ("parameter", String::new()),
            ([_], _) if is_inner => ("its-field", String::new()),
            ([.., last], _) => ("field", entity(&last.entity)),
        };
        self.say(id, &[("owner", &owner), ("label", &label.unwrap_or_default())])
    }

    /// Speaks of a test in general, whichever way it came out.
    pub fn stating(self) -> Self {
        Self { within: self.within.or(Some(usize::MAX)), ..self }
    }

    fn inside(self, aggregate: &Aggregate) -> Self {
        Self { within: Some(aggregate.depth), ..self }
    }

    fn term(self, term: &Expr) -> String {
        match self.reading.described_by(term).filter(|_| term.path().is_some()) {
            Some(field) => self.words.label(field),
            None => format!("[{}]", self.phrase(term, None)),
        }
    }

    /// The rows that an aggregate matches.
    fn rows(self, aggregate: &Aggregate) -> String {
        let entity = self.words.entity(self.reading.domain, &aggregate.entity);
        match &aggregate.filter {
            Some(_) if self.is_brief => self.say("rows-matching", &[("a", &entity)]),
            Some(test) => self.say("rows-where", &[("a", &entity), ("b", &self.inside(aggregate).clause(test, true))]),
            None => self.say("rows", &[("a", &entity)]),
        }
    }
}

fn is_moment(expr: &Expr) -> bool {
    matches!(expr.kind, Type::Time | Type::Date)
}

/// What is counted, and the unit, if `expr` is a number times one unit of time.
fn counted_span(expr: &Expr) -> Option<(&Expr, &'static str)> {
    const UNITS: [(Type, u32, &str); 6] = [
        (Type::Duration, 60, "minutes"),
        (Type::Duration, 3_600, "hours"),
        (Type::Duration, 86_400, "days"),
        (Type::Duration, 7 * 86_400, "weeks"),
        (Type::Period, 1, "months"),
        (Type::Period, 12, "years"),
    ];
    let Node::Binary(Operator::Multiply, left, right) = &expr.node else { return None };
    let (count, span) = if left.kind == Type::Number { (left, right) } else { (right, left) };
    let Node::Literal(Value::Number(length)) = &span.node else { return None };
    let (.., unit) = UNITS.into_iter().find(|(kind, own, _)| *kind == span.kind && Decimal::from(*own) == *length)?;
    Some((count, unit))
}

fn is_year(expr: &Expr) -> bool {
    matches!(expr.node, Node::Call(Function::Year, _))
}

fn yes(truth: bool) -> &'static str {
    if truth { "yes" } else { "no" }
}

fn sides_of(expr: &Expr, joint: Operator) -> Vec<&Expr> {
    match &expr.node {
        Node::Binary(own, left, right) if *own == joint => [sides_of(left, joint), sides_of(right, joint)].concat(),
        _ => vec![expr],
    }
}

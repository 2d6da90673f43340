//! Text in the rule language, with brackets only where its precedence needs them.

use lineage_proof::value::Value;

const KEYWORDS: [&str; 14] =
    ["me", "now", "today", "row", "grant", "true", "false", "null", "and", "or", "not", "in", "for", "where"];

/// How tightly a piece of code holds together, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Power,
    Atom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub text: String,
    strength: Strength,
}

pub fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn join(items: impl IntoIterator<Item = Code>) -> String {
    items.into_iter().map(|item| item.text).collect::<Vec<_>>().join(", ")
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), strength: Strength::Atom }
    }

    pub fn name(name: &str) -> Self {
        let is_plain = is_word(name) && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
        Self::atom(if is_plain { name.to_owned() } else { format!("`{name}`") })
    }

    pub fn null() -> Self {
        Self::atom("null")
    }

    pub fn truth(truth: bool) -> Self {
        Self::atom(truth.to_string())
    }

    pub fn literal(value: &Value) -> Self {
        match value {
            Value::Bool(truth) => Self::truth(*truth),
            Value::Number(number) if number.is_sign_negative() => Self::atom(number.abs().to_string()).negated(),
            Value::Number(number) => Self::atom(number.to_string()),
            Value::Text(text) => Self::atom(format!("'{}'", text.replace('\'', "''"))),
            Value::Date(day) => Self::atom(format!("date('{day}')")),
            _ => Self::null(),
        }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("{function}({})", join(arguments)))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("[{}]", join(items)))
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let field = |(name, code): (&str, Self)| Self::atom(format!("{}: {}", Self::name(name).text, code.text));
        Self::atom(format!("{{{}}}", join(fields.into_iter().map(field))))
    }

    pub fn member(&self, field: &str) -> Self {
        Self::atom(format!("{}.{}", self.at_least(Strength::Atom), Self::name(field).text))
    }

    fn at_least(&self, strength: Strength) -> String {
        if self.strength >= strength { self.text.clone() } else { format!("({})", self.text) }
    }

    /// `-(x ** 2)` keeps its brackets, which FEEL's readers expect.
    pub fn negated(&self) -> Self {
        Self { text: format!("-{}", self.at_least(Strength::Atom)), strength: Strength::Negation }
    }

    pub fn inverted(&self) -> Self {
        Self { text: format!("not {}", self.at_least(Strength::Atom)), strength: Strength::Not }
    }

    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        use Strength::*;
        let (strength, for_left, for_right) = match operator {
            "or" => (Or, Or, Or),
            "and" => (And, And, And),
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" => (Product, Product, Negation),
            "**" if right.strength == Negation => (Power, Atom, Negation),
            "**" => (Power, Atom, Atom),
            _ => (Comparison, Sum, Sum),
        };
        Self { text: format!("{} {operator} {}", self.at_least(for_left), right.at_least(for_right)), strength }
    }

    pub fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("and", true, tests)
    }

    pub fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("or", false, tests)
    }

    /// Leaves out repeats, and the tests that cannot change the result.
    fn joined(operator: &str, neutral: bool, tests: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for test in tests {
            if test != Self::truth(neutral) && !kept.contains(&test) {
                kept.push(test);
            }
        }
        kept.into_iter().reduce(|left, right| left.binary(operator, &right)).unwrap_or(Self::truth(neutral))
    }
}

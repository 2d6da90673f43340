//! Fills in Fluent messages that hold text, variables and selections.
//!
//! `fluent-bundle` would add 40 KB of plural rules and floating point to the widget, so the tests hold this to it.

use std::cell::RefCell;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey};
use fluent_syntax::parser::parse_runtime;
use lineage_proof::value::Map;

type Patterns = Map<&'static str, Pattern<&'static str>>;

thread_local! {
    /// By their source.
    static PARSED: RefCell<Vec<(&'static str, Patterns)>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn format(source: &'static str, id: &str, values: &[(&str, &str)]) -> Option<String> {
    PARSED.with_borrow_mut(|parsed| {
        let held = parsed.iter().position(|(known, _)| std::ptr::eq(*known, source)).unwrap_or_else(|| {
            parsed.push((source, patterns(source)));
            parsed.len() - 1
        });
        parsed[held].1.get(id).map(|pattern| fill(pattern, values))
    })
}

fn patterns(source: &'static str) -> Patterns {
    let entries = parse_runtime(source).unwrap_or_else(|(readable, _)| readable).body.into_iter();
    let messages = entries.filter_map(|entry| if let Entry::Message(message) = entry { Some(message) } else { None });
    messages.filter_map(|message| Some((message.id.name, message.value?))).collect()
}

fn fill(pattern: &Pattern<&str>, values: &[(&str, &str)]) -> String {
    let value = |expression: &InlineExpression<&str>| match expression {
        InlineExpression::VariableReference { id } => values.iter().rfind(|(name, _)| *name == id.name).map(|it| it.1),
        _ => None,
    };
    let mut text = String::new();
    for element in &pattern.elements {
        match element {
            PatternElement::TextElement { value } => text += value,
            PatternElement::Placeable { expression: Expression::Inline(inline) } => {
                text += value(inline).unwrap_or("?")
            }
            PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
                let given = value(selector);
                let chosen = variants.iter().find(|variant| match variant.key {
                    // In English and German only 1 is singular.
                    VariantKey::Identifier { name: "one" } => given == Some("1"),
                    VariantKey::Identifier { name: key } | VariantKey::NumberLiteral { value: key } => {
                        given == Some(key)
                    }
                });
                let chosen = chosen.or_else(|| variants.iter().find(|variant| variant.default));
                text.extend(chosen.map(|variant| fill(&variant.value, values)));
            }
        }
    }
    text
}

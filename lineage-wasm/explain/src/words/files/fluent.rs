//! Reads Fluent messages that hold text, variables and selections.

use std::collections::BTreeSet;

use fluent_syntax::ast::{self, Entry, Expression, InlineExpression, PatternElement, VariantKey};
use fluent_syntax::parser::parse_runtime;
use fluent_syntax::unicode::unescape_unicode_to_string;

use super::Problem;
use crate::words::language::{DEFAULT, Part, Pattern};

/// The parser recurses at each brace, and no message needs this many inside one another.
const MAX_DEPTH: usize = 16;
const ONLY: &str = "a message may hold text, variables such as { $name }, and selections on a variable";

pub struct Message {
    pub id: String,
    pub pattern: Pattern,
    pub line: usize,
}

pub fn parse(text: &str) -> Result<Vec<Message>, Problem> {
    let text = &*text.replace("\r\n", "\n").replace('\r', "\n");
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| breaks.partition_point(|at| *at < offset) + 1;
    // The parser's names are slices of the text.
    let line_of = |name: &str| line_at(name.as_ptr().addr() - text.as_ptr().addr());
    if let Some(offset) = too_deep(text) {
        return Err(Problem { line: line_at(offset), message: "too many braces are open".into() });
    }
    let resource = parse_runtime(text).map_err(|(_, errors)| match errors.first() {
        // An unclosed brace is noticed only in the next message, so the line is kept within the broken one.
        Some(error) => {
            let last = error.slice.as_ref().map_or(usize::MAX, |broken| broken.end.saturating_sub(1));
            Problem { line: line_at(error.pos.start.min(last)), message: format!("this is not Fluent: {error}") }
        }
        None => Problem { line: 1, message: "this is not Fluent".into() },
    })?;
    let mut messages = Vec::new();
    for entry in resource.body {
        let (id, pattern) = match entry {
            Entry::Message(message) if message.attributes.is_empty() => {
                (message.id.name, message.value.as_ref().and_then(pattern))
            }
            Entry::Message(ast::Message { id, .. }) | Entry::Term(ast::Term { id, .. }) => (id.name, None),
            _ => continue,
        };
        let line = line_of(id);
        let pattern = pattern.ok_or_else(|| Problem { line, message: format!("`{id}` cannot be used: {ONLY}") })?;
        messages.push(Message { id: id.into(), pattern, line });
    }
    Ok(messages)
}

fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.bytes().position(|byte| {
        match byte {
            b'{' | b'(' => depth += 1,
            b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

fn pattern(written: &ast::Pattern<&str>) -> Option<Pattern> {
    written.elements.iter().map(part).collect()
}

fn part(element: &PatternElement<&str>) -> Option<Part> {
    use InlineExpression::{StringLiteral, VariableReference};
    let expression = match element {
        PatternElement::TextElement { value } => return Some(Part::Text((*value).into())),
        PatternElement::Placeable { expression } => expression,
    };
    Some(match expression {
        Expression::Inline(StringLiteral { value }) => Part::Text(unescape_unicode_to_string(value).into()),
        Expression::Inline(VariableReference { id }) => Part::Variable(id.name.into()),
        Expression::Select { selector: VariableReference { id }, variants } => {
            Part::Selection(id.name.into(), variants.iter().map(variant).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn variant(written: &ast::Variant<&str>) -> Option<(String, Pattern)> {
    let (VariantKey::Identifier { name: key } | VariantKey::NumberLiteral { value: key }) = written.key;
    let key = if written.default { format!("{DEFAULT}{key}") } else { key.into() };
    Some((key, pattern(&written.value)?))
}

/// Those that it prints or selects on.
pub fn variables(pattern: &Pattern) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for part in pattern {
        if let Part::Variable(name) | Part::Selection(name, _) = part {
            names.insert(name.clone());
        }
        if let Part::Selection(_, variants) = part {
            names.extend(variants.iter().flat_map(|(_, pattern)| variables(pattern)));
        }
    }
    names
}

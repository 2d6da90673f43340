//! The patterns of `matches`: a small regular expression that is run as Thompson's automaton, so that the time is at
//! most its size times the text's length.
//!
//! A verdict must replay the same for years and in a small Wasm file, so this has no Unicode tables and no options.
//! The tests hold it to the `regex-lite` crate.

use super::RuleError;

const MAX_STATES: usize = 2_000;
const MAX_DEPTH: usize = 16;
const DIGIT: &[(char, char)] = &[('0', '9')];
const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const SPACE: &[(char, char)] = &[('\t', '\r'), (' ', ' ')];

#[derive(Debug)]
pub struct Pattern {
    /// A text matches if it can lead from the first state to the one past the last.
    states: Vec<State>,
    classes: Vec<Class>,
}

/// Distances are relative, so that a repeated piece can be copied as it is.
#[derive(Clone, Copy, Debug)]
enum State {
    /// Takes one character of this class, and goes to the next state.
    Take(usize),
    /// Goes both to the next state and by this distance.
    Fork(isize),
    Jump(isize),
}

#[derive(Debug)]
struct Class {
    ranges: Vec<(char, char)>,
    is_negated: bool,
}

impl Pattern {
    /// An error's offset is a byte of `source`.
    pub fn parse(source: &str) -> Result<Self, RuleError> {
        let mut parser = Parser { source, rest: source, classes: Vec::new() };
        let states = parser.alternatives(0)?;
        if !parser.rest.is_empty() {
            return Err(parser.error("this `)` closes no group", "write \\) for the character"));
        }
        Ok(Self { states, classes: parser.classes })
    }

    /// Whether the whole of `text` matches. `spend` is told the comparisons made for each character, and may stop it.
    pub fn matches<E>(&self, text: &str, mut spend: impl FnMut(usize) -> Result<(), E>) -> Result<bool, E> {
        let end = self.states.len();
        // For each state, the number of characters read when it was last reached.
        let mut reached_at = vec![usize::MAX; end + 1];
        let mut pending = vec![0];
        let mut letters = text.chars();
        let mut next = Vec::new();
        for read in 0.. {
            let letter = letters.next();
            let mut work = 0;
            while let Some(at) = pending.pop() {
                work += 1;
                if std::mem::replace(&mut reached_at[at], read) == read {
                    continue;
                }
                match self.states.get(at) {
                    Some(State::Take(class)) => {
                        let class = &self.classes[*class];
                        work += class.ranges.len();
                        next.extend(letter.filter(|letter| class.holds(*letter)).map(|_| at + 1));
                    }
                    Some(State::Fork(distance)) => pending.extend([at + 1, at.wrapping_add_signed(*distance)]),
                    Some(State::Jump(distance)) => pending.push(at.wrapping_add_signed(*distance)),
                    None => {}
                }
            }
            spend(work)?;
            if next.is_empty() {
                return Ok(letter.is_none() && reached_at[end] == read);
            }
            std::mem::swap(&mut pending, &mut next);
        }
        Ok(false)
    }
}

impl Class {
    fn holds(&self, letter: char) -> bool {
        self.ranges.iter().any(|(low, high)| (*low..=*high).contains(&letter)) != self.is_negated
    }

    fn of(ranges: &[(char, char)], is_negated: bool) -> Self {
        Self { ranges: ranges.to_vec(), is_negated }
    }

    fn letter(letter: char) -> Self {
        Self::of(&[(letter, letter)], false)
    }

    fn only_letter(&self) -> Option<char> {
        match self.ranges[..] {
            [(low, high)] if low == high => Some(low),
            _ => None,
        }
    }
}

type Parsed<T = Vec<State>> = Result<T, RuleError>;

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    classes: Vec<Class>,
}

impl Parser<'_> {
    fn error(&self, message: &str, advice: &str) -> RuleError {
        let offset = self.source.len() - self.rest.len();
        RuleError::new(offset, format!("in the pattern, {message}")).suggesting(advice.to_owned())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn bounded(&self, states: usize) -> Parsed<()> {
        if states > MAX_STATES {
            return Err(self.error(&format!("the size is over the limit of {MAX_STATES}"), "use + or *, and `len`"));
        }
        Ok(())
    }

    fn alternatives(&mut self, depth: usize) -> Parsed {
        let mut states = self.sequence(depth)?;
        while self.eat("|") {
            let other = self.sequence(depth)?;
            states.insert(0, State::Fork(states.len() as isize + 2));
            states.push(State::Jump(other.len() as isize + 1));
            states.extend(other);
            self.bounded(states.len())?;
        }
        Ok(states)
    }

    fn sequence(&mut self, depth: usize) -> Parsed {
        let mut states = Vec::new();
        // The whole text must match, so anchors at the ends are allowed and say nothing.
        if depth == 0 {
            self.eat("^");
        }
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if depth == 0 && (self.rest == "$" || self.rest.starts_with("$|")) {
                self.eat("$");
                break;
            }
            let atom = self.atom(depth)?;
            states.extend(self.repeated(atom)?);
            self.bounded(states.len())?;
        }
        Ok(states)
    }

    fn atom(&mut self, depth: usize) -> Parsed {
        let class = match self.rest.chars().next() {
            Some('(') => return self.group(depth),
            Some('[') => self.class()?,
            Some(sign @ ('*' | '+' | '?' | '{')) => {
                return Err(self.error(&format!("`{sign}` has nothing to repeat"), &format!("write \\{sign} for it")));
            }
            Some(anchor @ ('^' | '$')) => {
                let advice = format!("the whole text must match anyway; write \\{anchor} for the character");
                return Err(self.error(&format!("`{anchor}` can stand only at an end"), &advice));
            }
            _ if self.eat(".") => Class::of(&[('\n', '\n')], true),
            _ => self.letter()?,
        };
        self.classes.push(class);
        Ok(vec![State::Take(self.classes.len() - 1)])
    }

    fn group(&mut self, depth: usize) -> Parsed {
        let unclosed = self.error("this group is never closed", "add ), or write \\( for the character");
        if depth == MAX_DEPTH {
            return Err(self.error(&format!("groups nest deeper than the limit of {MAX_DEPTH}"), "simplify it"));
        }
        if !self.eat("(?:") && self.eat("(") && self.rest.starts_with('?') {
            return Err(self.error("there are no flags, names or look-arounds", "to ignore case, use lower(text)"));
        }
        let states = self.alternatives(depth + 1)?;
        if self.eat(")") { Ok(states) } else { Err(unclosed) }
    }

    /// `atom`, as often as the sign after it says.
    fn repeated(&mut self, atom: Vec<State>) -> Parsed {
        let (least, most) = match self.rest.chars().next() {
            _ if self.eat("*") => (0, None),
            _ if self.eat("+") => (1, None),
            _ if self.eat("?") => (0, Some(1)),
            Some('{') => self.counts()?,
            _ => return Ok(atom),
        };
        // A lazy repeat matches the same whole texts.
        self.eat("?");
        let length = atom.len() as isize;
        self.bounded(atom.len().max(1) * most.unwrap_or(least))?;
        let mut states = atom.repeat(least);
        match most {
            None if least > 0 => states.push(State::Fork(-length)),
            None => {
                states.push(State::Fork(length + 2));
                states.extend(&atom);
                states.push(State::Jump(-length - 1));
            }
            Some(most) => {
                for left in (1..=most - least).rev() {
                    states.push(State::Fork(left as isize * (length + 1)));
                    states.extend(&atom);
                }
            }
        }
        Ok(states)
    }

    /// `{3}`, `{3,}` or `{3,5}`.
    fn counts(&mut self) -> Parsed<(usize, Option<usize>)> {
        let malformed = self.error("this is no count", "write {3}, {3,} or {3,5}, or \\{ for the character");
        let count = |digits: &str| digits.trim().parse::<u16>().ok().map(usize::from);
        let Some((inside, rest)) = self.rest[1..].split_once('}') else { return Err(malformed) };
        let counts = match inside.split_once(',') {
            None => count(inside).map(|exactly| (exactly, Some(exactly))),
            Some((least, "")) => count(least).map(|least| (least, None)),
            Some((least, most)) => {
                count(least).zip(count(most)).filter(|(least, most)| least <= most).map(|(a, b)| (a, Some(b)))
            }
        };
        self.rest = rest;
        counts.ok_or(malformed)
    }

    fn class(&mut self) -> Parsed<Class> {
        let unclosed = self.error("this `[` is never closed", "add ], or write \\[ for the character");
        self.eat("[");
        let mut class = Class::of(&[], self.eat("^"));
        while class.ranges.is_empty() || !self.eat("]") {
            if self.rest.is_empty() {
                return Err(unclosed);
            }
            if self.rest.starts_with('[') {
                return Err(self.error("a class cannot hold another", "write \\[ for the character"));
            }
            let misplaced = self.error("this cannot stand in a class", "write a range as a-z, and \\- for a hyphen");
            let mut item = self.letter()?;
            if self.rest != "-" && !self.rest.starts_with("-]") && self.eat("-") {
                match (item.only_letter(), self.letter()?.only_letter()) {
                    (Some(low), Some(high)) if low <= high => item.ranges = vec![(low, high)],
                    _ => return Err(misplaced),
                }
            }
            if item.is_negated {
                return Err(misplaced);
            }
            class.ranges.extend(item.ranges);
        }
        Ok(class)
    }

    /// A character, or what a backslash introduces.
    fn letter(&mut self) -> Parsed<Class> {
        let before = self.rest;
        let is_escaped = self.eat("\\");
        Ok(match self.next() {
            Some(letter) if !is_escaped || letter.is_ascii_punctuation() || letter == ' ' => Class::letter(letter),
            Some(name @ ('d' | 'D')) => Class::of(DIGIT, name == 'D'),
            Some(name @ ('w' | 'W')) => Class::of(WORD, name == 'W'),
            Some(name @ ('s' | 'S')) => Class::of(SPACE, name == 'S'),
            Some('n') => Class::letter('\n'),
            Some('r') => Class::letter('\r'),
            Some('t') => Class::letter('\t'),
            _ => {
                self.rest = before;
                return Err(self.error("this backslash has no meaning", "use \\d, \\w, \\s, or a class such as [a-z]"));
            }
        })
    }
}

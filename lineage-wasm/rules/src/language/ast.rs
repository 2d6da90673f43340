//! The tree of an expression. Parsing builds it; checking resolves its names and fills in its types.

use std::ops::Range;
use std::sync::Arc;

use lineage_proof::value::{Name, Type, Value};

use super::index::Plan;
use super::running::RunningTotal;
use super::{Pattern, Table};

/// The version of the language that a domain file is written in. What an edition means never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    #[default]
    One,
    Two,
}

/// A checked expression with its text.
#[derive(Clone, Debug)]
pub struct Rule {
    pub source: String,
    pub expr: Expr,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub kind: Type,
    /// Its bytes in the source.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Node {
    Literal(Value),
    List(Vec<Expr>),
    /// A dotted name. None is left after checking.
    Name {
        parts: Vec<Name>,
        /// Whether its first part stands in backticks.
        is_quoted: bool,
    },
    /// A call of a table or of a function that a table may share its name with. None is left after checking.
    Apply(Name, Vec<Expr>),
    Path(Path),
    MeId,
    MeRole,
    Now,
    Today,
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
    Aggregate(Box<Aggregate>),
    /// `date(now)`.
    DecisionDate,
    Constant(Arc<Constant>),
    /// `{name: value, …}`.
    Record(Vec<(Name, Expr)>),
    /// One dot after a record.
    Member(Box<Expr>, Name),
    Table(Arc<Table>, Vec<Expr>),
    /// The arguments are the text and the pattern's source.
    Matches(Arc<Pattern>, Vec<Expr>),
}

#[derive(Debug)]
pub struct Constant {
    pub name: Name,
    pub value: Value,
    pub kind: Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub root: Root,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Param(usize),
    /// A bound row, counted from the outermost: `row` or `grant` if there is one, then each aggregate's variable.
    Variable(usize),
    /// One of the intent's named values. Such a path has no hops.
    Value(usize),
}

/// One dot: a field of a row of `entity`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    pub entity: Name,
    pub field: Name,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub fold: Fold,
    pub term: Expr,
    pub variable: Name,
    pub entity: Name,
    pub filter: Option<Expr>,
    /// The position of its variable among the bound rows.
    pub depth: usize,
    /// Distinct among the aggregates of a domain version.
    pub number: usize,
    /// How an index finds its rows; `None` if it must scan.
    pub lookup: Option<Plan>,
    /// What a state can keep, so that its rows need not be read.
    pub running: Option<Arc<RunningTotal>>,
    pub edition: Edition,
}

macro_rules! spelled {
    ($name:ident { $($variant:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn spelled(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.spelling().eq_ignore_ascii_case(text))
            }
        }
    };
}

spelled!(Operator {
    Or = "or",
    And = "and",
    Equal = "=",
    NotEqual = "!=",
    Less = "<",
    AtMost = "<=",
    Greater = ">",
    AtLeast = ">=",
    In = "in",
    NotIn = "not in",
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    Divide = "/",
    Power = "**",
});

spelled!(Fold { Count = "count", Exists = "exists", Sum = "sum", Min = "min", Max = "max", });

spelled!(Function {
    Round = "round",
    Abs = "abs",
    Len = "len",
    StartsWith = "starts_with",
    Contains = "contains",
    Concat = "concat",
    If = "if",
    Coalesce = "coalesce",
    Date = "date",
    YearsBetween = "years_between",
    MonthsBetween = "months_between",
    DaysBetween = "days_between",
    Year = "year",
    Month = "month",
    Day = "day",
    Weekday = "weekday",
    Floor = "floor",
    Ceiling = "ceiling",
    Mod = "mod",
    Least = "least",
    Greatest = "greatest",
    RoundHalfUp = "round_half_up",
    Lower = "lower",
    Upper = "upper",
    Trim = "trim",
    EndsWith = "ends_with",
    Matches = "matches",
});

// What a table makes of the rows that match, as in DMN.
spelled!(Hit {
    Unique = "unique",
    First = "first",
    Any = "any",
    Priority = "priority",
    RuleOrder = "rule order",
    OutputOrder = "output order",
    Collect = "collect",
    Sum = "sum",
    Min = "min",
    Max = "max",
    Count = "count",
});

impl Function {
    /// The first edition that has it.
    pub fn edition(self) -> Edition {
        use Function::*;
        match self {
            Round | Abs | Len | StartsWith | Contains | Concat | If | Coalesce => Edition::One,
            _ => Edition::Two,
        }
    }
}

impl Operator {
    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    pub fn is_comparison(self) -> bool {
        self.is_ordering() || matches!(self, Self::Equal | Self::NotEqual | Self::In | Self::NotIn)
    }

    /// The operator that says the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            other => other,
        }
    }
}

impl Expr {
    pub fn children(&self) -> Vec<&Self> {
        match &self.node {
            Node::List(items)
            | Node::Call(_, items)
            | Node::Apply(_, items)
            | Node::Table(_, items)
            | Node::Matches(_, items) => items.iter().collect(),
            Node::Record(members) => members.iter().map(|(_, member)| member).collect(),
            Node::Not(inner) | Node::Negate(inner) | Node::Member(inner, _) => vec![inner],
            Node::Binary(_, left, right) => vec![left, right],
            Node::Aggregate(aggregate) => aggregate.parts().collect(),
            _ => Vec::new(),
        }
    }

    /// Itself and all beneath it, left to right, inside aggregates too.
    pub fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Self::all)).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.all().into_iter().filter_map(Self::path)
    }

    pub fn aggregates(&self) -> impl Iterator<Item = &Aggregate> {
        self.all().into_iter().filter_map(Self::aggregate)
    }

    pub fn constants(&self) -> impl Iterator<Item = &Arc<Constant>> {
        self.all().into_iter().filter_map(|expr| if let Node::Constant(own) = &expr.node { Some(own) } else { None })
    }

    pub fn tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.all().into_iter().filter_map(|expr| if let Node::Table(own, _) = &expr.node { Some(own) } else { None })
    }

    /// The position of the named value that it is.
    pub fn named_value(&self) -> Option<usize> {
        if let Root::Value(position) = self.path()?.root { Some(position) } else { None }
    }

    /// The value of a literal or a constant.
    pub fn fixed_value(&self) -> Option<&Value> {
        match &self.node {
            Node::Literal(value) => Some(value),
            Node::Constant(constant) => Some(&constant.value),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Node::Path(path) = &self.node { Some(path) } else { None }
    }

    pub fn aggregate(&self) -> Option<&Aggregate> {
        if let Node::Aggregate(aggregate) = &self.node { Some(aggregate) } else { None }
    }

    /// What it reads from the state: its dotted paths and its outermost aggregates, left to right.
    pub fn probes(&self) -> Vec<&Self> {
        match &self.node {
            Node::Path(path) if !path.hops.is_empty() => vec![self],
            Node::Aggregate(_) => vec![self],
            _ => self.children().into_iter().flat_map(Self::probes).collect(),
        }
    }

    /// The sides of its outermost `and`s, left to right.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.node {
            Node::Binary(Operator::And, left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }
}

impl Aggregate {
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.term).chain(&self.filter)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.parts().flat_map(Expr::paths)
    }

    /// Whether a path inside it starts outside it.
    pub fn is_outer(&self, path: &Path) -> bool {
        !matches!(path.root, Root::Variable(depth) if depth >= self.depth)
    }
}

impl Rule {
    /// The text of one of its nodes.
    pub fn text_of(&self, expr: &Expr) -> &str {
        self.source.get(expr.span.clone()).unwrap_or_default()
    }
}

//! How the rows that a role sees can be found from the user, through indexes.

use super::{Domain, Problem, Rows, Sees};
use crate::language::index::Index;
use crate::language::{Expr, Fold, Hop, Node, Operator, Root};

/// One way in which a row can be tied to the user.
#[derive(Clone, Copy, Debug)]
pub struct Way<'a> {
    /// The dots that lead to the user's id.
    pub hops: &'a [Hop],
    /// If they start from a row of another entity: its reference to the row that is seen.
    pub link: Option<&'a Hop>,
}

impl Way<'_> {
    /// Every other dot is a reference, and those always have an index.
    pub(super) fn index(&self) -> Option<Index> {
        self.hops.last().map(|hop| Index::on(&hop.entity, &hop.field))
    }
}

impl Domain {
    /// A row passes a `rows` rule only if one of these ties it to the user. `None` if any row could pass.
    pub fn ways_to_user<'a>(&self, rows: &'a Rows) -> Option<Vec<Way<'a>>> {
        let Rows::Where(rule) = rows else { return None };
        self.ways(&rule.expr, 0)
    }

    /// For a test of the variable at `depth`.
    fn ways<'a>(&self, test: &'a Expr, depth: usize) -> Option<Vec<Way<'a>>> {
        match &test.node {
            Node::Binary(Operator::And, left, right) => self.ways(left, depth).or_else(|| self.ways(right, depth)),
            Node::Binary(Operator::Or, left, right) => {
                Some([self.ways(left, depth)?, self.ways(right, depth)?].concat())
            }
            Node::Binary(Operator::In, me, list) if is_me(me) => {
                let Node::List(items) = &list.node else { return None };
                items.iter().map(|item| self.direct(dots(item, depth)?)).collect()
            }
            // exists(x for x in E where x.link = row and x.a.b = me.id)
            Node::Aggregate(aggregate) if aggregate.fold == Fold::Exists && depth == 0 => {
                let filter = aggregate.filter.as_ref()?;
                let is_row = |other: &Expr| dots(other, 0).is_some_and(<[Hop]>::is_empty);
                let [link] = filter.conjuncts().into_iter().find_map(|test| equated(test, 1, is_row))? else {
                    return None;
                };
                Some(self.ways(filter, 1)?.into_iter().map(|way| Way { link: Some(link), ..way }).collect())
            }
            _ => Some(vec![self.direct(equated(test, depth, is_me)?)?]),
        }
    }

    fn direct<'a>(&self, hops: &'a [Hop]) -> Option<Way<'a>> {
        let way = Way { hops, link: None };
        self.may_index(&way.index()?).then_some(way)
    }
}

fn is_me(expr: &Expr) -> bool {
    matches!(expr.node, Node::MeId)
}

/// The dots of `variable.a.b`.
fn dots(expr: &Expr, depth: usize) -> Option<&[Hop]> {
    expr.path().filter(|path| path.root == Root::Variable(depth)).map(|path| &path.hops[..])
}

/// The dots of `variable.a.b = other`, either way round.
fn equated(test: &Expr, depth: usize, is_other: impl Fn(&Expr) -> bool) -> Option<&[Hop]> {
    let Node::Binary(Operator::Equal, left, right) = &test.node else { return None };
    let sides = [(left, right), (right, left)].into_iter();
    sides.filter(|(_, other)| is_other(other)).find_map(|(own, _)| dots(own, depth).filter(|hops| !hops.is_empty()))
}

pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    const ADVICE: &str =
        "give each side of an `or` a test such as `row.field = me.id`, on a field that is not personal";
    let scans = |sees: &&Sees| matches!(sees.rows, Rows::Where(_)) && domain.ways_to_user(&sees.rows).is_none();
    let mut warnings = Vec::new();
    for role in domain.roles.iter().filter(|role| !role.audits) {
        for sees in role.sees.iter().filter(scans) {
            let pointer = format!("/roles/{}/sees/{}/rows", role.name, sees.entity);
            let message = format!("no index finds these rows, so a list for `{}` may read the whole domain", role.name);
            warnings.push(Problem::warning("unindexed-rows", pointer, message).advising(ADVICE));
        }
    }
    warnings
}

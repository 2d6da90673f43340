//! The entries that a filter could match, found from the postings. The filter still tests each, as the reader is shown it.

use std::collections::VecDeque;
use std::ops::Range;

use lineage_explain::document::Filter;
use lineage_proof::record::Status;
use lineage_proof::value::{Name, Value};
use lineage_rules::access::role_of;
use lineage_rules::domain::Rows;
use lineage_rules::language::{Expr, Node, Operator};

use super::{Query, View};
use crate::error::Result;
use crate::ledger::Book;
use crate::store::{Clock, Order, Posting};

const PAGE: usize = 256;
/// A period with more entries, or a domain with more reversed decisions, narrows nothing: they are found all at once.
const MAX_IN_PERIOD: usize = 200_000;
const MAX_REVERSED: usize = 2_000;
/// Nor does a longer list after `in`, or any test past this many.
const MAX_TESTS: usize = 32;
/// No time is further from 1970 than this many seconds.
const ALL_TIME: i64 = 1 << 39;

type Entries<'a> = Box<dyn Iterator<Item = Result<u64>> + 'a>;

#[derive(Clone)]
enum Facet {
    Intent(Name),
    Status(Status),
    Reason(Name),
    Proposer(Name),
}

/// Entries that are read in one order, once.
enum Candidates {
    /// `more` is where the next page comes from, if there may be one.
    Listed {
        ahead: VecDeque<u64>,
        more: Option<Facet>,
    },
    InAll(Vec<Candidates>),
    InAny(Vec<Candidates>),
}

struct Planner<'a> {
    book: &'a Book<'a>,
    filter: &'a Filter,
    order: Order,
    sees_proposers: bool,
    tests: usize,
}

impl View<'_> {
    /// The domain's listed entries within `range`, less some that the query's filter cannot match.
    pub(super) fn entries_to_test(&self, query: &Query, mut range: Range<u64>) -> Result<Entries<'_>> {
        let (book, order) = (&self.book, query.order);
        let Some(mut candidates) = self.narrowed(query)? else {
            return Ok(Box::new(book.snapshot.db.walk(Posting::Listed(&book.name), range, order)));
        };
        Ok(Box::new(std::iter::from_fn(move || {
            let next = candidates.first(book, &range, order).transpose()?;
            range = match (&next, order) {
                (Ok(entry), Order::Oldest) => entry + 1..range.end,
                (Ok(entry), Order::Newest) => range.start..*entry,
                (Err(_), _) => 0..0,
            };
            Some(next)
        })))
    }

    /// The time that an answer takes follows its candidates. So the postings serve only a reader who sees every row,
    /// and those by proposer only one who sees proposers.
    fn narrowed(&self, query: &Query) -> Result<Option<Candidates>> {
        let domain = self.book.domain();
        let Some((source, role)) = query.filter.as_ref().zip(role_of(domain, &self.reader)) else { return Ok(None) };
        let sees_all_of =
            |entity: &str| role.sees.iter().any(|sees| sees.entity == entity && matches!(sees.rows, Rows::All));
        let sees_every_row =
            domain.entities.iter().all(|entity| sees_all_of(&entity.name)) && (!domain.open || sees_all_of("*"));
        if !role.audits && !sees_every_row {
            return Ok(None);
        }
        let filter = self.filter(source)?;
        let sees_proposers = role.audits || role.sees_proposers;
        Planner { book: &self.book, filter: &filter, order: query.order, sees_proposers, tests: 0 }.plan(filter.expr())
    }
}

/// The name after `row.`, if `expr` is just that.
fn field_of(expr: &Expr) -> Option<&str> {
    match &expr.path()?.hops[..] {
        [hop] => Some(hop.field.as_str()),
        _ => None,
    }
}

fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.node {
        Node::Binary(Operator::And, left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![expr],
    }
}

impl Planner<'_> {
    /// `None` if any entry could match.
    fn plan(&mut self, expr: &Expr) -> Result<Option<Candidates>> {
        let tests = conjuncts(expr);
        let mut all = Vec::new();
        for test in &tests {
            all.extend(self.of_test(test)?);
        }
        all.extend(self.of_period(&tests, "at", Clock::At)?);
        all.extend(self.of_period(&tests, "loggedAt", Clock::Logged)?);
        Ok((!all.is_empty()).then_some(Candidates::InAll(all)))
    }

    fn constant(&self, expr: &Expr) -> Option<Value> {
        self.book.long_budget().run(|| self.filter.constant(expr)).ok().flatten()
    }

    fn may_test(&mut self) -> bool {
        self.tests += 1;
        self.tests <= MAX_TESTS
    }

    fn of_test(&mut self, test: &Expr) -> Result<Option<Candidates>> {
        let Node::Binary(operator, left, right) = &test.node else { return Ok(None) };
        if !self.may_test() {
            return Ok(None);
        }
        let (field, values) = match (operator, field_of(left), field_of(right)) {
            (Operator::Or, ..) => {
                let either = self.plan(left)?.zip(self.plan(right)?);
                return Ok(either.map(|(left, right)| Candidates::InAny(vec![left, right])));
            }
            (Operator::Equal, Some(field), None) if field != "reasons" => {
                (field, self.constant(right).map(|one| vec![one]))
            }
            (Operator::Equal, None, Some(field)) if field != "reasons" => {
                (field, self.constant(left).map(|one| vec![one]))
            }
            (Operator::In, None, Some("reasons")) => ("reasons", self.constant(left).map(|one| vec![one])),
            (Operator::In, Some(field), None) => match self.constant(right) {
                Some(Value::List(values)) if values.len() <= MAX_TESTS => (field, Some(values)),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let Some(values) = values else { return Ok(None) };
        let each: Result<Option<Vec<_>>> = values.iter().map(|value| self.of_value(field, value)).collect();
        Ok(each?.map(Candidates::InAny))
    }

    fn of_value(&self, field: &str, value: &Value) -> Result<Option<Candidates>> {
        let Value::Text(text) = value else { return Ok(None) };
        let facet = match field {
            "intent" | "intentId" => Facet::Intent(text.clone()),
            "reasons" | "failedCheck" => Facet::Reason(text.clone()),
            "proposer" if self.sees_proposers => Facet::Proposer(text.clone()),
            "status" if text == Status::Reversed.name() => return self.reversed(),
            "status" => {
                let mut logged = [Status::Confirmed, Status::Rejected, Status::Referred, Status::Noted].into_iter();
                let Some(status) = logged.find(|status| text == status.name()) else {
                    return Ok(Some(self.listed(Vec::new())));
                };
                Facet::Status(status)
            }
            _ => return Ok(None),
        };
        Ok(Some(Candidates::Listed { ahead: VecDeque::new(), more: Some(facet) }))
    }

    fn reversed(&self) -> Result<Option<Candidates>> {
        let book = self.book;
        let reversals = Posting::Reversals(&book.name);
        let reversals = book.snapshot.db.posted_within(reversals, 0..u64::MAX, Order::Oldest, MAX_REVERSED + 1)?;
        if reversals.len() > MAX_REVERSED {
            return Ok(None);
        }
        let mut undone = Vec::new();
        for reversal in reversals {
            let Some(stored) = book.stored(reversal)? else { continue };
            undone.extend(stored.record.undone().named.into_iter().cloned());
            if undone.len() > MAX_REVERSED {
                return Ok(None);
            }
        }
        let entries = undone.iter().map(|effect_id| book.concerning(effect_id)).collect::<Result<Vec<_>>>()?;
        Ok(Some(self.listed(entries.concat())))
    }

    /// The entries of every second that `tests` leave open for `field`.
    fn of_period(&mut self, tests: &[&Expr], field: &str, clock: Clock) -> Result<Option<Candidates>> {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less};
        let (mut first, mut last) = (-ALL_TIME, ALL_TIME);
        for test in tests {
            let Node::Binary(operator, left, right) = &test.node else { continue };
            let (is_above, is_below) =
                (matches!(operator, Greater | AtLeast | Equal), matches!(operator, Less | AtMost | Equal));
            let (bound, is_start, is_end) = match (field_of(left), field_of(right)) {
                (Some(named), _) if named == field => (right, is_above, is_below),
                (_, Some(named)) if named == field => (left, is_below, is_above),
                _ => continue,
            };
            let Some(Value::Time(time)) = self.constant(bound) else { continue };
            if is_start {
                first = first.max(time.seconds());
            }
            if is_end {
                last = last.min(time.seconds());
            }
        }
        if (first, last) == (-ALL_TIME, ALL_TIME) || !self.may_test() {
            return Ok(None);
        }
        let entries = self.book.snapshot.db.posted_during(&self.book.name, clock, first..=last, MAX_IN_PERIOD + 1)?;
        Ok((entries.len() <= MAX_IN_PERIOD).then(|| self.listed(entries)))
    }

    fn listed(&self, mut entries: Vec<u64>) -> Candidates {
        entries.sort();
        if self.order == Order::Newest {
            entries.reverse();
        }
        Candidates::Listed { ahead: entries.into(), more: None }
    }
}

impl Facet {
    fn posting<'a>(&'a self, domain: &'a str) -> Posting<'a> {
        match self {
            Self::Intent(intent) => Posting::Intent(domain, intent),
            Self::Status(status) => Posting::Status(domain, *status),
            Self::Reason(reason) => Posting::Reason(domain, reason),
            Self::Proposer(user) => Posting::Own(domain, user),
        }
    }
}

impl Candidates {
    /// The first within `range`. From one call to the next, the range may only lose entries at the end where `order` starts.
    fn first(&mut self, book: &Book, range: &Range<u64>, order: Order) -> Result<Option<u64>> {
        match self {
            Self::Listed { ahead, more } => {
                while ahead.front().is_some_and(|entry| !range.contains(entry)) {
                    ahead.pop_front();
                }
                if ahead.is_empty()
                    && let Some(facet) = more.take()
                {
                    ahead.extend(book.snapshot.db.posted_within(
                        facet.posting(&book.name),
                        range.clone(),
                        order,
                        PAGE,
                    )?);
                    *more = (ahead.len() == PAGE).then_some(facet);
                }
                Ok(ahead.front().copied())
            }
            Self::InAny(lists) => {
                let firsts = lists.iter_mut().map(|list| list.first(book, range, order)).collect::<Result<Vec<_>>>()?;
                let firsts = firsts.into_iter().flatten();
                Ok(if order == Order::Oldest { firsts.min() } else { firsts.max() })
            }
            // Each list skips to where the one before it stands, until a whole round moves nothing.
            Self::InAll(lists) => {
                let (mut left, mut agreed) = (range.clone(), None);
                loop {
                    let mut has_moved = false;
                    for list in lists.iter_mut() {
                        let Some(entry) = list.first(book, &left, order)? else { return Ok(None) };
                        has_moved |= agreed.replace(entry).is_some_and(|before| before != entry);
                        left = if order == Order::Oldest { entry..left.end } else { left.start..entry + 1 };
                    }
                    if !has_moved {
                        return Ok(agreed);
                    }
                }
            }
        }
    }
}

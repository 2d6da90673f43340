//! One copy of the standard sort, for code that a customer downloads. Each other use of `sort_by` adds 2 KB to the Wasm.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort_by_key<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if items.is_sorted_by_key(&key) {
        return;
    }
    let order = order(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])));
    let mut unsorted: Vec<_> = items.drain(..).map(Some).collect();
    items.extend(order.into_iter().filter_map(|position| unsorted[position].take()));
}

fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..length).collect();
    order.sort_by(|a, b| compare(*a, *b));
    order
}

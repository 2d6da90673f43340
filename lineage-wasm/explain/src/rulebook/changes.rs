//! What one version changed. It compares the two as one reader is shown them, so it can tell nothing more.

use lineage_proof::value::{Name, Set};

use super::{Chapter, Entry, Rulebook, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    Added,
    Removed,
    Altered,
    /// An intent has its checks in another order.
    Reordered,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub how: Changed,
    /// Its chapter, and its entry if it concerns one.
    pub title: String,
    /// The lines that only the older version has, and those that only the newer has.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// A chapter's own sentences, or one entry, as lines to compare.
struct Passage<'a> {
    place: (Option<&'a Name>, Option<(Topic, &'a Name)>),
    heading: &'a str,
    title: String,
    lines: Vec<String>,
}

impl Entry {
    fn lines(&self) -> Vec<String> {
        let rows = self.grid.iter().flat_map(|grid| {
            grid.rows.iter().map(|row| {
                let cells: Vec<_> =
                    grid.headings.iter().zip(row).map(|(heading, cell)| format!("{heading}: {cell}")).collect();
                let (tested, results) = cells.split_at(grid.inputs);
                format!("{} → {}", tested.join("; "), results.join("; "))
            })
        });
        self.sentences.iter().cloned().chain(rows).chain(self.sources.iter().cloned()).collect()
    }
}

impl Chapter {
    fn checks(&self) -> impl Iterator<Item = &Entry> {
        self.parts.iter().filter(|part| part.topic == Topic::Checks).flat_map(|part| &part.entries)
    }

    /// The order of the checks is that of the reasons. Only those that both versions have are compared.
    fn reordered_since(&self, older: &Self) -> Option<Change> {
        let kept = |own: &Self, other: &Self| -> (Vec<Name>, Vec<String>) {
            let both = own.checks().filter(|check| other.checks().any(|same| same.name == check.name));
            both.map(|check| (check.name.clone(), check.title.clone())).unzip()
        };
        let ((old_order, before), (new_order, after)) = (kept(older, self), kept(self, older));
        (old_order != new_order).then(|| Change { how: Changed::Reordered, title: self.title.clone(), before, after })
    }

    fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        let intent = self.intent.as_ref();
        let own = intent.map(|_| Passage {
            place: (intent, None),
            heading: &self.title,
            title: self.title.clone(),
            lines: self.sentences.clone(),
        });
        let entries = self.parts.iter().flat_map(move |part| {
            part.entries.iter().map(move |entry| Passage {
                place: (intent, Some((part.topic, &entry.name))),
                heading: &entry.title,
                title: format!("{}: {}", self.title, entry.title),
                lines: entry.lines(),
            })
        });
        own.into_iter().chain(entries)
    }
}

impl Passage<'_> {
    fn since(&self, older: &Self) -> Option<Change> {
        let only_in = |own: &[String], other: &[String]| {
            let other: Set<_> = other.iter().collect();
            own.iter().filter(|line| !other.contains(line)).cloned().collect::<Vec<_>>()
        };
        let (mut before, mut after) = (only_in(&older.lines, &self.lines), only_in(&self.lines, &older.lines));
        if before.is_empty() && after.is_empty() && older.lines != self.lines {
            // The same rows in another order can give another result.
            (before, after) = (older.lines.clone(), self.lines.clone());
        }
        if older.heading != self.heading {
            before.insert(0, older.heading.into());
            after.insert(0, self.heading.into());
        }
        (before != after).then(|| Change { how: Changed::Altered, title: self.title.clone(), before, after })
    }
}

impl Rulebook {
    /// What is new or altered, in this version's order, and then what is gone.
    pub fn changes_since(&self, older: &Self) -> Vec<Change> {
        let [was, is] = [older, self].map(|book| book.chapters.iter().flat_map(Chapter::passages).collect::<Vec<_>>());
        let present = is.iter().filter_map(|new| match was.iter().find(|old| old.place == new.place) {
            Some(old) => new.since(old),
            None => Some(Change {
                how: Changed::Added,
                title: new.title.clone(),
                before: Vec::new(),
                after: new.lines.clone(),
            }),
        });
        let gone = was.iter().filter(|old| is.iter().all(|new| new.place != old.place)).map(|old| Change {
            how: Changed::Removed,
            title: old.title.clone(),
            before: old.lines.clone(),
            after: Vec::new(),
        });
        let reordered = self.chapters.iter().filter_map(|new| {
            new.reordered_since(older.chapters.iter().find(|old| old.intent.is_some() && old.intent == new.intent)?)
        });
        present.chain(reordered).chain(gone).collect()
    }
}

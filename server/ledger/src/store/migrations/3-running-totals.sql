-- With these tables come more postings: a domain's reversals, the proposals that were turned away by the user whom
-- they were about, and the groups of a `rows` rule with an `or`.

-- The tables below are derived from the log.

-- An indexed sum or count, for each group that has a row. `key` is a hash of the domain, the aggregate and the group.
CREATE TABLE totals (key BLOB PRIMARY KEY, subtotal BLOB NOT NULL) WITHOUT ROWID;

-- The rows that each of those counts, by the entry and slot that added them.
CREATE TABLE contributors (key BLOB, entry INTEGER, slot INTEGER, id BLOB NOT NULL, PRIMARY KEY (key, entry, slot)) WITHOUT ROWID;

-- What many entries have in common. From here on an entry's `body` and `parts` may name one of these, and hold only the rest.
CREATE TABLE shapes (number INTEGER PRIMARY KEY, shape BLOB NOT NULL);
CREATE UNIQUE INDEX shapes_by_content ON shapes (shape);

-- The tables below are derived from the log.

-- The postings, sorted within each level. A block is found by the key and the entry of its last posting.
CREATE TABLE posting_blocks (level INTEGER, key INTEGER, entry INTEGER, block BLOB NOT NULL, PRIMARY KEY (level, key, entry));

-- `slice` is the range of keys that next moves to the level below.
CREATE TABLE posting_levels (level INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, slice INTEGER NOT NULL);

-- The domains' heads in a revision of the index: those that changed, and in each 64th revision all of them.
CREATE TABLE revised (revision INTEGER PRIMARY KEY, heads BLOB NOT NULL);

-- The tables below are derived from the log.

-- They stand as of the last revision, so they start empty. A block of 16 cells is found by its first entry.
CREATE TABLE cells (domain BLOB, entry INTEGER, block BLOB NOT NULL, PRIMARY KEY (domain, entry));

CREATE TABLE cell_hashes (domain BLOB, level INTEGER, number INTEGER, hashes BLOB NOT NULL, PRIMARY KEY (domain, level, number));

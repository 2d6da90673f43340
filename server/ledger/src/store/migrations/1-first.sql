-- Format 1.

CREATE TABLE meta (name BLOB PRIMARY KEY, value BLOB NOT NULL);

-- The log. `body` is a record's envelope, or a World commit's manifest. Only an erasure changes `parts`.
CREATE TABLE entries (entry INTEGER PRIMARY KEY, leaf BLOB NOT NULL, body BLOB NOT NULL, parts BLOB NOT NULL);

-- What World commits carry. `name` is the SHA-256 of the semantic ID, and `labels` the object's JSON without its payload.
CREATE TABLE objects (hash BLOB PRIMARY KEY, name BLOB NOT NULL, labels BLOB NOT NULL, payload BLOB NOT NULL);
CREATE INDEX objects_by_name ON objects (name, hash);

-- The entry that was committed under each `rest:` id.
CREATE TABLE receipts (id BLOB PRIMARY KEY, entry INTEGER NOT NULL);

-- By the SHA-256 of the token.
CREATE TABLE tokens (digest BLOB PRIMARY KEY, terms BLOB NOT NULL);

-- The tables below are derived from the log.

CREATE TABLE tiles (level INTEGER, number INTEGER, hashes BLOB NOT NULL, PRIMARY KEY (level, number));

CREATE TABLE postings (key INTEGER, entry INTEGER, PRIMARY KEY (key, entry)) WITHOUT ROWID;

CREATE TABLE rows (domain BLOB, entity BLOB, id BLOB, data BLOB NOT NULL, PRIMARY KEY (domain, entity, id)) WITHOUT ROWID;

CREATE TABLE members (key INTEGER, place INTEGER, id BLOB, PRIMARY KEY (key, place, id)) WITHOUT ROWID;

CREATE TABLE refs (target BLOB, via INTEGER, entry INTEGER, holder BLOB, PRIMARY KEY (target, via, entry, holder)) WITHOUT ROWID;

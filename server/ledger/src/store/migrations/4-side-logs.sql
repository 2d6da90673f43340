-- The logs beside the main one, each by its name. Their checkpoints are in `meta`.
CREATE TABLE side_leaves (log BLOB, place INTEGER, leaf BLOB NOT NULL, PRIMARY KEY (log, place)) WITHOUT ROWID;

CREATE TABLE side_tiles (log BLOB, level INTEGER, number INTEGER, hashes BLOB NOT NULL, PRIMARY KEY (log, level, number));

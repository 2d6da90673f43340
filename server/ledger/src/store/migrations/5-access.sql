-- Those who have signed in. `id` is the pseudonym that the logs hold, and `subject` a hash of the provider's id for them.
CREATE TABLE users (id BLOB PRIMARY KEY, subject BLOB NOT NULL, profile BLOB NOT NULL);
CREATE UNIQUE INDEX users_by_subject ON users (subject);

-- The entries of the log of who looked, whose leaves hold only their hashes.
CREATE TABLE read_entries (entry INTEGER PRIMARY KEY, body BLOB NOT NULL);

CREATE TABLE read_postings (key INTEGER, entry INTEGER, PRIMARY KEY (key, entry)) WITHOUT ROWID;

CREATE TABLE webhooks (id BLOB PRIMARY KEY, state BLOB NOT NULL);

-- The warnings that each webhook has delivered, by the case's place in the reviewers' queue.
CREATE TABLE webhook_warnings (webhook BLOB, event BLOB, place INTEGER, PRIMARY KEY (webhook, event, place)) WITHOUT ROWID;

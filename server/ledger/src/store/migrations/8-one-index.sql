-- Its rows have been moved into blocks, since after an erasure the log alone no longer gives them all.
DROP TABLE IF EXISTS postings;

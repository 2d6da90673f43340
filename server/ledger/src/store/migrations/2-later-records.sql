-- Format 2.

-- No table changes. From here on the log may hold records that a server of format 1 would misread: clock resets,
-- and versions that wait for their time. The new number is what stops such a server.

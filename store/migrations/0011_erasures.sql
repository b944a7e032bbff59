-- +goose Up
-- Deleted sessions whose words may still be in the search index, the log or the copy from before an upgrade.
CREATE TABLE erasures (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    indexed    INTEGER NOT NULL,
    -- Its first entry, by which the copy finds a conversation that a restart has since moved to another session.
    entry_id   INTEGER,
    entry_time INTEGER
);

-- +goose StatementBegin
CREATE TRIGGER sessions_erased BEFORE DELETE ON sessions BEGIN
    INSERT INTO erasures (session_id, indexed, entry_id, entry_time) VALUES (old.id, NOT old.ephemeral,
        (SELECT id FROM entries WHERE session_id = old.id AND idx = 0),
        (SELECT time FROM entries WHERE session_id = old.id AND idx = 0));
END;
-- +goose StatementEnd

-- What was deleted before there was this table.
INSERT INTO erasures (session_id, indexed) SELECT '', 1 WHERE EXISTS (SELECT 1 FROM projects UNION ALL SELECT 1 FROM conversations);

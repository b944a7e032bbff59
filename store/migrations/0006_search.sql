-- +goose Up
-- The index keeps no text. A row's id is its entry's time in seconds, then the entry's id in 30
-- bits, so that "newest first" and a range of dates are both a walk along the index.
CREATE VIRTUAL TABLE search USING fts5 (
    text, tags, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);

-- How far the index has come, in the order in which a session's entries changed.
CREATE TABLE search_cursors (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    rev        INTEGER NOT NULL,
    idx        INTEGER NOT NULL
) WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER entries_leave_search AFTER DELETE ON entries BEGIN
    DELETE FROM search WHERE rowid = (old.time / 1000000 << 30) + old.id;
END;
-- +goose StatementEnd

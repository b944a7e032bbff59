-- +goose Up
-- What the user changed at run time. It wins over config.toml.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- What a conversation has been told about budgets, so that it is told once.
CREATE TABLE budget_notices (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    notice     TEXT NOT NULL,
    PRIMARY KEY (session_id, notice)
) WITHOUT ROWID;

-- +goose Up
-- A project's settings, tasks, notes, workers and claims. They are few, and read a kind at a time.
CREATE TABLE board_items (
    seq        INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    id         TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects,
    open       INTEGER NOT NULL, -- 0 once it is history
    updated_at INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    UNIQUE (kind, id)
);
CREATE INDEX board_items_by_project ON board_items (kind, project_id, open);
CREATE INDEX workers_by_key ON board_items (kind, doc ->> 'key_hash') WHERE kind = 'worker';

-- The last number that each kind of id was given, so that none is used twice.
CREATE TABLE board_numbers (
    prefix TEXT PRIMARY KEY,
    last   INTEGER NOT NULL
);

CREATE TABLE handoffs (
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL, -- empty for the project's own
    version    INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    screenshot BLOB,
    PRIMARY KEY (project_id, branch, version)
);

CREATE TABLE records (
    id         TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    agent_id   TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    doc        TEXT NOT NULL
);
CREATE INDEX records_by_project ON records (project_id, created_at);

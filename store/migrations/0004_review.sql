-- No foreign keys: when a session is deleted, these rows say which git refs to delete with it.

-- +goose Up
CREATE TABLE turn_checkpoints (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- names its refs
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    message_id TEXT NOT NULL,
    start_idx  INTEGER NOT NULL, -- -1, like end_idx, until the turn has ended
    end_idx    INTEGER NOT NULL,
    doc        TEXT NOT NULL
);
CREATE INDEX turn_checkpoints_by_session ON turn_checkpoints (session_id, end_idx);

CREATE TABLE rewinds (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    doc        TEXT NOT NULL
);
CREATE INDEX rewinds_by_session ON rewinds (session_id);

-- The last result of the conflict radar, so that a new daemon shows it without running git.
CREATE TABLE radar (
    project_id TEXT PRIMARY KEY REFERENCES projects,
    doc        TEXT NOT NULL
);

-- +goose Up
CREATE TABLE queues (
    project_id TEXT PRIMARY KEY REFERENCES projects,
    doc        TEXT NOT NULL
) WITHOUT ROWID;

-- The latest attempt at each task that a session works or worked on.
CREATE TABLE attempts (
    task_id    TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    live       INTEGER NOT NULL, -- 0 once nothing is left to do about it
    doc        TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX live_attempts ON attempts (project_id) WHERE live;

-- Turns that a usage limit ended, until their session goes on.
CREATE TABLE limited_turns (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    ended_at   INTEGER NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects,
    agent      TEXT NOT NULL,
    resets_at  INTEGER NOT NULL,
    PRIMARY KEY (session_id, ended_at)
) WITHOUT ROWID;

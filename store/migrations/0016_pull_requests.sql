-- +goose Up
CREATE TABLE pull_requests (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    live       INTEGER NOT NULL, -- it is open, or something is left to do
    updated_at INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    comments   TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX pull_requests_by_branch ON pull_requests (project_id, branch);

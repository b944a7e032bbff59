-- +goose Up
CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE, -- SHA-256 of the secret, which is never stored
    name       TEXT NOT NULL,
    project_id TEXT NOT NULL,        -- empty unless it is limited to one project
    created_at INTEGER NOT NULL
) STRICT;

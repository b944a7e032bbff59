-- +goose Up
CREATE TABLE projects (
    id               TEXT PRIMARY KEY,
    name             TEXT NOT NULL,
    path             TEXT NOT NULL,        -- the main checkout, or the folder of a bare repository
    common_dir       TEXT NOT NULL UNIQUE, -- what all checkouts of one repository share
    trusted          INTEGER NOT NULL,
    trust_asked      INTEGER NOT NULL,
    trusted_commands TEXT NOT NULL,        -- the fingerprint of .agentd.toml when trust was given
    network          INTEGER NOT NULL,
    removed          INTEGER NOT NULL,     -- kept, so that adding it again finds its sessions
    created_at       INTEGER NOT NULL
);

CREATE TABLE worktrees (
    id         TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    path       TEXT NOT NULL UNIQUE,
    git_dir    TEXT NOT NULL,
    base       TEXT NOT NULL,  -- empty: the repository's default branch
    port       INTEGER UNIQUE, -- the first of ten
    setup      TEXT NOT NULL
);
CREATE INDEX worktrees_by_project ON worktrees (project_id);

-- The base that a branch's last worktree had, for its next one.
CREATE TABLE branch_bases (
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    base       TEXT NOT NULL,
    PRIMARY KEY (project_id, branch)
) WITHOUT ROWID;

-- +goose Up
-- Work outside the database that has begun and is not finished. The next daemon finishes it or takes it back.
CREATE TABLE intents (
    kind TEXT NOT NULL,
    key  TEXT NOT NULL,
    doc  TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- The commits of its base that a branch started from or was updated to, oldest first and apart by spaces.
ALTER TABLE branch_bases ADD COLUMN starts TEXT NOT NULL DEFAULT '';

-- Which commit of a base took in which of a branch. After a squash or a rebase, git's own history does not say.
CREATE TABLE merges (
    id         INTEGER PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    tip        TEXT NOT NULL,
    result     TEXT NOT NULL
);
CREATE INDEX merges_by_branch ON merges (project_id, branch);
CREATE INDEX merges_by_result ON merges (project_id, result);

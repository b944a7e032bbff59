-- +goose Up
-- Where a worktree's processes run. A branch remembers it, so that a worktree which is made again is in the same place.
ALTER TABLE worktrees ADD COLUMN place TEXT NOT NULL DEFAULT 'host';

CREATE TABLE branch_places (
	project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
	branch     TEXT NOT NULL,
	place      TEXT NOT NULL,
	PRIMARY KEY (project_id, branch)
) STRICT, WITHOUT ROWID;

-- +goose Up
CREATE TABLE landings (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL REFERENCES projects,
    live       INTEGER NOT NULL, -- something is left to do
    doc        TEXT NOT NULL
);
CREATE INDEX landings_by_project ON landings (project_id, live);
CREATE INDEX live_landings ON landings (seq) WHERE live;

CREATE TABLE checks (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE, -- names its log
    project_id TEXT NOT NULL REFERENCES projects,
    tree       TEXT NOT NULL,
    command    TEXT NOT NULL,
    doc        TEXT NOT NULL
);
CREATE INDEX checks_by_tree ON checks (project_id, tree);

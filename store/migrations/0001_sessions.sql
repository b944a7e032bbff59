-- Times are microseconds since 1970.

-- +goose Up
CREATE TABLE sessions (
    id          TEXT PRIMARY KEY,
    project_id  TEXT NOT NULL,
    branch      TEXT NOT NULL,
    agent       TEXT NOT NULL,
    status      TEXT NOT NULL,
    source      TEXT NOT NULL,
    native_id   TEXT NOT NULL,
    archived    INTEGER NOT NULL,
    pinned      INTEGER NOT NULL,
    ephemeral   INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    -- These four change with almost every batch, so they are kept out of doc.
    updated_at  INTEGER NOT NULL,
    entry_count INTEGER NOT NULL,
    rev         INTEGER NOT NULL,
    activity    TEXT NOT NULL,
    doc         TEXT NOT NULL, -- what clients see
    state       TEXT NOT NULL  -- what only the session loop sees
);
CREATE INDEX sessions_by_branch ON sessions (project_id, branch, created_at);
CREATE INDEX sessions_by_creation ON sessions (created_at);
CREATE INDEX sessions_by_activity ON sessions (updated_at);
CREATE INDEX sessions_by_native_id ON sessions (native_id);
CREATE INDEX sessions_awake ON sessions (id) WHERE status NOT IN ('dormant', 'error');
CREATE INDEX sessions_owed ON sessions (id) WHERE state ->> 'ended' IS NOT NULL;
CREATE INDEX sessions_pinned ON sessions (id) WHERE pinned;

CREATE TABLE entries (
    id         INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    idx        INTEGER NOT NULL,
    rev        INTEGER NOT NULL, -- the session's revision when the row last changed
    time       INTEGER NOT NULL, -- when it was added; a replacement leaves it
    type       TEXT NOT NULL,
    tool       TEXT NOT NULL,
    size       INTEGER NOT NULL, -- bytes of a tool's input or output, uncut
    phase      INTEGER NOT NULL, -- 0 settled, 1 growing, 2 waiting for an answer
    key        TEXT NOT NULL,    -- the name by which the agent replaces it
    anchor     TEXT,             -- turn_end: where the agent can resume from
    data       TEXT NOT NULL     -- the entry as lists and streams carry it, less its chunks
);
CREATE UNIQUE INDEX entries_by_index ON entries (session_id, idx);
CREATE INDEX entries_by_rev ON entries (session_id, rev, idx);
CREATE INDEX entries_unsettled ON entries (session_id, idx) WHERE phase > 0;

-- The whole of an entry that had to be cut, in parts so that none needs a huge buffer.
CREATE TABLE entry_parts (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    idx        INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    data       BLOB NOT NULL, -- S2-compressed
    PRIMARY KEY (session_id, idx, part)
);

CREATE TABLE chunks (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    idx        INTEGER NOT NULL,
    start      INTEGER NOT NULL, -- bytes of text before it
    shown      INTEGER NOT NULL, -- 0 beyond the cut
    chunk      TEXT NOT NULL,    -- a JSON string
    PRIMARY KEY (session_id, idx, start)
) WITHOUT ROWID;

CREATE TABLE runs (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    id         TEXT NOT NULL,
    cursor     INTEGER NOT NULL, -- bytes of out.jsonl that are in the conversation
    input_end  INTEGER NOT NULL, -- the size of in.jsonl once outbox is written
    state      TEXT NOT NULL,
    outbox     BLOB              -- the last lines for the agent, which may not be written yet
);

CREATE TABLE messages (
    seq        INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id         TEXT NOT NULL,
    state      TEXT NOT NULL,
    doc        TEXT NOT NULL,
    UNIQUE (session_id, id)
);
CREATE INDEX messages_open ON messages (session_id) WHERE state IN ('queued', 'sent', 'failed');

CREATE TABLE message_images (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    images     TEXT NOT NULL,
    PRIMARY KEY (session_id, message_id)
);

CREATE TABLE grants (
    scope_id TEXT NOT NULL, -- a session or a project
    protocol TEXT NOT NULL,
    rule     TEXT NOT NULL,
    PRIMARY KEY (scope_id, protocol, rule)
) WITHOUT ROWID;

-- No foreign key: what a deleted session cost still counts.
CREATE TABLE spend (
    id                 INTEGER PRIMARY KEY,
    session_id         TEXT NOT NULL,
    project_id         TEXT NOT NULL,
    time               INTEGER NOT NULL,
    model              TEXT NOT NULL,
    input_tokens       INTEGER NOT NULL,
    output_tokens      INTEGER NOT NULL,
    cache_read_tokens  INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    cost_usd           REAL
);
CREATE INDEX spend_by_time ON spend (time);
CREATE INDEX spend_by_session ON spend (session_id);

CREATE TABLE events (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    kind       TEXT NOT NULL,
    idx        INTEGER NOT NULL
);

CREATE TABLE event_cursors (
    follower TEXT PRIMARY KEY,
    seq      INTEGER NOT NULL
) WITHOUT ROWID;

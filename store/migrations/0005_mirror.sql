-- +goose Up
-- Which session an agent's own conversation belongs to. The row outlives
-- the session, so that the mirror never brings a deleted one back.
CREATE TABLE conversations (
    native_id  TEXT PRIMARY KEY,
    session_id TEXT REFERENCES sessions ON DELETE SET NULL,
    notes      TEXT NOT NULL -- what the mirror remembers across its files
) WITHOUT ROWID;
CREATE INDEX conversations_by_session ON conversations (session_id);

-- When agentd's own process had a conversation: what its transcript says then is stored already.
CREATE TABLE custody (
    seq        INTEGER PRIMARY KEY,
    native_id  TEXT NOT NULL,
    session_id TEXT NOT NULL,
    since      INTEGER NOT NULL,
    grip       INTEGER NOT NULL -- 0 no process, 1 an idle one, 2 one at work
);
CREATE INDEX custody_by_conversation ON custody (native_id);

-- How far each file of a conversation has been read.
CREATE TABLE transcripts (
    key       TEXT PRIMARY KEY,
    native_id TEXT NOT NULL,
    agent     TEXT NOT NULL,
    path      TEXT NOT NULL,
    facts     TEXT NOT NULL,    -- what its first lines say
    size      INTEGER NOT NULL, -- with modified: the file when it was last read to its end
    modified  INTEGER NOT NULL,
    progress  TEXT NOT NULL     -- the byte cursor, and the decoder's state there
);
CREATE INDEX transcripts_by_conversation ON transcripts (native_id);

-- The lines that gave the entries of one commit. Together they compress far better than apart.
CREATE TABLE transcript_blocks (
    id         INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    native_id  TEXT NOT NULL,
    from_idx   INTEGER NOT NULL, -- they gave the entries with from_idx <= idx < to_idx
    to_idx     INTEGER NOT NULL,
    marks      BLOB NOT NULL,    -- S2-compressed JSON: each line's id, parent and side-chain mark
    lines      BLOB NOT NULL     -- S2-compressed: the lines, as the agent wrote them
);
CREATE INDEX transcript_blocks_by_session ON transcript_blocks (session_id, to_idx);

-- A response that was read from a transcript has its name there, and the index that the next entry got.
ALTER TABLE spend ADD COLUMN key TEXT;
ALTER TABLE spend ADD COLUMN idx INTEGER;
CREATE UNIQUE INDEX spend_by_key ON spend (key) WHERE key IS NOT NULL;

-- The responses that agentd's own processes got. They were counted live, without a name.
CREATE TABLE own_responses (key TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE INDEX sessions_own ON sessions (updated_at) WHERE source = 'agentd' OR doc ->> 'adopted';

-- +goose StatementBegin
CREATE TRIGGER conversations_forget AFTER UPDATE OF session_id ON conversations WHEN new.session_id IS NULL BEGIN
    DELETE FROM custody WHERE native_id = new.native_id;
    UPDATE transcripts SET progress = '{}' WHERE native_id = new.native_id;
    UPDATE conversations SET notes = '{}' WHERE native_id = new.native_id;
END;
-- +goose StatementEnd

BEGIN;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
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
CREATE TABLE message_images (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    images     TEXT NOT NULL,
    PRIMARY KEY (session_id, message_id)
);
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
, key TEXT, idx INTEGER, fast INTEGER NOT NULL DEFAULT 0, long_cache_write_tokens INTEGER NOT NULL DEFAULT 0);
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
, place TEXT NOT NULL DEFAULT 'host');
CREATE TABLE branch_bases (
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    base       TEXT NOT NULL, starts TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (project_id, branch)
) WITHOUT ROWID;
CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE, -- SHA-256 of the secret, which is never stored
    name       TEXT NOT NULL,
    project_id TEXT NOT NULL,        -- empty unless it is limited to one project
    created_at INTEGER NOT NULL
) STRICT;
CREATE TABLE turn_checkpoints (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- names its refs
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    message_id TEXT NOT NULL,
    start_idx  INTEGER NOT NULL, -- -1, like end_idx, until the turn has ended
    end_idx    INTEGER NOT NULL,
    doc        TEXT NOT NULL
);
CREATE TABLE rewinds (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    doc        TEXT NOT NULL
);
CREATE TABLE radar (
    project_id TEXT PRIMARY KEY REFERENCES projects,
    doc        TEXT NOT NULL
);
CREATE TABLE conversations (
    native_id  TEXT PRIMARY KEY,
    session_id TEXT REFERENCES sessions ON DELETE SET NULL,
    notes      TEXT NOT NULL -- what the mirror remembers across its files
) WITHOUT ROWID;
CREATE TABLE custody (
    seq        INTEGER PRIMARY KEY,
    native_id  TEXT NOT NULL,
    session_id TEXT NOT NULL,
    since      INTEGER NOT NULL,
    grip       INTEGER NOT NULL -- 0 no process, 1 an idle one, 2 one at work
);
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
CREATE TABLE transcript_blocks (
    id         INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    native_id  TEXT NOT NULL,
    from_idx   INTEGER NOT NULL, -- they gave the entries with from_idx <= idx < to_idx
    to_idx     INTEGER NOT NULL,
    marks      BLOB NOT NULL,    -- S2-compressed JSON: each line's id, parent and side-chain mark
    lines      BLOB NOT NULL     -- S2-compressed: the lines, as the agent wrote them
);
CREATE TABLE own_responses (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5 (
    text, tags, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TABLE search_cursors (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    rev        INTEGER NOT NULL,
    idx        INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE budget_notices (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    notice     TEXT NOT NULL,
    PRIMARY KEY (session_id, notice)
) WITHOUT ROWID;
CREATE TABLE board_items (
    seq        INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    id         TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects,
    open       INTEGER NOT NULL, -- 0 once it is history
    updated_at INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    UNIQUE (kind, id)
);
CREATE TABLE board_numbers (
    prefix TEXT PRIMARY KEY,
    last   INTEGER NOT NULL
);
CREATE TABLE handoffs (
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL, -- empty for the project's own
    version    INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    screenshot BLOB,
    PRIMARY KEY (project_id, branch, version)
);
CREATE TABLE records (
    id         TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    agent_id   TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    doc        TEXT NOT NULL
);
CREATE TABLE queues (
    project_id TEXT PRIMARY KEY REFERENCES projects,
    doc        TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE attempts (
    task_id    TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    live       INTEGER NOT NULL, -- 0 once nothing is left to do about it
    doc        TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE limited_turns (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    ended_at   INTEGER NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects,
    agent      TEXT NOT NULL,
    resets_at  INTEGER NOT NULL,
    PRIMARY KEY (session_id, ended_at)
) WITHOUT ROWID;
CREATE TABLE grants (
    id         TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(6)))),
    scope_id   TEXT NOT NULL, -- a session or a project
    protocol   TEXT NOT NULL, -- empty for every agent
    rule       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (scope_id, protocol, rule)
);
CREATE TABLE erasures (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    indexed    INTEGER NOT NULL,
    -- Its first entry, by which the copy finds a conversation that a restart has since moved to another session.
    entry_id   INTEGER,
    entry_time INTEGER
);
CREATE TABLE intents (
    kind TEXT NOT NULL,
    key  TEXT NOT NULL,
    doc  TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE TABLE merges (
    id         INTEGER PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    tip        TEXT NOT NULL,
    result     TEXT NOT NULL
);
CREATE TABLE landings (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    project_id TEXT NOT NULL REFERENCES projects,
    live       INTEGER NOT NULL, -- something is left to do
    doc        TEXT NOT NULL
);
CREATE TABLE checks (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE, -- names its log
    project_id TEXT NOT NULL REFERENCES projects,
    tree       TEXT NOT NULL,
    command    TEXT NOT NULL,
    doc        TEXT NOT NULL
);
CREATE TABLE branch_places (
	project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
	branch     TEXT NOT NULL,
	place      TEXT NOT NULL,
	PRIMARY KEY (project_id, branch)
) STRICT, WITHOUT ROWID;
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
DELETE FROM goose_db_version;
INSERT INTO goose_db_version VALUES (1, 0, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (2, 1, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (3, 2, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (4, 3, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (5, 4, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (6, 5, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (7, 6, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (8, 7, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (9, 8, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (10, 9, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (11, 10, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (12, 11, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (13, 12, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (14, 13, 1, '2026-12-31 13:11:28');
INSERT INTO goose_db_version VALUES (15, 14, 1, '2026-12-31 13:11:29');
INSERT INTO goose_db_version VALUES (16, 15, 1, '2026-12-31 13:11:29');
INSERT INTO goose_db_version VALUES (17, 16, 1, '2026-12-31 13:11:29');
INSERT INTO goose_db_version VALUES (18, 17, 1, '2026-12-31 13:11:29');
DELETE FROM sessions;
INSERT INTO sessions VALUES ('273fe06002a5', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-asking', 'claude', 'waiting', 'agentd', '663277a7-95e2-4f3e-be8a-0440ae48adbf', 0, 0, 0, 1798722689982521, 1798722693014347, 10, 14, 'Bash git update-ref refs/tags/unanswered HEAD', '{"id":"273fe06002a5","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","branch":"claude-asking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","place":"host","title":"@think about quince @then @escalate git tag --force…","agent":"claude","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:29.982521Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T13:11:32.87757Z","last_outcome":"success","accrued_usd":0.001,"active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"a6e5e9273f"},"memory":{"agent":"claude","native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf"},"turn":{"message_id":"e2aed760-8591-4955-a2c7-29f77061c5b0","start":7,"started_at":"2026-12-31T13:11:32.87757Z"},"accrued":{"claude-opus-5-5":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001}},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('4018ffe11c60', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-talking', 'claude', 'running', 'agentd', 'a1f30508-3357-4501-98f2-426ff246f5c6', 0, 0, 0, 1798722690148353, 1798722693342983, 5, 10, 'Writing', '{"id":"4018ffe11c60","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","branch":"claude-talking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking","place":"host","title":"@say quince","agent":"claude","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"a1f30508-3357-4501-98f2-426ff246f5c6","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:30.148353Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T13:11:33.147414Z","last_outcome":"success","active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"a6e5e94018"},"memory":{"agent":"claude","native_id":"a1f30508-3357-4501-98f2-426ff246f5c6"},"turn":{"message_id":"75d1f3e3-0338-46ab-a9a8-d965a97af137","start":3,"started_at":"2026-12-31T13:11:33.147414Z"},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-asking', 'codex', 'waiting', 'agentd', '01a2cc3a-2c65-7780-baca-77c11560cf37', 0, 0, 0, 1798722693552705, 1798722695372529, 10, 17, 'shell git update-ref refs/tags/unanswered HEAD', '{"id":"bdda9c65c3a6","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","branch":"codex-asking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","place":"host","title":"@think about quince @then @escalate git tag --force…","agent":"codex","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"01a2cc3a-2c65-7780-baca-77c11560cf37","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:33.552705Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T13:11:35.167682Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"a6e5e9bdda"},"memory":{"agent":"codex","native_id":"01a2cc3a-2c65-7780-baca-77c11560cf37"},"turn":{"message_id":"c81ce14e-dfae-411c-a513-b463abc1383f","start":7,"started_at":"2026-12-31T13:11:35.167682Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('9207a9069c3e', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-talking', 'codex', 'running', 'agentd', '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', 0, 0, 0, 1798722693723505, 1798722695523630, 5, 10, 'Writing', '{"id":"9207a9069c3e","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","branch":"codex-talking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","place":"host","title":"@say quince","agent":"codex","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:33.723505Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T13:11:35.41002Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"a6e5e99207"},"memory":{"agent":"codex","native_id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499"},"turn":{"message_id":"c7777b1a-f5e1-480d-8950-3037abeeb10f","start":3,"started_at":"2026-12-31T13:11:35.41002Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"test"}}');
DELETE FROM entries;
INSERT INTO entries VALUES (1, '273fe06002a5', 0, 3, 1798722690273847, 'user', '', 66, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:30.273847Z","id":"8529a40f-a4a1-4f86-87a4-94a51c37ed21","content":"@think about quince @then @escalate git tag --force granted-claude","images":[]}');
INSERT INTO entries VALUES (2, '4018ffe11c60', 0, 3, 1798722690710313, 'user', '', 11, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:30.710313Z","id":"28e56f69-12ea-4029-b8bf-d5866e03ff58","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (3, '273fe06002a5', 1, 5, 1798722691885058, 'thinking', '', 12, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T13:11:31.885058Z","content":"about quince"}');
INSERT INTO entries VALUES (4, '273fe06002a5', 2, 5, 1798722691906139, 'tool_use', 'Bash', 44, 0, 'tool_use:toolu_4SX6CTDZ72C7ENYYKW3GIUQHMN', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T13:11:31.906139Z","tool_use_id":"toolu_4SX6CTDZ72C7ENYYKW3GIUQHMN","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","command":"git tag --force granted-claude"}');
INSERT INTO entries VALUES (5, '273fe06002a5', 3, 6, 1798722691927611, 'approval_request', '', 0, 0, 'approval:5fd516f2-da81-4520-bf72-dd201302665a', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T13:11:31.927611Z","tool_use_id":"toolu_4SX6CTDZ72C7ENYYKW3GIUQHMN","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","request_id":"5fd516f2-da81-4520-bf72-dd201302665a","kind":"command","command":"git tag --force granted-claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","reason":"This command requires approval","grants":["Bash(git tag --force granted-claude)"],"wider_grants":["Bash(git tag *)"],"decision":"allow_session"}');
INSERT INTO entries VALUES (6, '4018ffe11c60', 1, 5, 1798722691956973, 'assistant', '', 6, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T13:11:31.956973Z","content":"quince"}');
INSERT INTO entries VALUES (7, '4018ffe11c60', 2, 6, 1798722691984797, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"a1f30508-3357-4501-98f2-426ff246f5c6","fork":true,"anchor":"8b52c08c-dde0-43be-8147-67550a898a4d"}', '{"index":2,"type":"turn_end","time":"2026-12-31T13:11:31.984797Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"duration_ms":454}');
INSERT INTO entries VALUES (8, '273fe06002a5', 4, 7, 1798722692261005, 'tool_result', 'Bash', 31, 0, 'tool_result:toolu_4SX6CTDZ72C7ENYYKW3GIUQHMN', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T13:11:32.261005Z","tool_use_id":"toolu_4SX6CTDZ72C7ENYYKW3GIUQHMN","tool":"Bash","exit_code":0,"output":"(Bash completed with no output)","is_error":false}');
INSERT INTO entries VALUES (9, '273fe06002a5', 5, 8, 1798722692441077, 'assistant', '', 4, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T13:11:32.441077Z","content":"done"}');
INSERT INTO entries VALUES (10, '273fe06002a5', 6, 8, 1798722692532709, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","fork":true,"anchor":"3ea76439-5f4d-42f1-ba1f-71fa0f79761b"}', '{"index":6,"type":"turn_end","time":"2026-12-31T13:11:32.532709Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":1039}');
INSERT INTO entries VALUES (11, '273fe06002a5', 7, 10, 1798722692877542, 'user', '', 50, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T13:11:32.877542Z","id":"e2aed760-8591-4955-a2c7-29f77061c5b0","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (12, '273fe06002a5', 8, 11, 1798722692975584, 'tool_use', 'Bash', 54, 0, 'tool_use:toolu_FHMJSSO2NGRMFJNL3TM5GCF53S', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T13:11:32.975584Z","tool_use_id":"toolu_FHMJSSO2NGRMFJNL3TM5GCF53S","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD"}');
INSERT INTO entries VALUES (13, '273fe06002a5', 9, 12, 1798722693014347, 'approval_request', '', 0, 2, 'approval:b852d0e9-2be4-4b9b-9806-192fd76a5c01', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T13:11:33.014347Z","tool_use_id":"toolu_FHMJSSO2NGRMFJNL3TM5GCF53S","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","request_id":"b852d0e9-2be4-4b9b-9806-192fd76a5c01","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","reason":"This command requires approval","grants":["Bash(git update-ref refs/tags/unanswered HEAD)"],"wider_grants":["Bash(git update-ref *)"]}');
INSERT INTO entries VALUES (14, '4018ffe11c60', 3, 8, 1798722693147370, 'user', '', 67, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T13:11:33.14737Z","id":"75d1f3e3-0338-46ab-a9a8-d965a97af137","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (15, '4018ffe11c60', 4, 9, 1798722693342983, 'assistant', '', 0, 1, 'assistant-0', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T13:11:33.342983Z"}');
INSERT INTO entries VALUES (16, 'bdda9c65c3a6', 0, 3, 1798722693861350, 'user', '', 65, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:33.86135Z","id":"2181b9fe-b6cb-4e87-b96a-88868954b2eb","content":"@think about quince @then @escalate git tag --force granted-codex","images":[]}');
INSERT INTO entries VALUES (17, '9207a9069c3e', 0, 3, 1798722693981011, 'user', '', 11, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:33.981011Z","id":"0b8339ef-249d-4844-8f00-50c913595093","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (18, '9207a9069c3e', 1, 6, 1798722694560587, 'assistant', '', 6, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T13:11:34.560587Z","content":"quince"}');
INSERT INTO entries VALUES (19, '9207a9069c3e', 2, 6, 1798722694562479, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","fork":true,"anchor":"01a2cc3a-2cf8-7331-82ee-3c66e7000801"}', '{"index":2,"type":"turn_end","time":"2026-12-31T13:11:34.562479Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"duration_ms":154}');
INSERT INTO entries VALUES (20, 'bdda9c65c3a6', 1, 6, 1798722694592680, 'thinking', '', 12, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T13:11:34.59268Z","content":"about quince"}');
INSERT INTO entries VALUES (21, 'bdda9c65c3a6', 2, 7, 1798722694613149, 'tool_use', 'shell', 129, 0, 'tool_use:call_TDIRXGXBSRZBCPOQQL5ZIO3LHJ', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T13:11:34.613149Z","tool_use_id":"call_TDIRXGXBSRZBCPOQQL5ZIO3LHJ","tool":"shell","input":{"command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking"},"action":"command","summary":"git tag --force granted-codex","command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking"}');
INSERT INTO entries VALUES (22, 'bdda9c65c3a6', 3, 8, 1798722694616779, 'approval_request', '', 0, 0, 'approval:ask-d3b028a7-09d5-4108-ac73-17bbbbddd9ef-0', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T13:11:34.616779Z","tool_use_id":"call_TDIRXGXBSRZBCPOQQL5ZIO3LHJ","request_id":"ask-d3b028a7-09d5-4108-ac73-17bbbbddd9ef-0","kind":"command","command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","reason":"This needs more than the sandbox allows.","grants":["Bash(git tag --force granted-codex)"],"wider_grants":["Bash(git tag *)"],"decision":"allow_session"}');
INSERT INTO entries VALUES (23, 'bdda9c65c3a6', 4, 9, 1798722694743067, 'tool_result', 'shell', 0, 0, 'tool_result:call_TDIRXGXBSRZBCPOQQL5ZIO3LHJ', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T13:11:34.743067Z","tool_use_id":"call_TDIRXGXBSRZBCPOQQL5ZIO3LHJ","tool":"shell","exit_code":0,"output":"","is_error":false}');
INSERT INTO entries VALUES (24, 'bdda9c65c3a6', 5, 11, 1798722694858792, 'assistant', '', 4, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T13:11:34.858792Z","content":"done"}');
INSERT INTO entries VALUES (25, 'bdda9c65c3a6', 6, 12, 1798722694869818, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2cc3a-2c65-7780-baca-77c11560cf37","fork":true,"anchor":"01a2cc3a-2cd6-72d0-ad2a-0ed7249501e8"}', '{"index":6,"type":"turn_end","time":"2026-12-31T13:11:34.869818Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"duration_ms":497}');
INSERT INTO entries VALUES (26, 'bdda9c65c3a6', 7, 14, 1798722695167654, 'user', '', 50, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T13:11:35.167654Z","id":"c81ce14e-dfae-411c-a513-b463abc1383f","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (27, 'bdda9c65c3a6', 8, 15, 1798722695369738, 'tool_use', 'shell', 140, 0, 'tool_use:call_HL447LMNY5X474BJCWZAE362OO', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T13:11:35.369738Z","tool_use_id":"call_HL447LMNY5X474BJCWZAE362OO","tool":"shell","input":{"command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking"}');
INSERT INTO entries VALUES (28, 'bdda9c65c3a6', 9, 15, 1798722695372529, 'approval_request', '', 0, 2, 'approval:ask-d3b028a7-09d5-4108-ac73-17bbbbddd9ef-1', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T13:11:35.372529Z","tool_use_id":"call_HL447LMNY5X474BJCWZAE362OO","request_id":"ask-d3b028a7-09d5-4108-ac73-17bbbbddd9ef-1","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","reason":"This needs more than the sandbox allows.","grants":["Bash(git update-ref refs/tags/unanswered HEAD)"],"wider_grants":["Bash(git update-ref *)"]}');
INSERT INTO entries VALUES (29, '9207a9069c3e', 3, 8, 1798722695409991, 'user', '', 67, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T13:11:35.409991Z","id":"c7777b1a-f5e1-480d-8950-3037abeeb10f","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (30, '9207a9069c3e', 4, 9, 1798722695523630, 'assistant', '', 0, 1, '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499/msg_CDYWPMZ2C23YTF76DGE7S4RMYH', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T13:11:35.52363Z"}');
DELETE FROM entry_parts;
DELETE FROM chunks;
INSERT INTO chunks VALUES ('4018ffe11c60', 4, 0, 1, '"before"');
INSERT INTO chunks VALUES ('9207a9069c3e', 4, 0, 1, '"before"');
DELETE FROM runs;
INSERT INTO runs VALUES ('273fe06002a5', '663277a7-95e2-4f3e-be8a-0440ae48adbf', 43772, 922, '{"version":1,"agent":"claude","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T13:11:30.273812Z","native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","custody":{"native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","grip":2},"ready":true,"machine":{"run_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","dir":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","settings":{"mode":"edit","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"663277a7-95e2-4f3e-be8a-0440ae48adbf","model":"claude-opus-5-5","requests":2,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"replied":true},"anchor":"76b4d74f-d44f-4c68-ac7f-deb1d5c0c259","context":1100,"tools":{"open":{"toolu_FHMJSSO2NGRMFJNL3TM5GCF53S":{"name":"Bash"}}},"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":200,"outputTokens":40,"cacheReadInputTokens":2000,"cacheCreationInputTokens":0,"costUSD":0.002,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.002}}}', NULL);
INSERT INTO runs VALUES ('4018ffe11c60', 'a1f30508-3357-4501-98f2-426ff246f5c6', 34624, 679, '{"version":1,"agent":"claude","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T13:11:30.710277Z","native_id":"a1f30508-3357-4501-98f2-426ff246f5c6","custody":{"native_id":"a1f30508-3357-4501-98f2-426ff246f5c6","grip":2},"ready":true,"machine":{"run_id":"a1f30508-3357-4501-98f2-426ff246f5c6","dir":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking","settings":{"mode":"edit","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"a1f30508-3357-4501-98f2-426ff246f5c6","model":"claude-opus-5-5","requests":2,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"growing":[{"index":0,"type":"assistant"}]},"anchor":"8b52c08c-dde0-43be-8147-67550a898a4d","context":1100,"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":100,"outputTokens":20,"cacheReadInputTokens":1000,"cacheCreationInputTokens":0,"costUSD":0.001,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.001}}}', NULL);
INSERT INTO runs VALUES ('bdda9c65c3a6', 'd3b028a7-09d5-4108-ac73-17bbbbddd9ef', 46483, 4193, '{"version":1,"agent":"codex","protocol":"codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T13:11:33.861321Z","native_id":"01a2cc3a-2c65-7780-baca-77c11560cf37","custody":{"native_id":"01a2cc3a-2c65-7780-baca-77c11560cf37","grip":2},"ready":true,"machine":{"options":{"mode":"edit","trusted":true,"RunID":"d3b028a7-09d5-4108-ac73-17bbbbddd9ef","RunDir":"/SCRATCH_____________________________/home/runs/d3b028a7-09d5-4108-ac73-17bbbbddd9ef","Dir":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","Worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","MainCheckout":"/SCRATCH_____________________________/shop","GitDir":"/SCRATCH_____________________________/shop/.git/worktrees/codex-asking","GitCommonDir":"/SCRATCH_____________________________/shop/.git","Resume":{},"ResetModel":false,"Ephemeral":false,"Confined":false,"ReadOnly":false,"Remote":false,"Instructions":"","MCPServers":null,"ClientVersion":"test"},"defaults":{"model":"gpt-5.5"},"spoke":true,"hooked":true,"last_id":11,"awaited":{},"main":"01a2cc3a-2c65-7780-baca-77c11560cf37","identified":true,"threads":{"01a2cc3a-2c65-7780-baca-77c11560cf37":{"id":"01a2cc3a-2c65-7780-baca-77c11560cf37","model":"gpt-5.5","turn":"01a2cc3a-300b-7e00-921f-9c622af2a01a","last_turn":"01a2cc3a-2cd6-72d0-ad2a-0ed7249501e8","counted":{"totalTokens":2240,"inputTokens":2200,"cachedInputTokens":2000,"cacheWriteInputTokens":0,"outputTokens":40}}},"calls":{"call_HL447LMNY5X474BJCWZAE362OO":{"thread":"01a2cc3a-2c65-7780-baca-77c11560cf37","tool":"shell","command":"git update-ref refs/tags/unanswered HEAD"}},"approvals":{"ask-d3b028a7-09d5-4108-ac73-17bbbbddd9ef-1":{"id":1,"method":"item/commandExecution/requestApproval","thread":"01a2cc3a-2c65-7780-baca-77c11560cf37"}}}}', NULL);
INSERT INTO runs VALUES ('9207a9069c3e', 'd6ad1a9d-6083-4e44-b0e1-6f227fd68ba4', 37279, 4123, '{"version":1,"agent":"codex","protocol":"codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T13:11:33.980958Z","native_id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","custody":{"native_id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","grip":2},"ready":true,"machine":{"options":{"mode":"edit","trusted":true,"RunID":"d6ad1a9d-6083-4e44-b0e1-6f227fd68ba4","RunDir":"/SCRATCH_____________________________/home/runs/d6ad1a9d-6083-4e44-b0e1-6f227fd68ba4","Dir":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","Worktree":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","MainCheckout":"/SCRATCH_____________________________/shop","GitDir":"/SCRATCH_____________________________/shop/.git/worktrees/codex-talking","GitCommonDir":"/SCRATCH_____________________________/shop/.git","Resume":{},"ResetModel":false,"Ephemeral":false,"Confined":false,"ReadOnly":false,"Remote":false,"Instructions":"","MCPServers":null,"ClientVersion":"test"},"defaults":{"model":"gpt-5.5"},"spoke":true,"hooked":true,"last_id":11,"awaited":{},"main":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","identified":true,"threads":{"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499":{"id":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","model":"gpt-5.5","turn":"01a2cc3a-30fe-7562-8b15-aac4cbc609d8","last_turn":"01a2cc3a-2cf8-7331-82ee-3c66e7000801","growing":["01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499/msg_CDYWPMZ2C23YTF76DGE7S4RMYH"],"counted":{"totalTokens":1120,"inputTokens":1100,"cachedInputTokens":1000,"cacheWriteInputTokens":0,"outputTokens":20}}},"calls":{},"approvals":{}}}', NULL);
DELETE FROM messages;
INSERT INTO messages VALUES (1, '273fe06002a5', '8529a40f-a4a1-4f86-87a4-94a51c37ed21', 'delivered', '{"id":"8529a40f-a4a1-4f86-87a4-94a51c37ed21","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-claude","index":0,"created_at":"2026-12-31T13:11:30.150736Z","attempt":"5ac418ca-dd3e-455e-a583-65da2f958bd2","attempts":1}');
INSERT INTO messages VALUES (2, '4018ffe11c60', '28e56f69-12ea-4029-b8bf-d5866e03ff58', 'delivered', '{"id":"28e56f69-12ea-4029-b8bf-d5866e03ff58","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T13:11:30.317956Z","attempt":"2e5b8902-62aa-45db-9bf9-c09de653bbfd","attempts":1}');
INSERT INTO messages VALUES (3, '273fe06002a5', 'e2aed760-8591-4955-a2c7-29f77061c5b0', 'delivered', '{"id":"e2aed760-8591-4955-a2c7-29f77061c5b0","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T13:11:32.762698Z","attempt":"64e24efa-a8eb-4b0f-95a8-ff1fb86ba3b7","attempts":1}');
INSERT INTO messages VALUES (4, '4018ffe11c60', '75d1f3e3-0338-46ab-a9a8-d965a97af137', 'delivered', '{"id":"75d1f3e3-0338-46ab-a9a8-d965a97af137","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T13:11:32.952545Z","attempt":"5f9b253e-feca-4f10-8f37-214111e12c7d","attempts":1}');
INSERT INTO messages VALUES (5, '273fe06002a5', '597415c4-beaf-4502-9685-e2796f44ffca', 'queued', '{"id":"597415c4-beaf-4502-9685-e2796f44ffca","state":"queued","content":"@recall quince","created_at":"2026-12-31T13:11:33.345556Z"}');
INSERT INTO messages VALUES (6, '273fe06002a5', 'f3a9a2b9-4b10-4ada-967a-b36033edecf4', 'queued', '{"id":"f3a9a2b9-4b10-4ada-967a-b36033edecf4","state":"queued","content":"@escalate git tag --force granted-claude","created_at":"2026-12-31T13:11:33.364889Z"}');
INSERT INTO messages VALUES (7, '4018ffe11c60', '4907b9bb-452d-43c1-984b-2b625020f5c7', 'queued', '{"id":"4907b9bb-452d-43c1-984b-2b625020f5c7","state":"queued","content":"@recall quince","created_at":"2026-12-31T13:11:33.37439Z"}');
INSERT INTO messages VALUES (8, 'bdda9c65c3a6', '2181b9fe-b6cb-4e87-b96a-88868954b2eb', 'delivered', '{"id":"2181b9fe-b6cb-4e87-b96a-88868954b2eb","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-codex","index":0,"created_at":"2026-12-31T13:11:33.733541Z","attempt":"f4f0985b-bc0f-4f6e-90e8-564796e00502","attempts":1}');
INSERT INTO messages VALUES (9, '9207a9069c3e', '0b8339ef-249d-4844-8f00-50c913595093', 'delivered', '{"id":"0b8339ef-249d-4844-8f00-50c913595093","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T13:11:33.889762Z","attempt":"0fd496b1-789e-4c25-80f3-03626b4ff49d","attempts":1}');
INSERT INTO messages VALUES (10, 'bdda9c65c3a6', 'c81ce14e-dfae-411c-a513-b463abc1383f', 'delivered', '{"id":"c81ce14e-dfae-411c-a513-b463abc1383f","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T13:11:34.955485Z","attempt":"562c06e7-2215-4463-a868-b9630a8268a9","attempts":1}');
INSERT INTO messages VALUES (11, '9207a9069c3e', 'c7777b1a-f5e1-480d-8950-3037abeeb10f', 'delivered', '{"id":"c7777b1a-f5e1-480d-8950-3037abeeb10f","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T13:11:35.188146Z","attempt":"cf26ccaa-0a4f-4abc-aed5-3be16762d445","attempts":1}');
INSERT INTO messages VALUES (12, 'bdda9c65c3a6', 'd08397ef-952c-4d1d-a3a2-8159979c3e19', 'queued', '{"id":"d08397ef-952c-4d1d-a3a2-8159979c3e19","state":"queued","content":"@recall quince","created_at":"2026-12-31T13:11:35.538863Z"}');
INSERT INTO messages VALUES (13, 'bdda9c65c3a6', 'e309d054-8458-484e-9223-027eaff94487', 'queued', '{"id":"e309d054-8458-484e-9223-027eaff94487","state":"queued","content":"@escalate git tag --force granted-codex","created_at":"2026-12-31T13:11:35.540421Z"}');
INSERT INTO messages VALUES (14, '9207a9069c3e', 'e7a96d56-f219-4e0a-98c0-d5632682a015', 'queued', '{"id":"e7a96d56-f219-4e0a-98c0-d5632682a015","state":"queued","content":"@recall quince","created_at":"2026-12-31T13:11:35.542202Z"}');
DELETE FROM message_images;
DELETE FROM spend;
INSERT INTO spend VALUES (1, '4018ffe11c60', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1798722691984781, 'claude-opus-5-5', 100, 20, 1000, 0, 0.001, NULL, 2, 0, 0);
INSERT INTO spend VALUES (2, '273fe06002a5', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1798722692532693, 'claude-opus-5-5', 200, 40, 2000, 0, 0.002, NULL, 6, 0, 0);
INSERT INTO spend VALUES (3, '9207a9069c3e', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1798722694562112, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 2, 0, 0);
INSERT INTO spend VALUES (4, 'bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1798722694778362, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 5, 0, 0);
INSERT INTO spend VALUES (5, 'bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1798722694858872, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 6, 0, 0);
DELETE FROM events;
DELETE FROM event_cursors;
INSERT INTO event_cursors VALUES ('board', 17);
INSERT INTO event_cursors VALUES ('budgets', 17);
INSERT INTO event_cursors VALUES ('forge', 17);
INSERT INTO event_cursors VALUES ('queue', 17);
INSERT INTO event_cursors VALUES ('review', 17);
INSERT INTO event_cursors VALUES ('terminals', 17);
DELETE FROM projects;
INSERT INTO projects VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'shop', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', 1, 1, '5792bdb8553c468f79ad9cb31bf1099b58d98951d350b57d7ae521373da1e382', 0, 0, 1798722689593498);
DELETE FROM worktrees;
INSERT INTO worktrees VALUES ('2d83e6255317', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking', '/SCRATCH_____________________________/shop/.git/worktrees/claude-asking', 'main', 23680, 'done', 'host');
INSERT INTO worktrees VALUES ('3e6330585f04', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking', '/SCRATCH_____________________________/shop/.git/worktrees/claude-talking', 'main', 24670, 'done', 'host');
INSERT INTO worktrees VALUES ('b410ad5acb80', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking', '/SCRATCH_____________________________/shop/.git/worktrees/codex-asking', 'main', 28710, 'done', 'host');
INSERT INTO worktrees VALUES ('447b550bd5f1', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking', '/SCRATCH_____________________________/shop/.git/worktrees/codex-talking', 'main', 25680, 'done', 'host');
DELETE FROM branch_bases;
INSERT INTO branch_bases VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-asking', 'main', '7aba4c7793acba638eb51f703719b5bb1f0ced08');
INSERT INTO branch_bases VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-talking', 'main', '7aba4c7793acba638eb51f703719b5bb1f0ced08');
INSERT INTO branch_bases VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-asking', 'main', '7aba4c7793acba638eb51f703719b5bb1f0ced08');
INSERT INTO branch_bases VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-talking', 'main', '7aba4c7793acba638eb51f703719b5bb1f0ced08');
DELETE FROM tokens;
DELETE FROM turn_checkpoints;
INSERT INTO turn_checkpoints VALUES (1, '273fe06002a5', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '8529a40f-a4a1-4f86-87a4-94a51c37ed21', 0, 6, '{"index":0,"end_index":6,"message_id":"8529a40f-a4a1-4f86-87a4-94a51c37ed21","before":{"commit":"b545195ba51aeb591df29046634c634ed3df1a1b","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"cbf3c9da407f24007270fd048cf0ab7e10426f3e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"files_changed":0,"created_at":"2026-12-31T13:11:30.21571466Z","ended_at":"2026-12-31T13:11:32.767469729Z"}');
INSERT INTO turn_checkpoints VALUES (2, '4018ffe11c60', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '28e56f69-12ea-4029-b8bf-d5866e03ff58', 0, 2, '{"index":0,"end_index":2,"message_id":"28e56f69-12ea-4029-b8bf-d5866e03ff58","before":{"commit":"b545195ba51aeb591df29046634c634ed3df1a1b","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"cbf3c9da407f24007270fd048cf0ab7e10426f3e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"files_changed":0,"created_at":"2026-12-31T13:11:30.558101324Z","ended_at":"2026-12-31T13:11:32.145052978Z"}');
INSERT INTO turn_checkpoints VALUES (3, '273fe06002a5', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'e2aed760-8591-4955-a2c7-29f77061c5b0', -1, -1, '{"index":-1,"end_index":-1,"message_id":"e2aed760-8591-4955-a2c7-29f77061c5b0","before":{"commit":"cbf3c9da407f24007270fd048cf0ab7e10426f3e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T13:11:32.869060766Z"}');
INSERT INTO turn_checkpoints VALUES (4, '4018ffe11c60', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '75d1f3e3-0338-46ab-a9a8-d965a97af137', -1, -1, '{"index":-1,"end_index":-1,"message_id":"75d1f3e3-0338-46ab-a9a8-d965a97af137","before":{"commit":"0dbf385f68c41b3fc31658cff58806cae1fce29a","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T13:11:33.134043296Z"}');
INSERT INTO turn_checkpoints VALUES (5, 'bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '2181b9fe-b6cb-4e87-b96a-88868954b2eb', 0, 6, '{"index":0,"end_index":6,"message_id":"2181b9fe-b6cb-4e87-b96a-88868954b2eb","before":{"commit":"0dbf385f68c41b3fc31658cff58806cae1fce29a","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"88ba983e3a89889a87fd552bfd1a25b5804fd8ac","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"files_changed":0,"created_at":"2026-12-31T13:11:33.797536083Z","ended_at":"2026-12-31T13:11:35.01555308Z"}');
INSERT INTO turn_checkpoints VALUES (6, '9207a9069c3e', '14c5d4a9-3105-4b5d-9831-477770dcf13f', '0b8339ef-249d-4844-8f00-50c913595093', 0, 2, '{"index":0,"end_index":2,"message_id":"0b8339ef-249d-4844-8f00-50c913595093","before":{"commit":"0dbf385f68c41b3fc31658cff58806cae1fce29a","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"00806ec78f35a3b0aa472ae44005eddf68d51de8","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"files_changed":0,"created_at":"2026-12-31T13:11:33.96719586Z","ended_at":"2026-12-31T13:11:34.682112681Z"}');
INSERT INTO turn_checkpoints VALUES (7, 'bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'c81ce14e-dfae-411c-a513-b463abc1383f', -1, -1, '{"index":-1,"end_index":-1,"message_id":"c81ce14e-dfae-411c-a513-b463abc1383f","before":{"commit":"88ba983e3a89889a87fd552bfd1a25b5804fd8ac","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T13:11:35.160256284Z"}');
INSERT INTO turn_checkpoints VALUES (8, '9207a9069c3e', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 'c7777b1a-f5e1-480d-8950-3037abeeb10f', -1, -1, '{"index":-1,"end_index":-1,"message_id":"c7777b1a-f5e1-480d-8950-3037abeeb10f","before":{"commit":"88ba983e3a89889a87fd552bfd1a25b5804fd8ac","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"7aba4c7793acba638eb51f703719b5bb1f0ced08"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T13:11:35.404214261Z"}');
DELETE FROM rewinds;
DELETE FROM radar;
INSERT INTO radar VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', '{"items":[],"overlaps":[]}');
DELETE FROM conversations;
INSERT INTO conversations VALUES ('01a2cc3a-2c65-7780-baca-77c11560cf37', 'bdda9c65c3a6', '{}');
INSERT INTO conversations VALUES ('01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', '9207a9069c3e', '{}');
INSERT INTO conversations VALUES ('663277a7-95e2-4f3e-be8a-0440ae48adbf', '273fe06002a5', '{}');
INSERT INTO conversations VALUES ('a1f30508-3357-4501-98f2-426ff246f5c6', '4018ffe11c60', '{}');
DELETE FROM custody;
INSERT INTO custody VALUES (1, '663277a7-95e2-4f3e-be8a-0440ae48adbf', '273fe06002a5', 0, 2);
INSERT INTO custody VALUES (2, 'a1f30508-3357-4501-98f2-426ff246f5c6', '4018ffe11c60', 0, 2);
INSERT INTO custody VALUES (3, 'a1f30508-3357-4501-98f2-426ff246f5c6', '4018ffe11c60', 1798722691984916, 1);
INSERT INTO custody VALUES (4, '663277a7-95e2-4f3e-be8a-0440ae48adbf', '273fe06002a5', 1798722692532803, 1);
INSERT INTO custody VALUES (5, '663277a7-95e2-4f3e-be8a-0440ae48adbf', '273fe06002a5', 1798722692877000, 2);
INSERT INTO custody VALUES (6, 'a1f30508-3357-4501-98f2-426ff246f5c6', '4018ffe11c60', 1798722693147000, 2);
INSERT INTO custody VALUES (7, '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', '9207a9069c3e', 0, 2);
INSERT INTO custody VALUES (8, '01a2cc3a-2c65-7780-baca-77c11560cf37', 'bdda9c65c3a6', 0, 2);
INSERT INTO custody VALUES (9, '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', '9207a9069c3e', 1798722694564882, 1);
INSERT INTO custody VALUES (10, '01a2cc3a-2c65-7780-baca-77c11560cf37', 'bdda9c65c3a6', 1798722694869916, 1);
INSERT INTO custody VALUES (11, '01a2cc3a-2c65-7780-baca-77c11560cf37', 'bdda9c65c3a6', 1798722695167000, 2);
INSERT INTO custody VALUES (12, '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', '9207a9069c3e', 1798722695410000, 2);
DELETE FROM transcripts;
INSERT INTO transcripts VALUES ('663277a7-95e2-4f3e-be8a-0440ae48adbf', '663277a7-95e2-4f3e-be8a-0440ae48adbf', 'claude', '/SCRATCH_____________________________/user/.claude/projects/-SCRATCH------------------------------home-worktrees-shop-14c5d4-claude-asking/663277a7-95e2-4f3e-be8a-0440ae48adbf.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking"}', 166874, 1798722692392343244, '{"cursor":166874,"seal":105843702,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-asking","branch":"claude-asking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"tools":{},"now":"2026-12-31T13:11:32.387Z","replied":"2026-12-31T13:11:32.387Z","anchor":"3ea76439-5f4d-42f1-ba1f-71fa0f79761b","last":"3ea76439-5f4d-42f1-ba1f-71fa0f79761b","ended":"msg_URFZ2SLYJXWXFJYQTF4DY4GK4O","response":"msg_URFZ2SLYJXWXFJYQTF4DY4GK4O","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"},"lines":{"id":"msg_URFZ2SLYJXWXFJYQTF4DY4GK4O","first":"3ea76439-5f4d-42f1-ba1f-71fa0f79761b"}},"time":"2026-12-31T13:11:32.387Z","latest":"2026-12-31T13:11:32.387Z","begun":true}');
INSERT INTO transcripts VALUES ('a1f30508-3357-4501-98f2-426ff246f5c6', 'a1f30508-3357-4501-98f2-426ff246f5c6', 'claude', '/SCRATCH_____________________________/user/.claude/projects/-SCRATCH------------------------------home-worktrees-shop-14c5d4-claude-talking/a1f30508-3357-4501-98f2-426ff246f5c6.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking"}', 161949, 1798722691977309057, '{"cursor":161949,"seal":4125459362,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/claude-talking","branch":"claude-talking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"now":"2026-12-31T13:11:31.962Z","replied":"2026-12-31T13:11:31.951Z","anchor":"8b52c08c-dde0-43be-8147-67550a898a4d","last":"0da390cc-9167-40ab-8f5c-d9885ee14ab1","ended":"msg_KM5FEFS56BPGPHOP64GXV3WDKV","response":"msg_KM5FEFS56BPGPHOP64GXV3WDKV","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"},"lines":{"id":"msg_KM5FEFS56BPGPHOP64GXV3WDKV","first":"8b52c08c-dde0-43be-8147-67550a898a4d"}},"time":"2026-12-31T13:11:31.962Z","latest":"2026-12-31T13:11:31.962Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2cc3a-2c65-7780-baca-77c11560cf37', '01a2cc3a-2c65-7780-baca-77c11560cf37', 'codex', '/SCRATCH_____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T13-11-34-01a2cc3a-2c65-7780-baca-77c11560cf37.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking"}', 61909, 1798722694856343118, '{"cursor":61909,"seal":3281285,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-asking","branch":"codex-asking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2cc3a-2c65-7780-baca-77c11560cf37","lineage":"01a2cc3a-2c65-7780-baca-77c11560cf37","headed":true,"turn":"01a2cc3a-2cd6-72d0-ad2a-0ed7249501e8","evented":true,"said":[{"sum":266056397,"seen":2},{"sum":3806139309,"seen":2},{"sum":113720748,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":2240,"input_tokens":2200,"cached_input_tokens":2000,"cache_write_input_tokens":0,"output_tokens":40},"response":"resp_6JIEBMY4EIYC3PVN2YYXQCAV6E"},"time":"2026-12-31T13:11:34.86Z","latest":"2026-12-31T13:11:34.86Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', '01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499', 'codex', '/SCRATCH_____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T13-11-34-01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking"}', 57571, 1798722694548827089, '{"cursor":57571,"seal":134476284,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-14c5d4/codex-talking","branch":"codex-talking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","lineage":"01a2cc3a-2c7a-7bd3-b8ae-c5fa759c1499","headed":true,"turn":"01a2cc3a-2cf8-7331-82ee-3c66e7000801","evented":true,"said":[{"sum":3573859335,"seen":2},{"sum":2160250156,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":1120,"input_tokens":1100,"cached_input_tokens":1000,"cache_write_input_tokens":0,"output_tokens":20},"response":"resp_UNPH4DJKEMTZWJVVMLPYNKWSAX"},"time":"2026-12-31T13:11:34.548Z","latest":"2026-12-31T13:11:34.548Z","begun":true}');
DELETE FROM transcript_blocks;
DELETE FROM own_responses;
INSERT INTO own_responses VALUES ('msg_KM5FEFS56BPGPHOP64GXV3WDKV');
INSERT INTO own_responses VALUES ('msg_URFZ2SLYJXWXFJYQTF4DY4GK4O');
INSERT INTO own_responses VALUES ('msg_V5XBJHVMZ32GPBPXNNUXF6MDYN');
INSERT INTO own_responses VALUES ('resp_6JIEBMY4EIYC3PVN2YYXQCAV6E');
INSERT INTO own_responses VALUES ('resp_UNPH4DJKEMTZWJVVMLPYNKWSAX');
INSERT INTO own_responses VALUES ('resp_XA6RWRAGHLFNY5KWK2T7LKCTJS');
DELETE FROM search_data;
INSERT INTO search_data VALUES (1, X'137B4C');
INSERT INTO search_data VALUES (10, X'00000003FF00000102030F0003040101010D0000100101010E0E0000010201010F0F0000020000');
INSERT INTO search_data VALUES (137438953473, X'000001460930657363616C6174658DB3B2D28E8080801A020201036769748DB3B2D28E8080801A02030104686561648DB3B2D28E8080801A020901037265668DB3B2D28E8080801A02050401738DB3B2D28E8080801A02060104746167738DB3B2D28E8080801A0207010A756E616E7377657265648DB3B2D28E8080801A0208020570646174658DB3B2D28E8080801A0204010D7A7A61363336663634363537388DB3B2D28E8080801A060101040349703331333436333335363433343631333932643333333133303335326433343632333536343264333933383333333132643334333733373337333733303634363336363331333336368DB3B2D28E8080801A060101020319733632363436343631333936333336333536333333363133368DB3B2D28E8080801A0601010303097437353733363537328DB3B2D28E8080801A0601010504151011100E1117121C5828');
INSERT INTO search_data VALUES (274877906945, X'000002F307303134633564348DB3B2D28E8080801B0211010A333438383833363838338DB3B2D28E8080801B020D02093738343538343839388DB3B2D28E8080801B020C01066167656E74648DB3B2D28E8080801B020A0205736B696E678DB3B2D28E8080801B02130105636F6465788DB3B2D28E8080801B021201066461656D6F6E8DB3B2D28E8080801D020901036532658DB3B2D28E8080801B020B0104676174658DB3B2D28E8080801D0203020269748DB3B2D28E8080801B02020104686561648DB3B2D28E8080801B020802036F6C648DB3B2D28E8080801D04020C03026D658DB3B2D28E8080801B020E01056E657665728DB3B2D28E8080801D020D02016F8DB3B2D28E8080801D0208010372616E8DB3B2D28E8080801D020A020265668DB3B2D28E8080801B02040401738DB3B2D28E8080801B020501037361798DB3B2D28E8080801D02050203686F708DB3B2D28E8080801B02100104746167738DB3B2D28E8080801B0206020368656E8DB3B2D28E8080801D04040902026D708DB3B2D28E8080801B0209010A756E616E7377657265648DB3B2D28E8080801B0207020570646174658DB3B2D28E8080801B020301057768696C658DB3B2D28E8080801D020702086F726B74726565738DB3B2D28E8080801B020F020672697474656E8DB3B2D28E8080801D0206010D7A7A61363336663634363537388DB3B2D28E8080801B0601010402060101040349703331333436333335363433343631333932643333333133303335326433343632333536343264333933383333333132643334333733373337333733303634363336363331333336368DB3B2D28E8080801B0601010202060101020319733339333233303337363133393330333633393633333336358DB3B2D28E8080801D0601010304183632363436343631333936333336333536333333363133368DB3B2D28E8080801B06010103031174373436663666366335663735373336358DB3B2D28E8080801B060101050507353733363537328DB3B2D28E8080801D06010105041317161312121310110F11110F120E100F0E101011110F1712121513215D282720');
INSERT INTO search_data VALUES (549755813889, X'000006CC07303134633564348DB3B2D28C80808015020F010A333438383833363838338DB3B2D28C80808015020B02093738343538343839388DB3B2D28C80808015020A010561626F75748DB3B2D28480808001020384808080020202888080800D020384808080040202020567656E74648DB3B2D28C8080801502080205736B696E678DB3B2D28C8080801502110104626173688DB3B2D2888080800802020106636C617564658DB3B2D28480808001020B8480808003020602046F6465788DB3B2D28A80808010020B848080800504060C03076D706C657465648DB3B2D28880808008020301066461656D6F6E8DB3B2D28A8080800E020902036F6E658DB3B2D288808080090202888080800F020201036532658DB3B2D28C80808015020902077363616C6174658DB3B2D284808080010206888080800A0202848080800502060105666F7263658DB3B2D28480808001020984808080030204888080800C0209848080800502040104676174658DB3B2D28A8080800E0203020269748DB3B2D28480808001020784808080030202848080800702030102028480808004020784808080050202020672616E7465648DB3B2D28480808001020A84808080030205888080800C020A848080800502050104686561648DB3B2D2888080800B020901020802036F6C648DB3B2D28A8080800E04020C03026D658DB3B2D28C80808015020C01056E657665728DB3B2D28A8080800E020D02016F8DB3B2D2888080800802058480808006020801066F75747075748DB3B2D28880808008020601067175696E63658DB3B2D28480808001020401020384808080010203030202888080800A020401020384808080010202020203010372616E8DB3B2D28A8080800E020A020265668DB3B2D2888080800B02050102040401738DB3B2D2888080800B020601020501037361798DB3B2D2848080800202028C8080800C02050302020203686F708DB3B2D28C80808015020E01037461678DB3B2D28480808001020884808080030203888080800C0208848080800502030401738DB3B2D2888080800B0207010206020368656E8DB3B2D2848080800102058C8080800D0404090202050303696E6B8DB3B2D2848080800102028C8080800F020202026D708DB3B2D28C808080150207010A756E616E7377657265648DB3B2D2888080800B0208010207020570646174658DB3B2D2888080800B020401020301057768696C658DB3B2D28A8080800E020702036974688DB3B2D28880808008020402086F726B74726565738DB3B2D28C80808015020D020672697474656E8DB3B2D28A8080800E0206010F7A7A613633366336313735363436358DB3B2D28480808001060101040106010104848080800106010104010601010402060101048480808002060101040106010104020601010401060101048480808002060101040707663634363537388DB3B2D28A808080100601010401060101048480808001060101040206010104010601010403060101040349703331333436333335363433343631333932643333333133303335326433343632333536343264333933383333333132643334333733373337333733303634363336363331333336368DB3B2D2848080800106010102010601010284808080010601010201060101020206010102848080800206010102010601010202060101020106010102848080800206010102020601010201060101028480808001060101020206010102010601010203060101020319733332333733333636363533303336333033303332363133358DB3B2D28480808001060101038480808002060101030106010103848080800406010103010601010302060101030106010103051734333033313338363636363635333133313633333633308DB3B2D2848080800206010103848080800406010103888080800806010103051739333233303337363133393330333633393633333336358DB3B2D28A808080110601010384808080010601010304183632363436343631333936333336333536333333363133368DB3B2D28A8080801006010103848080800406010103010601010303060101030313743631373337333639373337343631366537348DB3B2D286808080060601010584808080030601010588808080090601010506060101050410373436383639366536623639366536378DB3B2D28680808003060101058C80808011060101050713663666366335663732363537333735366337348DB3B2D28880808008060101050F0535373336358DB3B2D28680808004060101058480808008060101058880808009060101050507353733363537328DB3B2D284808080010601010501060101058880808009060101058480808003060101050206010105010601010504131716271212111A19141317102227112E2814110F121513341012111A1025111B170F1A1512101513573381334E382F3A39282226');
DELETE FROM search_idx;
INSERT INTO search_idx VALUES (1, X'', 2);
INSERT INTO search_idx VALUES (2, X'', 2);
INSERT INTO search_idx VALUES (4, X'', 2);
DELETE FROM search_docsize;
INSERT INTO search_docsize VALUES (1931363782030786561, X'0A04', 1);
INSERT INTO search_docsize VALUES (1931363782030786562, X'0204', 2);
INSERT INTO search_docsize VALUES (1931363783104528387, X'0204', 3);
INSERT INTO search_docsize VALUES (1931363783104528388, X'0504', 3);
INSERT INTO search_docsize VALUES (1931363783104528390, X'0104', 3);
INSERT INTO search_docsize VALUES (1931363784178270216, X'0504', 4);
INSERT INTO search_docsize VALUES (1931363784178270217, X'0104', 5);
INSERT INTO search_docsize VALUES (1931363784178270219, X'0804', 6);
INSERT INTO search_docsize VALUES (1931363784178270220, X'0704', 7);
INSERT INTO search_docsize VALUES (1931363785252012046, X'0C04', 8);
INSERT INTO search_docsize VALUES (1931363785252012048, X'0A04', 9);
INSERT INTO search_docsize VALUES (1931363785252012049, X'0204', 10);
INSERT INTO search_docsize VALUES (1931363786325753874, X'0104', 11);
INSERT INTO search_docsize VALUES (1931363786325753876, X'0204', 12);
INSERT INTO search_docsize VALUES (1931363786325753877, X'1004', 12);
INSERT INTO search_docsize VALUES (1931363786325753880, X'0104', 13);
INSERT INTO search_docsize VALUES (1931363787399495706, X'0804', 14);
INSERT INTO search_docsize VALUES (1931363787399495707, X'1204', 15);
INSERT INTO search_docsize VALUES (1931363787399495709, X'0C04', 15);
DELETE FROM search_config;
INSERT INTO search_config VALUES ('automerge', 64);
INSERT INTO search_config VALUES ('crisismerge', 256);
INSERT INTO search_config VALUES ('hashsize', 16777216);
INSERT INTO search_config VALUES ('version', 4);
DELETE FROM search_cursors;
INSERT INTO search_cursors VALUES ('273fe06002a5', 12, 9);
INSERT INTO search_cursors VALUES ('4018ffe11c60', 9, 4);
INSERT INTO search_cursors VALUES ('9207a9069c3e', 8, 3);
INSERT INTO search_cursors VALUES ('bdda9c65c3a6', 15, 9);
DELETE FROM settings;
DELETE FROM budget_notices;
DELETE FROM board_items;
INSERT INTO board_items VALUES (1, 'worker', '273fe06002a5', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1, 1798722690223180, '{"id":"273fe06002a5","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","persona":"Olive","session_id":"273fe06002a5","agent":"claude","branch":"claude-asking","started_at":"2026-12-31T13:11:30.223113Z","seen_at":"2026-12-31T13:11:30.223113Z","present":true,"key_hash":"05f46d2d6bee50c4f218159a0c09666e5ffd5efd65bd78c9a5eec5db4b239eb5"}');
INSERT INTO board_items VALUES (2, 'worker', '4018ffe11c60', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1, 1798722690689936, '{"id":"4018ffe11c60","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","persona":"Hazel","session_id":"4018ffe11c60","agent":"claude","branch":"claude-talking","started_at":"2026-12-31T13:11:30.689798Z","seen_at":"2026-12-31T13:11:30.689798Z","present":true,"key_hash":"876ac3a482ab57153b1deb07fcf04c44f6786406406b72ae5e944aee4c14216c"}');
INSERT INTO board_items VALUES (3, 'worker', 'bdda9c65c3a6', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1, 1798722693833562, '{"id":"bdda9c65c3a6","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","persona":"Yarrow","session_id":"bdda9c65c3a6","agent":"codex","branch":"codex-asking","started_at":"2026-12-31T13:11:33.833455Z","seen_at":"2026-12-31T13:11:33.833455Z","present":true,"key_hash":"f9392f15a79639b61d9203e7d3d5f35f2cdf5872a5572fe207d6088211b86118"}');
INSERT INTO board_items VALUES (4, 'worker', '9207a9069c3e', '14c5d4a9-3105-4b5d-9831-477770dcf13f', 1, 1798722693973299, '{"id":"9207a9069c3e","project_id":"14c5d4a9-3105-4b5d-9831-477770dcf13f","persona":"Elm","session_id":"9207a9069c3e","agent":"codex","branch":"codex-talking","started_at":"2026-12-31T13:11:33.973164Z","seen_at":"2026-12-31T13:11:33.973164Z","present":true,"key_hash":"3ec74239127e1777d118243f248b93d9b4a154b8fbb96cac4901a09fa9416ca7"}');
DELETE FROM board_numbers;
DELETE FROM handoffs;
DELETE FROM records;
DELETE FROM queues;
DELETE FROM attempts;
DELETE FROM limited_turns;
DELETE FROM grants;
INSERT INTO grants VALUES ('4c14ad715a81', '273fe06002a5', '', 'Bash(git tag --force granted-claude)', 1798722692086099);
INSERT INTO grants VALUES ('25ed242c16de', 'bdda9c65c3a6', '', 'Bash(git tag --force granted-codex)', 1798722694685232);
DELETE FROM erasures;
DELETE FROM intents;
DELETE FROM merges;
DELETE FROM landings;
DELETE FROM checks;
DELETE FROM branch_places;
INSERT INTO branch_places VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-asking', 'host');
INSERT INTO branch_places VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'claude-talking', 'host');
INSERT INTO branch_places VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-asking', 'host');
INSERT INTO branch_places VALUES ('14c5d4a9-3105-4b5d-9831-477770dcf13f', 'codex-talking', 'host');
DELETE FROM pull_requests;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('goose_db_version', 18);
INSERT INTO sqlite_sequence VALUES ('erasures', 0);
INSERT INTO sqlite_sequence VALUES ('turn_checkpoints', 8);
INSERT INTO sqlite_sequence VALUES ('events', 17);
CREATE INDEX sessions_by_branch ON sessions (project_id, branch, created_at);
CREATE INDEX sessions_by_creation ON sessions (created_at);
CREATE INDEX sessions_by_activity ON sessions (updated_at);
CREATE INDEX sessions_by_native_id ON sessions (native_id);
CREATE INDEX sessions_awake ON sessions (id) WHERE status NOT IN ('dormant', 'error');
CREATE INDEX sessions_owed ON sessions (id) WHERE state ->> 'ended' IS NOT NULL;
CREATE INDEX sessions_pinned ON sessions (id) WHERE pinned;
CREATE UNIQUE INDEX entries_by_index ON entries (session_id, idx);
CREATE INDEX entries_by_rev ON entries (session_id, rev, idx);
CREATE INDEX entries_unsettled ON entries (session_id, idx) WHERE phase > 0;
CREATE INDEX messages_open ON messages (session_id) WHERE state IN ('queued', 'sent', 'failed');
CREATE INDEX spend_by_time ON spend (time);
CREATE INDEX spend_by_session ON spend (session_id);
CREATE INDEX worktrees_by_project ON worktrees (project_id);
CREATE INDEX turn_checkpoints_by_session ON turn_checkpoints (session_id, end_idx);
CREATE INDEX rewinds_by_session ON rewinds (session_id);
CREATE INDEX conversations_by_session ON conversations (session_id);
CREATE INDEX custody_by_conversation ON custody (native_id);
CREATE INDEX transcripts_by_conversation ON transcripts (native_id);
CREATE INDEX transcript_blocks_by_session ON transcript_blocks (session_id, to_idx);
CREATE UNIQUE INDEX spend_by_key ON spend (key) WHERE key IS NOT NULL;
CREATE INDEX sessions_own ON sessions (updated_at) WHERE source = 'agentd' OR doc ->> 'adopted';
CREATE TRIGGER conversations_forget AFTER UPDATE OF session_id ON conversations WHEN new.session_id IS NULL BEGIN
    DELETE FROM custody WHERE native_id = new.native_id;
    UPDATE transcripts SET progress = '{}' WHERE native_id = new.native_id;
    UPDATE conversations SET notes = '{}' WHERE native_id = new.native_id;
END;
CREATE TRIGGER entries_leave_search AFTER DELETE ON entries BEGIN
    DELETE FROM search WHERE rowid = (old.time / 1000000 << 30) + old.id;
END;
CREATE INDEX board_items_by_project ON board_items (kind, project_id, open);
CREATE INDEX workers_by_key ON board_items (kind, doc ->> 'key_hash') WHERE kind = 'worker';
CREATE INDEX records_by_project ON records (project_id, created_at);
CREATE INDEX live_attempts ON attempts (project_id) WHERE live;
CREATE TRIGGER sessions_erased BEFORE DELETE ON sessions BEGIN
    INSERT INTO erasures (session_id, indexed, entry_id, entry_time) VALUES (old.id, NOT old.ephemeral,
        (SELECT id FROM entries WHERE session_id = old.id AND idx = 0),
        (SELECT time FROM entries WHERE session_id = old.id AND idx = 0));
END;
CREATE INDEX merges_by_branch ON merges (project_id, branch);
CREATE INDEX merges_by_result ON merges (project_id, result);
CREATE INDEX landings_by_project ON landings (project_id, live);
CREATE INDEX live_landings ON landings (seq) WHERE live;
CREATE INDEX checks_by_tree ON checks (project_id, tree);
CREATE INDEX spend_unpriced ON spend (session_id) WHERE cost_usd IS NULL;
CREATE INDEX pull_requests_by_branch ON pull_requests (project_id, branch);
COMMIT;

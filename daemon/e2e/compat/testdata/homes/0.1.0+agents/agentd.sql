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
CREATE TABLE grants (
    scope_id TEXT NOT NULL, -- a session or a project
    protocol TEXT NOT NULL,
    rule     TEXT NOT NULL,
    PRIMARY KEY (scope_id, protocol, rule)
) WITHOUT ROWID;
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
, key TEXT, idx INTEGER);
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
);
CREATE TABLE branch_bases (
    project_id TEXT NOT NULL REFERENCES projects,
    branch     TEXT NOT NULL,
    base       TEXT NOT NULL,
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
DELETE FROM goose_db_version;
INSERT INTO goose_db_version VALUES (1, 0, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (2, 1, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (3, 2, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (4, 3, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (5, 4, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (6, 5, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (7, 6, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (8, 7, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (9, 8, 1, '2026-12-31 12:31:34');
INSERT INTO goose_db_version VALUES (10, 9, 1, '2026-12-31 12:31:34');
DELETE FROM sessions;
INSERT INTO sessions VALUES ('c75f532a9e3c', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'claude-asking', 'claude', 'waiting', 'agentd', 'a31e4196-6875-486a-9530-f4b90ed4ceee', 0, 0, 0, 1798720295031988, 1798720301773341, 10, 21, 'Bash git update-ref refs/tags/unanswered HEAD', '{"id":"c75f532a9e3c","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","branch":"claude-asking","worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","title":"@think about quince @then @escalate git tag --force…","agent":"claude","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T12:31:35.031988Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T12:31:41.079254Z","last_outcome":"success","accrued_usd":0.001,"active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"242249c75f"},"memory":{"agent":"claude","native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee"},"turn":{"message_id":"592a9608-cf99-42f0-8f83-6d4312b04872","start":7,"started_at":"2026-12-31T12:31:41.079254Z"},"accrued":{"claude-opus-5-5":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001}},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"0.1.0"}}');
INSERT INTO sessions VALUES ('3ce9e2a5823f', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'claude-talking', 'claude', 'running', 'agentd', 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', 0, 0, 0, 1798720295136235, 1798720301571576, 5, 11, 'Writing', '{"id":"3ce9e2a5823f","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","branch":"claude-talking","worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking","title":"@say quince","agent":"claude","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T12:31:35.136235Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T12:31:41.225789Z","last_outcome":"success","active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"2422493ce9"},"memory":{"agent":"claude","native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f"},"turn":{"message_id":"c603818f-ce01-48f6-95bc-8933cad847b3","start":3,"started_at":"2026-12-31T12:31:41.225789Z"},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"0.1.0"}}');
INSERT INTO sessions VALUES ('4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'codex-asking', 'codex', 'waiting', 'agentd', '01a2cc15-b53b-73e0-9b4c-41becf0822b0', 0, 0, 0, 1798720301944462, 1798720306824394, 10, 20, 'shell git update-ref refs/tags/unanswered HEAD', '{"id":"4c22190a410b","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","branch":"codex-asking","worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","title":"@think about quince @then @escalate git tag --force…","agent":"codex","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T12:31:41.944462Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T12:31:46.244697Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"2422494c22"},"memory":{"agent":"codex","native_id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0"},"turn":{"message_id":"3ff32c18-a265-4ab5-af3d-c71882112b62","start":7,"started_at":"2026-12-31T12:31:46.244697Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"0.1.0"}}');
INSERT INTO sessions VALUES ('c30ce92696e2', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'codex-talking', 'codex', 'running', 'agentd', '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 0, 0, 0, 1798720302074167, 1798720307019220, 5, 13, 'Writing', '{"id":"c30ce92696e2","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","branch":"codex-talking","worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","title":"@say quince","agent":"codex","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T12:31:42.074167Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T12:31:46.428884Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"242249c30c"},"memory":{"agent":"codex","native_id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d"},"turn":{"message_id":"1ebea008-996d-4295-b78e-695083e936a2","start":3,"started_at":"2026-12-31T12:31:46.428884Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"0.1.0"}}');
DELETE FROM entries;
INSERT INTO entries VALUES (1, 'c75f532a9e3c', 0, 3, 1798720295236619, 'user', '', 0, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T12:31:35.236619Z","id":"a6141507-bc46-445d-84c0-89a1dabb919a","content":"@think about quince @then @escalate git tag --force granted-claude","images":[]}');
INSERT INTO entries VALUES (2, '3ce9e2a5823f', 0, 3, 1798720295375013, 'user', '', 0, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T12:31:35.375013Z","id":"c9a90d00-aaaf-4018-8e93-57f947ccea01","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (3, '3ce9e2a5823f', 1, 6, 1798720299231812, 'assistant', '', 0, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T12:31:39.231812Z","content":"quince"}');
INSERT INTO entries VALUES (4, '3ce9e2a5823f', 2, 7, 1798720299424522, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","fork":true,"anchor":"eb78fcdf-dd6e-41e4-bd24-b988e2cf1fbc"}', '{"index":2,"type":"turn_end","time":"2026-12-31T12:31:39.424522Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"duration_ms":973}');
INSERT INTO entries VALUES (5, 'c75f532a9e3c', 1, 5, 1798720299784509, 'thinking', '', 0, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T12:31:39.784509Z","content":"about quince"}');
INSERT INTO entries VALUES (6, 'c75f532a9e3c', 2, 6, 1798720299830455, 'tool_use', 'Bash', 44, 0, 'tool_use:toolu_SEE4Z2QRIGEO326BXHB3AZA6UQ', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T12:31:39.830455Z","tool_use_id":"toolu_SEE4Z2QRIGEO326BXHB3AZA6UQ","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","command":"git tag --force granted-claude"}');
INSERT INTO entries VALUES (7, 'c75f532a9e3c', 3, 9, 1798720300002957, 'approval_request', '', 0, 0, 'approval:86615389-c1cc-42c3-8a73-1bda5c59a65c', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T12:31:40.002957Z","tool_use_id":"toolu_SEE4Z2QRIGEO326BXHB3AZA6UQ","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","request_id":"86615389-c1cc-42c3-8a73-1bda5c59a65c","kind":"command","command":"git tag --force granted-claude","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","reason":"This command requires approval","grants":["Bash(git tag *)"],"decision":"allow_session"}');
INSERT INTO entries VALUES (8, 'c75f532a9e3c', 4, 10, 1798720300642733, 'tool_result', 'Bash', 31, 0, 'tool_result:toolu_SEE4Z2QRIGEO326BXHB3AZA6UQ', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T12:31:40.642733Z","tool_use_id":"toolu_SEE4Z2QRIGEO326BXHB3AZA6UQ","tool":"Bash","exit_code":0,"output":"(Bash completed with no output)","is_error":false}');
INSERT INTO entries VALUES (9, 'c75f532a9e3c', 5, 12, 1798720300764461, 'assistant', '', 0, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T12:31:40.764461Z","content":"done"}');
INSERT INTO entries VALUES (10, 'c75f532a9e3c', 6, 14, 1798720300804977, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","fork":true,"anchor":"a0528c2e-7fd0-4991-9025-e1e93d1662e9"}', '{"index":6,"type":"turn_end","time":"2026-12-31T12:31:40.804977Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":2177}');
INSERT INTO entries VALUES (11, 'c75f532a9e3c', 7, 16, 1798720301079230, 'user', '', 0, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T12:31:41.07923Z","id":"592a9608-cf99-42f0-8f83-6d4312b04872","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (12, '3ce9e2a5823f', 3, 9, 1798720301225766, 'user', '', 0, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T12:31:41.225766Z","id":"c603818f-ce01-48f6-95bc-8933cad847b3","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (13, '3ce9e2a5823f', 4, 10, 1798720301571576, 'assistant', '', 0, 1, 'assistant-0', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T12:31:41.571576Z"}');
INSERT INTO entries VALUES (14, 'c75f532a9e3c', 8, 17, 1798720301700994, 'tool_use', 'Bash', 54, 0, 'tool_use:toolu_TYV724SVO53EWCNIZQLUNO75Z3', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T12:31:41.700994Z","tool_use_id":"toolu_TYV724SVO53EWCNIZQLUNO75Z3","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD"}');
INSERT INTO entries VALUES (15, 'c75f532a9e3c', 9, 19, 1798720301773341, 'approval_request', '', 0, 2, 'approval:b153b3b0-5103-43e2-8b91-0efae8f273ed', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T12:31:41.773341Z","tool_use_id":"toolu_TYV724SVO53EWCNIZQLUNO75Z3","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","request_id":"b153b3b0-5103-43e2-8b91-0efae8f273ed","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","reason":"This command requires approval","grants":["Bash(git update-ref *)"]}');
INSERT INTO entries VALUES (16, '4c22190a410b', 0, 3, 1798720302185537, 'user', '', 0, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T12:31:42.185537Z","id":"a0b68220-5aad-4869-b165-b97ebdb74370","content":"@think about quince @then @escalate git tag --force granted-codex","images":[]}');
INSERT INTO entries VALUES (17, 'c30ce92696e2', 0, 3, 1798720302427008, 'user', '', 0, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T12:31:42.427008Z","id":"8415e6c4-6759-44f3-802b-1bf1e0bd38ed","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (18, 'c30ce92696e2', 1, 7, 1798720304238900, 'assistant', '', 0, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T12:31:44.2389Z","content":"quince"}');
INSERT INTO entries VALUES (19, 'c30ce92696e2', 2, 9, 1798720304332844, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","fork":true,"anchor":"01a2cc15-b200-75f0-b7f1-54cfe5b87bb9"}', '{"index":2,"type":"turn_end","time":"2026-12-31T12:31:44.332844Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"duration_ms":617}');
INSERT INTO entries VALUES (20, '4c22190a410b', 1, 7, 1798720305376333, 'thinking', '', 0, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T12:31:45.376333Z","content":"about quince"}');
INSERT INTO entries VALUES (21, '4c22190a410b', 2, 8, 1798720305496024, 'tool_use', 'shell', 128, 0, 'tool_use:call_LTUWKXRV4PYJEMOA6RIYFLADLR', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T12:31:45.496024Z","tool_use_id":"call_LTUWKXRV4PYJEMOA6RIYFLADLR","tool":"shell","input":{"command":"git tag --force granted-codex","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking"},"action":"command","summary":"git tag --force granted-codex","command":"git tag --force granted-codex","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking"}');
INSERT INTO entries VALUES (22, '4c22190a410b', 3, 9, 1798720305496322, 'approval_request', '', 0, 0, 'approval:ask-101aa8ef-f36b-4ae4-9660-c276c0a29c24-0', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T12:31:45.496322Z","tool_use_id":"call_LTUWKXRV4PYJEMOA6RIYFLADLR","request_id":"ask-101aa8ef-f36b-4ae4-9660-c276c0a29c24-0","kind":"command","command":"git tag --force granted-codex","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","reason":"This needs more than the sandbox allows.","grants":["codex:run: git tag --force granted-codex"],"decision":"allow_session"}');
INSERT INTO entries VALUES (23, '4c22190a410b', 4, 10, 1798720305713579, 'tool_result', 'shell', 0, 0, 'tool_result:call_LTUWKXRV4PYJEMOA6RIYFLADLR', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T12:31:45.713579Z","tool_use_id":"call_LTUWKXRV4PYJEMOA6RIYFLADLR","tool":"shell","exit_code":0,"output":"","is_error":false}');
INSERT INTO entries VALUES (24, '4c22190a410b', 5, 13, 1798720305908378, 'assistant', '', 0, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T12:31:45.908378Z","content":"done"}');
INSERT INTO entries VALUES (25, '4c22190a410b', 6, 15, 1798720306007693, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","fork":true,"anchor":"01a2cc15-b6b1-7f12-b5d6-483c7ad378fb"}', '{"index":6,"type":"turn_end","time":"2026-12-31T12:31:46.007693Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"duration_ms":1129}');
INSERT INTO entries VALUES (26, '4c22190a410b', 7, 17, 1798720306244671, 'user', '', 0, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T12:31:46.244671Z","id":"3ff32c18-a265-4ab5-af3d-c71882112b62","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (27, 'c30ce92696e2', 3, 11, 1798720306428852, 'user', '', 0, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T12:31:46.428852Z","id":"1ebea008-996d-4295-b78e-695083e936a2","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (28, '4c22190a410b', 8, 18, 1798720306824303, 'tool_use', 'shell', 139, 0, 'tool_use:call_5EWFQX53DSXG5AUV6MFIFH5BU7', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T12:31:46.824303Z","tool_use_id":"call_5EWFQX53DSXG5AUV6MFIFH5BU7","tool":"shell","input":{"command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking"}');
INSERT INTO entries VALUES (29, '4c22190a410b', 9, 18, 1798720306824394, 'approval_request', '', 0, 2, 'approval:ask-101aa8ef-f36b-4ae4-9660-c276c0a29c24-1', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T12:31:46.824394Z","tool_use_id":"call_5EWFQX53DSXG5AUV6MFIFH5BU7","request_id":"ask-101aa8ef-f36b-4ae4-9660-c276c0a29c24-1","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","reason":"This needs more than the sandbox allows.","grants":["codex:run: git update-ref refs/tags/unanswered HEAD"]}');
INSERT INTO entries VALUES (30, 'c30ce92696e2', 4, 12, 1798720307019220, 'assistant', '', 0, 1, '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d/msg_LNGEHLM7X5RQK6ZX7D7U3CPTR7', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T12:31:47.01922Z"}');
DELETE FROM entry_parts;
DELETE FROM chunks;
INSERT INTO chunks VALUES ('3ce9e2a5823f', 4, 0, 1, '"before"');
INSERT INTO chunks VALUES ('c30ce92696e2', 4, 0, 1, '"before"');
DELETE FROM runs;
INSERT INTO runs VALUES ('c75f532a9e3c', 'a31e4196-6875-486a-9530-f4b90ed4ceee', 42885, 871, '{"agent":"claude","protocol":"claude","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","settings":{"mode":"edit","grants":["Bash(git tag *)"],"trusted":true},"started_at":"2026-12-31T12:31:35.236588Z","native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","custody":{"native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","grip":2},"ready":true,"machine":{"run_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","dir":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","settings":{"mode":"edit","grants":["Bash(git tag *)"],"trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"a31e4196-6875-486a-9530-f4b90ed4ceee","model":"claude-opus-5-5","requests":1,"receipts":true,"turn":{"running":true},"anchor":"8496b453-c1aa-453d-a73b-39c8d11e4604","context":1100,"tools":{"open":{"toolu_TYV724SVO53EWCNIZQLUNO75Z3":{"name":"Bash"}}},"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":200,"outputTokens":40,"cacheReadInputTokens":2000,"cacheCreationInputTokens":0,"costUSD":0.002,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.002}}}', NULL);
INSERT INTO runs VALUES ('3ce9e2a5823f', 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', 33590, 486, '{"agent":"claude","protocol":"claude","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T12:31:35.375004Z","native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","custody":{"native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","grip":2},"ready":true,"machine":{"run_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","dir":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking","settings":{"mode":"edit","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f","model":"claude-opus-5-5","requests":1,"receipts":true,"turn":{"running":true,"growing":[{"index":0,"type":"assistant"}]},"anchor":"eb78fcdf-dd6e-41e4-bd24-b988e2cf1fbc","context":1100,"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":100,"outputTokens":20,"cacheReadInputTokens":1000,"cacheCreationInputTokens":0,"costUSD":0.001,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.001}}}', NULL);
INSERT INTO runs VALUES ('4c22190a410b', '101aa8ef-f36b-4ae4-9660-c276c0a29c24', 38596, 3364, '{"agent":"codex","protocol":"codex","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","settings":{"mode":"edit","grants":["codex:run: git tag --force granted-codex"],"trusted":true},"started_at":"2026-12-31T12:31:42.185495Z","native_id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","custody":{"native_id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","grip":2},"ready":true,"machine":{"options":{"mode":"edit","grants":["codex:run: git tag --force granted-codex"],"trusted":true,"RunID":"101aa8ef-f36b-4ae4-9660-c276c0a29c24","Dir":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","Worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","MainCheckout":"/SCRATCH____________________________/shop","GitDir":"/SCRATCH____________________________/shop/.git/worktrees/codex-asking","GitCommonDir":"/SCRATCH____________________________/shop/.git","Resume":{},"Ephemeral":false,"Instructions":"","MCPServers":null,"ClientVersion":"0.1.0"},"defaults":{"model":"gpt-5.5"},"spoke":true,"last_id":8,"awaited":{},"main":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","identified":true,"threads":{"01a2cc15-b53b-73e0-9b4c-41becf0822b0":{"id":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","model":"gpt-5.5","turn":"01a2cc15-bc61-7e21-b3f3-bf56a6859205","last_turn":"01a2cc15-b6b1-7f12-b5d6-483c7ad378fb","counted":{"totalTokens":2240,"inputTokens":2200,"cachedInputTokens":2000,"cacheWriteInputTokens":0,"outputTokens":40}}},"calls":{"call_5EWFQX53DSXG5AUV6MFIFH5BU7":{"thread":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","tool":"shell","command":"git update-ref refs/tags/unanswered HEAD"}},"approvals":{"ask-101aa8ef-f36b-4ae4-9660-c276c0a29c24-1":{"id":1,"method":"item/commandExecution/requestApproval","thread":"01a2cc15-b53b-73e0-9b4c-41becf0822b0"}}}}', NULL);
INSERT INTO runs VALUES ('c30ce92696e2', '47cc0bc3-7129-4729-8387-072ca20accb5', 32790, 3293, '{"agent":"codex","protocol":"codex","cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T12:31:42.42699Z","native_id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","custody":{"native_id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","grip":2},"ready":true,"machine":{"options":{"mode":"edit","trusted":true,"RunID":"47cc0bc3-7129-4729-8387-072ca20accb5","Dir":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","Worktree":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","MainCheckout":"/SCRATCH____________________________/shop","GitDir":"/SCRATCH____________________________/shop/.git/worktrees/codex-talking","GitCommonDir":"/SCRATCH____________________________/shop/.git","Resume":{},"Ephemeral":false,"Instructions":"","MCPServers":null,"ClientVersion":"0.1.0"},"defaults":{"model":"gpt-5.5"},"spoke":true,"last_id":8,"awaited":{},"main":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","identified":true,"threads":{"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d":{"id":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","model":"gpt-5.5","turn":"01a2cc15-bd2a-7471-8e4e-5841e9e387c7","last_turn":"01a2cc15-b200-75f0-b7f1-54cfe5b87bb9","growing":["01a2cc15-b10b-7ea3-94ea-7dd04687cb4d/msg_LNGEHLM7X5RQK6ZX7D7U3CPTR7"],"counted":{"totalTokens":1120,"inputTokens":1100,"cachedInputTokens":1000,"cacheWriteInputTokens":0,"outputTokens":20}}},"calls":{},"approvals":{}}}', NULL);
DELETE FROM messages;
INSERT INTO messages VALUES (1, 'c75f532a9e3c', 'a6141507-bc46-445d-84c0-89a1dabb919a', 'delivered', '{"id":"a6141507-bc46-445d-84c0-89a1dabb919a","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-claude","index":0,"created_at":"2026-12-31T12:31:35.144208Z","attempt":"33063f67-691f-4402-b547-46f333bdc0fd","attempts":1}');
INSERT INTO messages VALUES (2, '3ce9e2a5823f', 'c9a90d00-aaaf-4018-8e93-57f947ccea01', 'delivered', '{"id":"c9a90d00-aaaf-4018-8e93-57f947ccea01","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T12:31:35.243795Z","attempt":"1f1d935b-07bc-4b9a-b892-352c4376b25f","attempts":1}');
INSERT INTO messages VALUES (3, 'c75f532a9e3c', '592a9608-cf99-42f0-8f83-6d4312b04872', 'delivered', '{"id":"592a9608-cf99-42f0-8f83-6d4312b04872","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T12:31:40.85369Z","attempt":"817e3b1a-39f9-4458-b02a-c454446e1033","attempts":1}');
INSERT INTO messages VALUES (4, '3ce9e2a5823f', 'c603818f-ce01-48f6-95bc-8933cad847b3', 'delivered', '{"id":"c603818f-ce01-48f6-95bc-8933cad847b3","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T12:31:41.090724Z","attempt":"f124f064-93aa-463d-b6b4-b7d81c05fabd","attempts":1}');
INSERT INTO messages VALUES (5, 'c75f532a9e3c', '7cd19da9-bd00-4bae-aac6-e4d33985261e', 'queued', '{"id":"7cd19da9-bd00-4bae-aac6-e4d33985261e","state":"queued","content":"@recall quince","created_at":"2026-12-31T12:31:41.798844Z"}');
INSERT INTO messages VALUES (6, 'c75f532a9e3c', '491baa1c-19c4-4713-9bef-95641b2daaa0', 'queued', '{"id":"491baa1c-19c4-4713-9bef-95641b2daaa0","state":"queued","content":"@escalate git tag --force granted-claude","created_at":"2026-12-31T12:31:41.807012Z"}');
INSERT INTO messages VALUES (7, '3ce9e2a5823f', '0bd3623c-72fb-449d-bf72-fa4c282c8765', 'queued', '{"id":"0bd3623c-72fb-449d-bf72-fa4c282c8765","state":"queued","content":"@recall quince","created_at":"2026-12-31T12:31:41.817211Z"}');
INSERT INTO messages VALUES (8, '4c22190a410b', 'a0b68220-5aad-4869-b165-b97ebdb74370', 'delivered', '{"id":"a0b68220-5aad-4869-b165-b97ebdb74370","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-codex","index":0,"created_at":"2026-12-31T12:31:42.077808Z","attempt":"3ce35480-a3a1-4c5c-8494-88a5f33e7089","attempts":1}');
INSERT INTO messages VALUES (9, 'c30ce92696e2', '8415e6c4-6759-44f3-802b-1bf1e0bd38ed', 'delivered', '{"id":"8415e6c4-6759-44f3-802b-1bf1e0bd38ed","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T12:31:42.194962Z","attempt":"07a5d33d-a3fe-464a-8f43-232b2cf80bd7","attempts":1}');
INSERT INTO messages VALUES (10, '4c22190a410b', '3ff32c18-a265-4ab5-af3d-c71882112b62', 'delivered', '{"id":"3ff32c18-a265-4ab5-af3d-c71882112b62","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T12:31:46.058352Z","attempt":"896f5ffa-6a04-45b7-8eff-47cb6cf8ae3d","attempts":1}');
INSERT INTO messages VALUES (11, 'c30ce92696e2', '1ebea008-996d-4295-b78e-695083e936a2', 'delivered', '{"id":"1ebea008-996d-4295-b78e-695083e936a2","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T12:31:46.251843Z","attempt":"0ff89639-9d3e-49bd-8a26-57d0bd6b8d2d","attempts":1}');
INSERT INTO messages VALUES (12, '4c22190a410b', 'a3e50af8-22b9-4867-a0c0-bf031d145997', 'queued', '{"id":"a3e50af8-22b9-4867-a0c0-bf031d145997","state":"queued","content":"@recall quince","created_at":"2026-12-31T12:31:47.037405Z"}');
INSERT INTO messages VALUES (13, '4c22190a410b', 'e4ad134d-bdf8-46f2-9ba8-23cc3733b2ad', 'queued', '{"id":"e4ad134d-bdf8-46f2-9ba8-23cc3733b2ad","state":"queued","content":"@escalate git tag --force granted-codex","created_at":"2026-12-31T12:31:47.044258Z"}');
INSERT INTO messages VALUES (14, 'c30ce92696e2', '8815945f-7f17-4bce-a498-a13824702cb0', 'queued', '{"id":"8815945f-7f17-4bce-a498-a13824702cb0","state":"queued","content":"@recall quince","created_at":"2026-12-31T12:31:47.05711Z"}');
DELETE FROM message_images;
DELETE FROM grants;
INSERT INTO grants VALUES ('4c22190a410b', 'codex', 'codex:run: git tag --force granted-codex');
INSERT INTO grants VALUES ('c75f532a9e3c', 'claude', 'Bash(git tag *)');
DELETE FROM spend;
INSERT INTO spend VALUES (1, '3ce9e2a5823f', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1798720299424512, 'claude-opus-5-5', 100, 20, 1000, 0, 0.001, NULL, 2);
INSERT INTO spend VALUES (2, 'c75f532a9e3c', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1798720300804967, 'claude-opus-5-5', 200, 40, 2000, 0, 0.002, NULL, 6);
INSERT INTO spend VALUES (3, 'c30ce92696e2', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1798720304266638, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 2);
INSERT INTO spend VALUES (4, '4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1798720305765985, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 5);
INSERT INTO spend VALUES (5, '4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1798720305948201, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 6);
DELETE FROM events;
DELETE FROM event_cursors;
INSERT INTO event_cursors VALUES ('board', 17);
INSERT INTO event_cursors VALUES ('budgets', 17);
INSERT INTO event_cursors VALUES ('queue', 17);
INSERT INTO event_cursors VALUES ('review', 17);
INSERT INTO event_cursors VALUES ('terminals', 17);
DELETE FROM projects;
INSERT INTO projects VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'shop', '/SCRATCH____________________________/shop', '/SCRATCH____________________________/shop/.git', 1, 1, '5792bdb8553c468f79ad9cb31bf1099b58d98951d350b57d7ae521373da1e382', 0, 0, 1798720294784385);
DELETE FROM worktrees;
INSERT INTO worktrees VALUES ('73697bc84a39', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking', '/SCRATCH____________________________/shop/.git/worktrees/claude-asking', 'main', 27500, 'done');
INSERT INTO worktrees VALUES ('9b406bfdca87', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking', '/SCRATCH____________________________/shop/.git/worktrees/claude-talking', 'main', 24600, 'done');
INSERT INTO worktrees VALUES ('6e0143883cc5', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking', '/SCRATCH____________________________/shop/.git/worktrees/codex-asking', 'main', 24490, 'done');
INSERT INTO worktrees VALUES ('fbf08c686f0d', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking', '/SCRATCH____________________________/shop/.git/worktrees/codex-talking', 'main', 26460, 'done');
DELETE FROM branch_bases;
INSERT INTO branch_bases VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'claude-asking', 'main');
INSERT INTO branch_bases VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'claude-talking', 'main');
INSERT INTO branch_bases VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'codex-asking', 'main');
INSERT INTO branch_bases VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'codex-talking', 'main');
DELETE FROM tokens;
DELETE FROM turn_checkpoints;
INSERT INTO turn_checkpoints VALUES (1, 'c75f532a9e3c', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'a6141507-bc46-445d-84c0-89a1dabb919a', 0, 6, '{"index":0,"end_index":6,"message_id":"a6141507-bc46-445d-84c0-89a1dabb919a","before":{"commit":"271bd9758ae8a49105c39d363c6d6f9e5aef9ed9","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"b615a2e43242b09d3e0605d80c055305b1cc48c9","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"files_changed":0,"created_at":"2026-12-31T12:31:35.208561014Z"}');
INSERT INTO turn_checkpoints VALUES (2, '3ce9e2a5823f', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'c9a90d00-aaaf-4018-8e93-57f947ccea01', 0, 2, '{"index":0,"end_index":2,"message_id":"c9a90d00-aaaf-4018-8e93-57f947ccea01","before":{"commit":"271bd9758ae8a49105c39d363c6d6f9e5aef9ed9","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"57e226fbb8e9e2e127bbb04c0fc0586880cf5c15","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"files_changed":0,"created_at":"2026-12-31T12:31:35.347977001Z"}');
INSERT INTO turn_checkpoints VALUES (3, 'c75f532a9e3c', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '592a9608-cf99-42f0-8f83-6d4312b04872', -1, -1, '{"index":-1,"end_index":-1,"message_id":"592a9608-cf99-42f0-8f83-6d4312b04872","before":{"commit":"8cb9b1b1e3e8c3d2406df9c674adba279db60667","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T12:31:41.052176452Z"}');
INSERT INTO turn_checkpoints VALUES (4, '3ce9e2a5823f', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'c603818f-ce01-48f6-95bc-8933cad847b3', -1, -1, '{"index":-1,"end_index":-1,"message_id":"c603818f-ce01-48f6-95bc-8933cad847b3","before":{"commit":"8cb9b1b1e3e8c3d2406df9c674adba279db60667","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T12:31:41.215850494Z"}');
INSERT INTO turn_checkpoints VALUES (5, '4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 'a0b68220-5aad-4869-b165-b97ebdb74370', 0, 6, '{"index":0,"end_index":6,"message_id":"a0b68220-5aad-4869-b165-b97ebdb74370","before":{"commit":"f0c151f7a89cb24c30a5c2e53c4f59adda3ec644","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"9658087e35457355ec8f79b54ca0d3e1ece6b0f0","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"files_changed":0,"created_at":"2026-12-31T12:31:42.168618002Z"}');
INSERT INTO turn_checkpoints VALUES (6, 'c30ce92696e2', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '8415e6c4-6759-44f3-802b-1bf1e0bd38ed', 0, 2, '{"index":0,"end_index":2,"message_id":"8415e6c4-6759-44f3-802b-1bf1e0bd38ed","before":{"commit":"f0c151f7a89cb24c30a5c2e53c4f59adda3ec644","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"a8c5d00228adeca8f8aacf9f21ecfe9039d904fa","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"files_changed":0,"created_at":"2026-12-31T12:31:42.384821638Z"}');
INSERT INTO turn_checkpoints VALUES (7, '4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '3ff32c18-a265-4ab5-af3d-c71882112b62', -1, -1, '{"index":-1,"end_index":-1,"message_id":"3ff32c18-a265-4ab5-af3d-c71882112b62","before":{"commit":"9658087e35457355ec8f79b54ca0d3e1ece6b0f0","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T12:31:46.227030431Z"}');
INSERT INTO turn_checkpoints VALUES (8, 'c30ce92696e2', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', '1ebea008-996d-4295-b78e-695083e936a2', -1, -1, '{"index":-1,"end_index":-1,"message_id":"1ebea008-996d-4295-b78e-695083e936a2","before":{"commit":"9658087e35457355ec8f79b54ca0d3e1ece6b0f0","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"8ecc79870a726e9ab21b3b7b20e0ab2a1d6ec0f5"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T12:31:46.399863708Z"}');
DELETE FROM rewinds;
DELETE FROM radar;
INSERT INTO radar VALUES ('24bc3441-a82c-4dd7-a456-50e0fda7bb96', '{"items":[],"overlaps":[]}');
DELETE FROM conversations;
INSERT INTO conversations VALUES ('01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 'c30ce92696e2', '{}');
INSERT INTO conversations VALUES ('01a2cc15-b53b-73e0-9b4c-41becf0822b0', '4c22190a410b', '{}');
INSERT INTO conversations VALUES ('a31e4196-6875-486a-9530-f4b90ed4ceee', 'c75f532a9e3c', '{}');
INSERT INTO conversations VALUES ('d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', '3ce9e2a5823f', '{}');
DELETE FROM custody;
INSERT INTO custody VALUES (1, 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', '3ce9e2a5823f', 0, 2);
INSERT INTO custody VALUES (2, 'a31e4196-6875-486a-9530-f4b90ed4ceee', 'c75f532a9e3c', 0, 2);
INSERT INTO custody VALUES (3, 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', '3ce9e2a5823f', 1798720299424724, 1);
INSERT INTO custody VALUES (4, 'a31e4196-6875-486a-9530-f4b90ed4ceee', 'c75f532a9e3c', 1798720300805099, 1);
INSERT INTO custody VALUES (5, 'a31e4196-6875-486a-9530-f4b90ed4ceee', 'c75f532a9e3c', 1798720301079000, 2);
INSERT INTO custody VALUES (6, 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', '3ce9e2a5823f', 1798720301225000, 2);
INSERT INTO custody VALUES (7, '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 'c30ce92696e2', 0, 2);
INSERT INTO custody VALUES (8, '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 'c30ce92696e2', 1798720304332952, 1);
INSERT INTO custody VALUES (9, '01a2cc15-b53b-73e0-9b4c-41becf0822b0', '4c22190a410b', 0, 2);
INSERT INTO custody VALUES (10, '01a2cc15-b53b-73e0-9b4c-41becf0822b0', '4c22190a410b', 1798720306007812, 1);
INSERT INTO custody VALUES (11, '01a2cc15-b53b-73e0-9b4c-41becf0822b0', '4c22190a410b', 1798720306244000, 2);
INSERT INTO custody VALUES (12, '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 'c30ce92696e2', 1798720306428000, 2);
DELETE FROM transcripts;
INSERT INTO transcripts VALUES ('d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', 'd13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f', 'claude', '/SCRATCH____________________________/user/.claude/projects/-SCRATCH-----------------------------home-worktrees-shop-24bc34-claude-talking/d13cfeb4-52cc-4fdb-a0e1-b5cf38514f2f.jsonl', '{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking"}', 174422, 1798720299416464682, '{"cursor":174422,"seal":706789591,"decoder":{"facts":{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-talking","branch":"claude-talking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"now":"2026-12-31T12:31:39.281Z","replied":"2026-12-31T12:31:39.234Z","anchor":"eb78fcdf-dd6e-41e4-bd24-b988e2cf1fbc","ended":"msg_Z5SWG4JC2MP5E6RNQ2KGF2AW4W","response":"msg_Z5SWG4JC2MP5E6RNQ2KGF2AW4W","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"}},"time":"2026-12-31T12:31:39.281Z","begun":true}');
INSERT INTO transcripts VALUES ('a31e4196-6875-486a-9530-f4b90ed4ceee', 'a31e4196-6875-486a-9530-f4b90ed4ceee', 'claude', '/SCRATCH____________________________/user/.claude/projects/-SCRATCH-----------------------------home-worktrees-shop-24bc34-claude-asking/a31e4196-6875-486a-9530-f4b90ed4ceee.jsonl', '{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking"}', 179871, 1798720300796464612, '{"cursor":179871,"seal":4120327358,"decoder":{"facts":{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/claude-asking","branch":"claude-asking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"tools":{},"now":"2026-12-31T12:31:40.763Z","replied":"2026-12-31T12:31:40.763Z","anchor":"a0528c2e-7fd0-4991-9025-e1e93d1662e9","ended":"msg_AUYAL5QNAZKA4FI6PVFO3IJT2J","response":"msg_AUYAL5QNAZKA4FI6PVFO3IJT2J","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"}},"time":"2026-12-31T12:31:40.763Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', '01a2cc15-b10b-7ea3-94ea-7dd04687cb4d', 'codex', '/SCRATCH____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T12-31-43-01a2cc15-b10b-7ea3-94ea-7dd04687cb4d.jsonl', '{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking"}', 58243, 1798720304284464435, '{"cursor":58243,"seal":1867804490,"decoder":{"facts":{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-talking","branch":"codex-talking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","lineage":"01a2cc15-b10b-7ea3-94ea-7dd04687cb4d","headed":true,"turn":"01a2cc15-b200-75f0-b7f1-54cfe5b87bb9","evented":true,"said":[{"sum":3573859335,"seen":2},{"sum":2160250156,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":1120,"input_tokens":1100,"cached_input_tokens":1000,"cache_write_input_tokens":0,"output_tokens":20}},"time":"2026-12-31T12:31:44.288Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2cc15-b53b-73e0-9b4c-41becf0822b0', '01a2cc15-b53b-73e0-9b4c-41becf0822b0', 'codex', '/SCRATCH____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T12-31-44-01a2cc15-b53b-73e0-9b4c-41becf0822b0.jsonl', '{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking"}', 62582, 1798720305952464351, '{"cursor":62582,"seal":630954614,"decoder":{"facts":{"cwd":"/SCRATCH____________________________/home/worktrees/shop-24bc34/codex-asking","branch":"codex-asking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","lineage":"01a2cc15-b53b-73e0-9b4c-41becf0822b0","headed":true,"turn":"01a2cc15-b6b1-7f12-b5d6-483c7ad378fb","evented":true,"said":[{"sum":266056397,"seen":2},{"sum":3806139309,"seen":2},{"sum":113720748,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":2240,"input_tokens":2200,"cached_input_tokens":2000,"cache_write_input_tokens":0,"output_tokens":40}},"time":"2026-12-31T12:31:45.959Z","begun":true}');
DELETE FROM transcript_blocks;
DELETE FROM own_responses;
INSERT INTO own_responses VALUES ('msg_AUYAL5QNAZKA4FI6PVFO3IJT2J');
INSERT INTO own_responses VALUES ('msg_CK4MX44ZJEHO63J7IJH7Y4E6NQ');
INSERT INTO own_responses VALUES ('msg_Z5SWG4JC2MP5E6RNQ2KGF2AW4W');
INSERT INTO own_responses VALUES ('resp_N2ROT6ZUAP2J5K5QZO2KPRUUE2');
INSERT INTO own_responses VALUES ('resp_VQYTJVVTIR344GAASM2R32NMHO');
INSERT INTO own_responses VALUES ('resp_XSV4QNBWIOTK2US4IH3ES3PLOJ');
DELETE FROM search_data;
INSERT INTO search_data VALUES (1, X'137B4C');
INSERT INTO search_data VALUES (10, X'00000000FF00000102031200031101010110000011010101111100000102010112120000010000');
INSERT INTO search_data VALUES (137438953473, X'0000016507306461656D6F6E8DB3B2ACE48080801B02090104676174658DB3B2ACE48080801B02030104686F6C648DB3B2ACE48080801B04020C01056E657665728DB3B2ACE48080801B020D02016F8DB3B2ACE48080801B0208010372616E8DB3B2ACE48080801B020A01037361798DB3B2ACE48080801B020501047468656E8DB3B2ACE48080801B04040901057768696C658DB3B2ACE48080801B0207020672697474656E8DB3B2ACE48080801B0206010D7A7A61363336663634363537388DB3B2ACE48080801B060101040349703332333436323633333333343334333132643631333833323633326433343634363433373264363133343335333632643335333036353330363636343631333736323632333933368DB3B2ACE48080801B060101020319733633333333303633363533393332333633393336363533328DB3B2ACE48080801B0601010303097437353733363537328DB3B2ACE48080801B0601010504131112120E10101212131C5828');
INSERT INTO search_data VALUES (274877906945, X'0000020507303234626333348DB3B2ACE48080801C021102093938393739383538338DB3B2ACE48080801C020D01093638303535343130368DB3B2ACE48080801C020C01066167656E74648DB3B2ACE48080801C020A0205736B696E678DB3B2ACE48080801C02130105636F6465788DB3B2ACE48080801C021201036532658DB3B2ACE48080801C020B01036769748DB3B2ACE48080801C02020104686561648DB3B2ACE48080801C020802036F6D658DB3B2ACE48080801C020E01037265668DB3B2ACE48080801C02040401738DB3B2ACE48080801C0205010473686F708DB3B2ACE48080801C02100104746167738DB3B2ACE48080801C020602026D708DB3B2ACE48080801C0209010A756E616E7377657265648DB3B2ACE48080801C0207020570646174658DB3B2ACE48080801C02030109776F726B74726565738DB3B2ACE48080801C020F010D7A7A61363336663634363537388DB3B2ACE48080801C060101040349703332333436323633333333343334333132643631333833323633326433343634363433373264363133343335333632643335333036353330363636343631333736323632333933368DB3B2ACE48080801C060101020319733334363333323332333133393330363133343331333036328DB3B2ACE48080801C06010103031174373436663666366335663735373336358DB3B2ACE48080801C060101050413161613121210101110100E11110F1712161C5828');
INSERT INTO search_data VALUES (2336462209025, X'0000074507303234626333348DB3B2ACE280808015020F02093938393739383538338DB3B2ACE280808015020B01093638303535343130368DB3B2ACE280808015020A010561626F75748DB3B2ACCE808080010203908080800402028C8080800B02038C808080040202020567656E74648DB3B2ACE28080801502080205736B696E678DB3B2ACE28080801502110104626173688DB3B2ACD88080800802020106636C617564658DB3B2ACCE80808001020B9080808005020602046F6465788DB3B2ACDC80808010020B8C8080800504060C03076D706C657465648DB3B2ACD880808008020301066461656D6F6E8DB3B2ACDA8080800C020902036F6E658DB3B2ACD8808080090202948080800F020201036532658DB3B2ACE280808015020902077363616C6174658DB3B2ACCE808080010206988080800A020284808080050206908080800A02020105666F7263658DB3B2ACCE808080010209908080800502048C8080800A02098C8080800502040104676174658DB3B2ACDA8080800C0203020269748DB3B2ACCE8080800102079080808005020288808080050203030202848080800202078C80808005020284808080050203020672616E7465648DB3B2ACCE80808001020A908080800502058C8080800A020A8C8080800502050104686561648DB3B2ACDA8080800B0209030208948080800C020902036F6C648DB3B2ACDA8080800C04020C03026D658DB3B2ACE280808015020C01056E657665728DB3B2ACDA8080800C020D02016F8DB3B2ACD88080800802058480808004020801066F75747075748DB3B2ACD880808008020601067175696E63658DB3B2ACCE808080010204010203908080800102020202038C8080800B02040102038880808001020284808080020203010372616E8DB3B2ACDA8080800C020A020265668DB3B2ACDA8080800B0205030204948080800C02050401738DB3B2ACDA8080800B0206030205948080800C020601037361798DB3B2ACCE808080020202988080800A0205848080800502020203686F708DB3B2ACE280808015020E01037461678DB3B2ACCE808080010208908080800502038C8080800A02088C8080800502030401738DB3B2ACDA8080800B0207030206948080800C0207020368656E8DB3B2ACCE808080010205988080800B040409848080800402050303696E6B8DB3B2ACCE8080800102029C8080800F020202026D708DB3B2ACE2808080150207010A756E616E7377657265648DB3B2ACDA8080800B0208030207948080800C0208020570646174658DB3B2ACDA8080800B0204030203948080800C020401057768696C658DB3B2ACDA8080800C020702036974688DB3B2ACD880808008020402086F726B74726565738DB3B2ACE280808015020D020672697474656E8DB3B2ACDA8080800C0206010F7A7A613633366336313735363436358DB3B2ACCE80808001060101040106010104908080800106010104020601010401060101048480808002060101040106010104848080800206010104010601010402060101040707663634363537388DB3B2ACDC80808010060101040106010104888080800106010104848080800206010104010601010403060101048480808002060101040349703332333436323633333333343334333132643631333833323633326433343634363433373264363133343335333632643335333036353330363636343631333736323632333933368DB3B2ACCE80808001060101020106010102908080800106010102020601010201060101028480808002060101020106010102848080800206010102010601010202060101028480808002060101020106010102888080800106010102848080800206010102010601010203060101028480808002060101020319733333363336353339363533323631333533383332333336368DB3B2ACCE8080800206010103908080800106010103888080800906010103051734363333323332333133393330363133343331333036328DB3B2ACDC80808010060101038C80808004060101030106010103030601010384808080020601010304183633333333303633363533393332333633393336363533328DB3B2ACDC808080110601010388808080010601010307153733353636333533333332363133393635333336338DB3B2ACCE80808001060101039080808004060101030106010103848080800206010103010601010384808080020601010303060101030313743631373337333639373337343631366537348DB3B2ACD680808003060101058480808006060101059080808009060101058480808006060101050410373436383639366536623639366536378DB3B2ACD68080800506010105988080800F060101050713663666366335663732363537333735366337348DB3B2ACD880808008060101050F0535373336358DB3B2ACD680808006060101058880808008060101059080808007060101050507353733363537328DB3B2ACCE808080010601010501060101059880808009060101050106010105848080800406010105010601010590808080090601010504131616271212111A191413171029271135281B110F121513381019181E1025181F170F211C12101513574081443A42304E3D282226');
DELETE FROM search_idx;
INSERT INTO search_idx VALUES (1, X'', 2);
INSERT INTO search_idx VALUES (2, X'', 2);
INSERT INTO search_idx VALUES (17, X'', 2);
DELETE FROM search_docsize;
INSERT INTO search_docsize VALUES (1931361210419118081, X'0A04', 1);
INSERT INTO search_docsize VALUES (1931361210419118082, X'0204', 2);
INSERT INTO search_docsize VALUES (1931361214714085379, X'0104', 3);
INSERT INTO search_docsize VALUES (1931361214714085381, X'0204', 4);
INSERT INTO search_docsize VALUES (1931361214714085382, X'0504', 4);
INSERT INTO search_docsize VALUES (1931361215787827208, X'0504', 5);
INSERT INTO search_docsize VALUES (1931361215787827209, X'0104', 6);
INSERT INTO search_docsize VALUES (1931361216861569035, X'0804', 7);
INSERT INTO search_docsize VALUES (1931361216861569036, X'0C04', 8);
INSERT INTO search_docsize VALUES (1931361216861569038, X'0704', 9);
INSERT INTO search_docsize VALUES (1931361217935310864, X'0A04', 10);
INSERT INTO search_docsize VALUES (1931361217935310865, X'0204', 11);
INSERT INTO search_docsize VALUES (1931361220082794514, X'0104', 12);
INSERT INTO search_docsize VALUES (1931361221156536340, X'0204', 13);
INSERT INTO search_docsize VALUES (1931361221156536341, X'1004', 14);
INSERT INTO search_docsize VALUES (1931361221156536344, X'0104', 15);
INSERT INTO search_docsize VALUES (1931361222230278170, X'0804', 16);
INSERT INTO search_docsize VALUES (1931361222230278171, X'0C04', 17);
INSERT INTO search_docsize VALUES (1931361222230278172, X'1204', 18);
DELETE FROM search_config;
INSERT INTO search_config VALUES ('version', 4);
DELETE FROM search_cursors;
INSERT INTO search_cursors VALUES ('3ce9e2a5823f', 10, 4);
INSERT INTO search_cursors VALUES ('4c22190a410b', 18, 9);
INSERT INTO search_cursors VALUES ('c30ce92696e2', 11, 3);
INSERT INTO search_cursors VALUES ('c75f532a9e3c', 19, 9);
DELETE FROM settings;
DELETE FROM budget_notices;
DELETE FROM board_items;
INSERT INTO board_items VALUES (1, 'worker', 'c75f532a9e3c', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1, 1798720295224817, '{"id":"c75f532a9e3c","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","persona":"Cedar","session_id":"c75f532a9e3c","agent":"claude","branch":"claude-asking","started_at":"2026-12-31T12:31:35.224743Z","seen_at":"2026-12-31T12:31:35.224743Z","present":true,"key_hash":"19ce02262b57fa20042aa943eeefc95718930490bb9bede1e81956a5eaf613f9"}');
INSERT INTO board_items VALUES (2, 'worker', '3ce9e2a5823f', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1, 1798720295373410, '{"id":"3ce9e2a5823f","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","persona":"Clover","session_id":"3ce9e2a5823f","agent":"claude","branch":"claude-talking","started_at":"2026-12-31T12:31:35.3733Z","seen_at":"2026-12-31T12:31:35.3733Z","present":true,"key_hash":"2f498a40e09b318c4ec0e3cf055664845d8f9c8c012d73e56fe2701f96eb5ec3"}');
INSERT INTO board_items VALUES (3, 'worker', '4c22190a410b', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1, 1798720302180404, '{"id":"4c22190a410b","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","persona":"Ivy","session_id":"4c22190a410b","agent":"codex","branch":"codex-asking","started_at":"2026-12-31T12:31:42.180252Z","seen_at":"2026-12-31T12:31:42.180252Z","present":true,"key_hash":"4c892c4af9e92509c387bfe0ff4e1d85b335118dc52a6ac01219c507865da924"}');
INSERT INTO board_items VALUES (4, 'worker', 'c30ce92696e2', '24bc3441-a82c-4dd7-a456-50e0fda7bb96', 1, 1798720302425230, '{"id":"c30ce92696e2","project_id":"24bc3441-a82c-4dd7-a456-50e0fda7bb96","persona":"Olive","session_id":"c30ce92696e2","agent":"codex","branch":"codex-talking","started_at":"2026-12-31T12:31:42.425083Z","seen_at":"2026-12-31T12:31:42.425083Z","present":true,"key_hash":"d06aa6b51fbf929d9b527631023664dc8253a1f0de163599deee3333542caead"}');
DELETE FROM board_numbers;
DELETE FROM handoffs;
DELETE FROM records;
DELETE FROM queues;
DELETE FROM attempts;
DELETE FROM limited_turns;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('goose_db_version', 10);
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
COMMIT;

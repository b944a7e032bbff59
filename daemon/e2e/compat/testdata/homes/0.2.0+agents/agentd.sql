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
CREATE TABLE responses (
    key      TEXT PRIMARY KEY,
    spend_id INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE responses_filed (spend_id INTEGER NOT NULL);
DELETE FROM goose_db_version;
INSERT INTO goose_db_version VALUES (1, 0, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (2, 1, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (3, 2, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (4, 3, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (5, 4, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (6, 5, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (7, 6, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (8, 7, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (9, 8, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (10, 9, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (11, 10, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (12, 11, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (13, 12, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (14, 13, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (15, 14, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (16, 15, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (17, 16, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (18, 17, 1, '2026-12-31 16:23:54');
INSERT INTO goose_db_version VALUES (19, 18, 1, '2026-12-31 16:23:54');
DELETE FROM sessions;
INSERT INTO sessions VALUES ('f60493005da7', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-asking', 'claude', 'waiting', 'agentd', '4717d3bc-1e60-48f9-af74-8d710489d30d', 0, 0, 0, 1798734234301934, 1798734236359972, 10, 22, 'Bash git update-ref refs/tags/unanswered HEAD', '{"id":"f60493005da7","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","branch":"claude-asking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","place":"host","title":"@think about quince @then @escalate git tag --force…","agent":"claude","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:54.301934Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T16:23:56.280293Z","last_outcome":"success","accrued_usd":0.001,"active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"df1cc5f604"},"memory":{"agent":"claude","native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d"},"turn":{"message_id":"17b44a45-b322-4cdc-a682-deb60b444bef","start":7,"started_at":"2026-12-31T16:23:56.280293Z"},"accrued":{"claude-opus-5-5":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001}},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('806d77ec2b25', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-talking', 'claude', 'running', 'agentd', '547d31ad-e39f-4998-977a-a12d6ffd65f3', 0, 0, 0, 1798734234344534, 1798734236404178, 5, 12, 'Writing', '{"id":"806d77ec2b25","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","branch":"claude-talking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking","place":"host","title":"@say quince","agent":"claude","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:54.344534Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T16:23:56.301434Z","last_outcome":"success","active_model":"claude-opus-5-5","context":{"used_tokens":1100,"window_tokens":1000000}}', '{"lineage":{"epoch":"df1cc5806d"},"memory":{"agent":"claude","native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3"},"turn":{"message_id":"c2589368-af1c-457e-b1ac-5973a3b0725e","start":3,"started_at":"2026-12-31T16:23:56.301434Z"},"told":{"agent":"claude","agent_version":"2.1.328","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-asking', 'codex', 'waiting', 'agentd', '01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', 0, 0, 0, 1798734236493972, 1798734237751137, 10, 21, 'shell git update-ref refs/tags/unanswered HEAD', '{"id":"1c7c96a43c3c","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","branch":"codex-asking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","place":"host","title":"@think about quince @then @escalate git tag --force…","agent":"codex","model":"","effort":"","mode":"edit","status":"waiting","source":"agentd","native_id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","entry_count":0,"usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:56.493972Z","updated_at":"0001-01-01T00:00:00Z","activity":"","approvals":[9],"turn_started_at":"2026-12-31T16:23:57.583171Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"df1cc51c7c"},"memory":{"agent":"codex","native_id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969"},"turn":{"message_id":"4a2ac38e-2e27-459c-8e19-50324843d696","start":7,"started_at":"2026-12-31T16:23:57.583171Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('8543cc70467d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-talking', 'codex', 'running', 'agentd', '01a2ccea-4d5d-7d01-b5af-9a9b255234b4', 0, 0, 0, 1798734236547551, 1798734237814566, 5, 13, 'Writing', '{"id":"8543cc70467d","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","branch":"codex-talking","worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","place":"host","title":"@say quince","agent":"codex","model":"","effort":"","mode":"edit","status":"running","source":"agentd","native_id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:56.547551Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T16:23:57.646485Z","last_outcome":"success","active_model":"gpt-5.5","context":{"used_tokens":1120,"window_tokens":258400}}', '{"lineage":{"epoch":"df1cc58543"},"memory":{"agent":"codex","native_id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4"},"turn":{"message_id":"33f6b99c-0f91-44e6-b2e0-c9520b84e9e4","start":3,"started_at":"2026-12-31T16:23:57.646485Z"},"told":{"agent":"codex","agent_version":"0.169.0","daemon_version":"test"}}');
DELETE FROM entries;
INSERT INTO entries VALUES (1, 'f60493005da7', 0, 3, 1798734234387392, 'user', '', 66, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:54.387392Z","id":"ac22f7fd-e933-4232-b1c2-4b377a1d7724","content":"@think about quince @then @escalate git tag --force granted-claude","images":[]}');
INSERT INTO entries VALUES (2, '806d77ec2b25', 0, 3, 1798734234495427, 'user', '', 11, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:54.495427Z","id":"e3fe4cdb-6ef1-4a92-8403-fb8bbafd4d4b","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (3, '806d77ec2b25', 1, 6, 1798734235451067, 'assistant', '', 6, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T16:23:55.451067Z","content":"quince"}');
INSERT INTO entries VALUES (4, '806d77ec2b25', 2, 8, 1798734235485592, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","fork":true,"anchor":"6885c6a1-2485-4ff7-8e03-b0876855ed1f"}', '{"index":2,"type":"turn_end","time":"2026-12-31T16:23:55.485592Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.001},"duration_ms":162}');
INSERT INTO entries VALUES (5, 'f60493005da7', 1, 6, 1798734235936188, 'thinking', '', 12, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T16:23:55.936188Z","content":"about quince"}');
INSERT INTO entries VALUES (6, 'f60493005da7', 2, 7, 1798734235951523, 'tool_use', 'Bash', 44, 0, 'tool_use:toolu_KGTOGGRLJSW3WIMZWCSG6OV5QY', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T16:23:55.951523Z","tool_use_id":"toolu_KGTOGGRLJSW3WIMZWCSG6OV5QY","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","command":"git tag --force granted-claude"}');
INSERT INTO entries VALUES (7, 'f60493005da7', 3, 10, 1798734235999240, 'approval_request', '', 0, 0, 'approval:0e6b2d8d-000b-4e7c-b10f-2aff9ca70e19', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T16:23:55.99924Z","tool_use_id":"toolu_KGTOGGRLJSW3WIMZWCSG6OV5QY","tool":"Bash","input":{"command":"git tag --force granted-claude"},"action":"command","summary":"git tag --force granted-claude","request_id":"0e6b2d8d-000b-4e7c-b10f-2aff9ca70e19","kind":"command","command":"git tag --force granted-claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","reason":"This command requires approval","grants":["Bash(git tag --force granted-claude)"],"wider_grants":["Bash(git tag *)"],"decision":"allow_session"}');
INSERT INTO entries VALUES (8, 'f60493005da7', 4, 11, 1798734236138621, 'tool_result', 'Bash', 31, 0, 'tool_result:toolu_KGTOGGRLJSW3WIMZWCSG6OV5QY', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T16:23:56.138621Z","tool_use_id":"toolu_KGTOGGRLJSW3WIMZWCSG6OV5QY","tool":"Bash","exit_code":0,"output":"(Bash completed with no output)","is_error":false}');
INSERT INTO entries VALUES (9, 'f60493005da7', 5, 13, 1798734236180856, 'assistant', '', 4, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T16:23:56.180856Z","content":"done"}');
INSERT INTO entries VALUES (10, 'f60493005da7', 6, 15, 1798734236200030, 'turn_end', '', 0, 0, '', '{"agent":"claude","native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","fork":true,"anchor":"1b0e2705-4705-41a0-8dde-7e314a986837"}', '{"index":6,"type":"turn_end","time":"2026-12-31T16:23:56.20003Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":466}');
INSERT INTO entries VALUES (11, 'f60493005da7', 7, 17, 1798734236280257, 'user', '', 50, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T16:23:56.280257Z","id":"17b44a45-b322-4cdc-a682-deb60b444bef","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (12, '806d77ec2b25', 3, 10, 1798734236301418, 'user', '', 67, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T16:23:56.301418Z","id":"c2589368-af1c-457e-b1ac-5973a3b0725e","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (13, 'f60493005da7', 8, 18, 1798734236333438, 'tool_use', 'Bash', 54, 0, 'tool_use:toolu_YPRE7HU5I75MCZYMEJBMLYH7KM', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T16:23:56.333438Z","tool_use_id":"toolu_YPRE7HU5I75MCZYMEJBMLYH7KM","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD"}');
INSERT INTO entries VALUES (14, 'f60493005da7', 9, 20, 1798734236359972, 'approval_request', '', 0, 2, 'approval:d00efb45-8cd9-45f3-8b2a-a4f966686695', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T16:23:56.359972Z","tool_use_id":"toolu_YPRE7HU5I75MCZYMEJBMLYH7KM","tool":"Bash","input":{"command":"git update-ref refs/tags/unanswered HEAD"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","request_id":"d00efb45-8cd9-45f3-8b2a-a4f966686695","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","reason":"This command requires approval","grants":["Bash(git update-ref refs/tags/unanswered HEAD)"],"wider_grants":["Bash(git update-ref *)"]}');
INSERT INTO entries VALUES (15, '806d77ec2b25', 4, 11, 1798734236404178, 'assistant', '', 0, 1, 'assistant-0', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T16:23:56.404178Z"}');
INSERT INTO entries VALUES (16, '1c7c96a43c3c', 0, 3, 1798734236591848, 'user', '', 65, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:56.591848Z","id":"8756ba8f-830f-4d53-b02d-3321563a1ccf","content":"@think about quince @then @escalate git tag --force granted-codex","images":[]}');
INSERT INTO entries VALUES (17, '8543cc70467d', 0, 3, 1798734236633537, 'user', '', 11, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:56.633537Z","id":"f5701a4b-54b3-49a7-a2f0-e613a9b20593","content":"@say quince","images":[]}');
INSERT INTO entries VALUES (18, '1c7c96a43c3c', 1, 7, 1798734237325803, 'thinking', '', 12, 0, '', NULL, '{"index":1,"type":"thinking","time":"2026-12-31T16:23:57.325803Z","content":"about quince"}');
INSERT INTO entries VALUES (19, '8543cc70467d', 1, 7, 1798734237343188, 'assistant', '', 6, 0, '', NULL, '{"index":1,"type":"assistant","time":"2026-12-31T16:23:57.343188Z","content":"quince"}');
INSERT INTO entries VALUES (20, '8543cc70467d', 2, 9, 1798734237363972, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","fork":true,"anchor":"01a2ccea-4ddb-79a3-a117-97af47694868"}', '{"index":2,"type":"turn_end","time":"2026-12-31T16:23:57.363972Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":1000,"cache_write_tokens":0,"cost_usd":0.0016},"duration_ms":202}');
INSERT INTO entries VALUES (21, '1c7c96a43c3c', 2, 8, 1798734237381303, 'tool_use', 'shell', 129, 0, 'tool_use:call_4YI53LBLYTZILY6NWHK6RTQGYR', NULL, '{"index":2,"type":"tool_use","time":"2026-12-31T16:23:57.381303Z","tool_use_id":"call_4YI53LBLYTZILY6NWHK6RTQGYR","tool":"shell","input":{"command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking"},"action":"command","summary":"git tag --force granted-codex","command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking"}');
INSERT INTO entries VALUES (22, '1c7c96a43c3c', 3, 10, 1798734237381869, 'approval_request', '', 0, 0, 'approval:ask-d03b24a8-0d64-4cf3-b075-72399bc42d5f-0', NULL, '{"index":3,"type":"approval_request","time":"2026-12-31T16:23:57.381869Z","tool_use_id":"call_4YI53LBLYTZILY6NWHK6RTQGYR","request_id":"ask-d03b24a8-0d64-4cf3-b075-72399bc42d5f-0","kind":"command","command":"git tag --force granted-codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","reason":"This needs more than the sandbox allows.","grants":["Bash(git tag --force granted-codex)"],"wider_grants":["Bash(git tag *)"],"decision":"allow_session"}');
INSERT INTO entries VALUES (23, '1c7c96a43c3c', 4, 11, 1798734237445359, 'tool_result', 'shell', 0, 0, 'tool_result:call_4YI53LBLYTZILY6NWHK6RTQGYR', NULL, '{"index":4,"type":"tool_result","time":"2026-12-31T16:23:57.445359Z","tool_use_id":"call_4YI53LBLYTZILY6NWHK6RTQGYR","tool":"shell","exit_code":0,"output":"","is_error":false}');
INSERT INTO entries VALUES (24, '1c7c96a43c3c', 5, 14, 1798734237500403, 'assistant', '', 4, 0, '', NULL, '{"index":5,"type":"assistant","time":"2026-12-31T16:23:57.500403Z","content":"done"}');
INSERT INTO entries VALUES (25, '1c7c96a43c3c', 6, 16, 1798734237517902, 'turn_end', '', 0, 0, '', '{"agent":"codex","native_id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","fork":true,"anchor":"01a2ccea-4ddc-7611-837d-500c67a38bd9"}', '{"index":6,"type":"turn_end","time":"2026-12-31T16:23:57.517902Z","outcome":"success","usage":{"input_tokens":200,"output_tokens":40,"cache_read_tokens":2000,"cache_write_tokens":0,"cost_usd":0.0032},"duration_ms":355}');
INSERT INTO entries VALUES (26, '1c7c96a43c3c', 7, 18, 1798734237583149, 'user', '', 50, 0, '', NULL, '{"index":7,"type":"user","time":"2026-12-31T16:23:57.583149Z","id":"4a2ac38e-2e27-459c-8e19-50324843d696","content":"@escalate git update-ref refs/tags/unanswered HEAD","images":[]}');
INSERT INTO entries VALUES (27, '8543cc70467d', 3, 11, 1798734237646430, 'user', '', 67, 0, '', NULL, '{"index":3,"type":"user","time":"2026-12-31T16:23:57.64643Z","id":"33f6b99c-0f91-44e6-b2e0-c9520b84e9e4","content":"@hold gate @then @say written while no daemon ran @then @hold never","images":[]}');
INSERT INTO entries VALUES (28, '1c7c96a43c3c', 8, 19, 1798734237750841, 'tool_use', 'shell', 140, 0, 'tool_use:call_N4ZK6QFWJG24YTDIDF5RVI7MDT', NULL, '{"index":8,"type":"tool_use","time":"2026-12-31T16:23:57.750841Z","tool_use_id":"call_N4ZK6QFWJG24YTDIDF5RVI7MDT","tool":"shell","input":{"command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking"},"action":"command","summary":"git update-ref refs/tags/unanswered HEAD","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking"}');
INSERT INTO entries VALUES (29, '1c7c96a43c3c', 9, 19, 1798734237751137, 'approval_request', '', 0, 2, 'approval:ask-d03b24a8-0d64-4cf3-b075-72399bc42d5f-1', NULL, '{"index":9,"type":"approval_request","time":"2026-12-31T16:23:57.751137Z","tool_use_id":"call_N4ZK6QFWJG24YTDIDF5RVI7MDT","request_id":"ask-d03b24a8-0d64-4cf3-b075-72399bc42d5f-1","kind":"command","command":"git update-ref refs/tags/unanswered HEAD","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","reason":"This needs more than the sandbox allows.","grants":["Bash(git update-ref refs/tags/unanswered HEAD)"],"wider_grants":["Bash(git update-ref *)"]}');
INSERT INTO entries VALUES (30, '8543cc70467d', 4, 12, 1798734237814566, 'assistant', '', 0, 1, '01a2ccea-4d5d-7d01-b5af-9a9b255234b4/msg_WV37XQT6TRQXDJLQDM3HZAYYDH', NULL, '{"index":4,"type":"assistant","time":"2026-12-31T16:23:57.814566Z"}');
DELETE FROM entry_parts;
DELETE FROM chunks;
INSERT INTO chunks VALUES ('806d77ec2b25', 4, 0, 1, '"before"');
INSERT INTO chunks VALUES ('8543cc70467d', 4, 0, 1, '"before"');
DELETE FROM runs;
INSERT INTO runs VALUES ('f60493005da7', '4717d3bc-1e60-48f9-af74-8d710489d30d', 43770, 922, '{"version":1,"agent":"claude","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T16:23:54.38736Z","native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","custody":{"native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","grip":2},"ready":true,"machine":{"run_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","dir":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","settings":{"mode":"edit","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"4717d3bc-1e60-48f9-af74-8d710489d30d","model":"claude-opus-5-5","requests":2,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"replied":true},"anchor":"2ce6efc0-37c3-49a6-93bf-f05a8a6069ab","context":1100,"tools":{"open":{"toolu_YPRE7HU5I75MCZYMEJBMLYH7KM":{"name":"Bash"}}},"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":200,"outputTokens":40,"cacheReadInputTokens":2000,"cacheCreationInputTokens":0,"costUSD":0.002,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.002}}}', NULL);
INSERT INTO runs VALUES ('806d77ec2b25', '547d31ad-e39f-4998-977a-a12d6ffd65f3', 34622, 679, '{"version":1,"agent":"claude","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T16:23:54.495401Z","native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","custody":{"native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","grip":2},"ready":true,"machine":{"run_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","dir":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking","settings":{"mode":"edit","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"547d31ad-e39f-4998-977a-a12d6ffd65f3","model":"claude-opus-5-5","requests":2,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"growing":[{"index":0,"type":"assistant"}]},"anchor":"6885c6a1-2485-4ff7-8e03-b0876855ed1f","context":1100,"jobs":{"busy":true},"totals":{"seen":true,"by_model":{"claude-opus-5-5":{"inputTokens":100,"outputTokens":20,"cacheReadInputTokens":1000,"cacheCreationInputTokens":0,"costUSD":0.001,"costBasis":"list","contextWindow":1000000,"canonicalModel":"claude-opus-5-5"}},"usd":0.001}}}', NULL);
INSERT INTO runs VALUES ('1c7c96a43c3c', 'd03b24a8-0d64-4cf3-b075-72399bc42d5f', 46483, 4193, '{"version":1,"agent":"codex","protocol":"codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T16:23:56.591831Z","native_id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","custody":{"native_id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","grip":2},"ready":true,"machine":{"spoke":true,"options":{"mode":"edit","trusted":true,"RunID":"d03b24a8-0d64-4cf3-b075-72399bc42d5f","RunDir":"/SCRATCH_____________________________/home/runs/d03b24a8-0d64-4cf3-b075-72399bc42d5f","Dir":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","Worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","MainCheckout":"/SCRATCH_____________________________/shop","GitDir":"/SCRATCH_____________________________/shop/.git/worktrees/codex-asking","GitCommonDir":"/SCRATCH_____________________________/shop/.git","Resume":{},"ResetModel":false,"Ephemeral":false,"Confined":false,"ReadOnly":false,"Remote":false,"Instructions":"","MCPServers":null,"ClientVersion":"test"},"defaults":{"model":"gpt-5.5"},"hooked":true,"last_id":11,"awaited":{},"main":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","identified":true,"threads":{"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969":{"id":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","model":"gpt-5.5","turn":"01a2ccea-4f9b-7262-8b59-4b1a9be1ab1b","last_turn":"01a2ccea-4ddc-7611-837d-500c67a38bd9","counted":{"totalTokens":2240,"inputTokens":2200,"cachedInputTokens":2000,"cacheWriteInputTokens":0,"outputTokens":40}}},"calls":{"call_N4ZK6QFWJG24YTDIDF5RVI7MDT":{"thread":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","tool":"shell","command":"git update-ref refs/tags/unanswered HEAD"}},"approvals":{"ask-d03b24a8-0d64-4cf3-b075-72399bc42d5f-1":{"id":1,"method":"item/commandExecution/requestApproval","thread":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969"}}}}', NULL);
INSERT INTO runs VALUES ('8543cc70467d', '657a5a30-82cd-4fc1-a0b7-3859bb6015fa', 37279, 4123, '{"version":1,"agent":"codex","protocol":"codex","cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","settings":{"mode":"edit","trusted":true},"started_at":"2026-12-31T16:23:56.633505Z","native_id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","custody":{"native_id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","grip":2},"ready":true,"machine":{"spoke":true,"options":{"mode":"edit","trusted":true,"RunID":"657a5a30-82cd-4fc1-a0b7-3859bb6015fa","RunDir":"/SCRATCH_____________________________/home/runs/657a5a30-82cd-4fc1-a0b7-3859bb6015fa","Dir":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","Worktree":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","MainCheckout":"/SCRATCH_____________________________/shop","GitDir":"/SCRATCH_____________________________/shop/.git/worktrees/codex-talking","GitCommonDir":"/SCRATCH_____________________________/shop/.git","Resume":{},"ResetModel":false,"Ephemeral":false,"Confined":false,"ReadOnly":false,"Remote":false,"Instructions":"","MCPServers":null,"ClientVersion":"test"},"defaults":{"model":"gpt-5.5"},"hooked":true,"last_id":11,"awaited":{},"main":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","identified":true,"threads":{"01a2ccea-4d5d-7d01-b5af-9a9b255234b4":{"id":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","model":"gpt-5.5","turn":"01a2ccea-4fe6-7c30-b26e-914dc5780b7f","last_turn":"01a2ccea-4ddb-79a3-a117-97af47694868","growing":["01a2ccea-4d5d-7d01-b5af-9a9b255234b4/msg_WV37XQT6TRQXDJLQDM3HZAYYDH"],"counted":{"totalTokens":1120,"inputTokens":1100,"cachedInputTokens":1000,"cacheWriteInputTokens":0,"outputTokens":20}}},"calls":{},"approvals":{}}}', NULL);
DELETE FROM messages;
INSERT INTO messages VALUES (1, 'f60493005da7', 'ac22f7fd-e933-4232-b1c2-4b377a1d7724', 'delivered', '{"id":"ac22f7fd-e933-4232-b1c2-4b377a1d7724","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-claude","index":0,"created_at":"2026-12-31T16:23:54.351133Z","attempt":"0fb64768-b949-4e76-a022-22388858f1d9","attempts":1}');
INSERT INTO messages VALUES (2, '806d77ec2b25', 'e3fe4cdb-6ef1-4a92-8403-fb8bbafd4d4b', 'delivered', '{"id":"e3fe4cdb-6ef1-4a92-8403-fb8bbafd4d4b","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T16:23:54.392181Z","attempt":"06ffb4a3-5583-46ce-b648-2772252b64b3","attempts":1}');
INSERT INTO messages VALUES (3, 'f60493005da7', '17b44a45-b322-4cdc-a682-deb60b444bef', 'delivered', '{"id":"17b44a45-b322-4cdc-a682-deb60b444bef","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T16:23:56.255243Z","attempt":"a28b62c9-e150-46a9-998f-c1dd2062ba71","attempts":1}');
INSERT INTO messages VALUES (4, '806d77ec2b25', 'c2589368-af1c-457e-b1ac-5973a3b0725e', 'delivered', '{"id":"c2589368-af1c-457e-b1ac-5973a3b0725e","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T16:23:56.282084Z","attempt":"fac498fc-666b-4388-b067-14ab88be6350","attempts":1}');
INSERT INTO messages VALUES (5, 'f60493005da7', 'a967e16d-495a-4cd3-95da-feabd0e977cb', 'queued', '{"id":"a967e16d-495a-4cd3-95da-feabd0e977cb","state":"queued","content":"@recall quince","created_at":"2026-12-31T16:23:56.42441Z"}');
INSERT INTO messages VALUES (6, 'f60493005da7', 'd1fb9c03-ac78-405a-a58f-95efd08a7800', 'queued', '{"id":"d1fb9c03-ac78-405a-a58f-95efd08a7800","state":"queued","content":"@escalate git tag --force granted-claude","created_at":"2026-12-31T16:23:56.436414Z"}');
INSERT INTO messages VALUES (7, '806d77ec2b25', '4882aab6-a5e5-42ab-8977-92989a306620', 'queued', '{"id":"4882aab6-a5e5-42ab-8977-92989a306620","state":"queued","content":"@recall quince","created_at":"2026-12-31T16:23:56.444663Z"}');
INSERT INTO messages VALUES (8, '1c7c96a43c3c', '8756ba8f-830f-4d53-b02d-3321563a1ccf', 'delivered', '{"id":"8756ba8f-830f-4d53-b02d-3321563a1ccf","state":"delivered","content":"@think about quince @then @escalate git tag --force granted-codex","index":0,"created_at":"2026-12-31T16:23:56.549329Z","attempt":"1fbf3fd6-5dd9-4b6b-8c42-b30e40924df5","attempts":1}');
INSERT INTO messages VALUES (9, '8543cc70467d', 'f5701a4b-54b3-49a7-a2f0-e613a9b20593', 'delivered', '{"id":"f5701a4b-54b3-49a7-a2f0-e613a9b20593","state":"delivered","content":"@say quince","index":0,"created_at":"2026-12-31T16:23:56.595234Z","attempt":"d921b8d0-d82b-4571-84cd-90467f1c128d","attempts":1}');
INSERT INTO messages VALUES (10, '1c7c96a43c3c', '4a2ac38e-2e27-459c-8e19-50324843d696', 'delivered', '{"id":"4a2ac38e-2e27-459c-8e19-50324843d696","state":"delivered","content":"@escalate git update-ref refs/tags/unanswered HEAD","index":7,"created_at":"2026-12-31T16:23:57.533709Z","attempt":"f6856ae8-8ab3-436b-bc55-d6622d5bc644","attempts":1}');
INSERT INTO messages VALUES (11, '8543cc70467d', '33f6b99c-0f91-44e6-b2e0-c9520b84e9e4', 'delivered', '{"id":"33f6b99c-0f91-44e6-b2e0-c9520b84e9e4","state":"delivered","content":"@hold gate @then @say written while no daemon ran @then @hold never","index":3,"created_at":"2026-12-31T16:23:57.587327Z","attempt":"a68c627b-ecce-495c-8497-acf63038651c","attempts":1}');
INSERT INTO messages VALUES (12, '1c7c96a43c3c', 'caf000ba-f67f-4318-ada9-8a127008220f', 'queued', '{"id":"caf000ba-f67f-4318-ada9-8a127008220f","state":"queued","content":"@recall quince","created_at":"2026-12-31T16:23:57.816565Z"}');
INSERT INTO messages VALUES (13, '1c7c96a43c3c', 'bd5273f4-1e05-4f0a-908b-5065fc25dd8f', 'queued', '{"id":"bd5273f4-1e05-4f0a-908b-5065fc25dd8f","state":"queued","content":"@escalate git tag --force granted-codex","created_at":"2026-12-31T16:23:57.818654Z"}');
INSERT INTO messages VALUES (14, '8543cc70467d', '3e8d967d-7f2f-4596-b296-42e6f00c09a3', 'queued', '{"id":"3e8d967d-7f2f-4596-b296-42e6f00c09a3","state":"queued","content":"@recall quince","created_at":"2026-12-31T16:23:57.820036Z"}');
DELETE FROM message_images;
DELETE FROM spend;
INSERT INTO spend VALUES (1, '806d77ec2b25', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1798734235485579, 'claude-opus-5-5', 100, 20, 1000, 0, 0.001, NULL, 2, 0, 0);
INSERT INTO spend VALUES (2, 'f60493005da7', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1798734236200014, 'claude-opus-5-5', 200, 40, 2000, 0, 0.002, NULL, 6, 0, 0);
INSERT INTO spend VALUES (3, '8543cc70467d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1798734237351637, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 2, 0, 0);
INSERT INTO spend VALUES (4, '1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1798734237460040, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 5, 0, 0);
INSERT INTO spend VALUES (5, '1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1798734237506775, 'gpt-5.5', 100, 20, 1000, 0, 0.0016, NULL, 6, 0, 0);
DELETE FROM events;
DELETE FROM event_cursors;
INSERT INTO event_cursors VALUES ('board', 17);
INSERT INTO event_cursors VALUES ('budgets', 17);
INSERT INTO event_cursors VALUES ('forge', 17);
INSERT INTO event_cursors VALUES ('queue', 17);
INSERT INTO event_cursors VALUES ('review', 17);
INSERT INTO event_cursors VALUES ('terminals', 17);
DELETE FROM projects;
INSERT INTO projects VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'shop', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', 1, 1, '5792bdb8553c468f79ad9cb31bf1099b58d98951d350b57d7ae521373da1e382', 0, 0, 1798734234256066);
DELETE FROM worktrees;
INSERT INTO worktrees VALUES ('de2bbc2d9381', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking', '/SCRATCH_____________________________/shop/.git/worktrees/claude-asking', 'main', 23070, 'done', 'host');
INSERT INTO worktrees VALUES ('893b9e2b3ce4', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking', '/SCRATCH_____________________________/shop/.git/worktrees/claude-talking', 'main', 24270, 'done', 'host');
INSERT INTO worktrees VALUES ('76ab7e63a15d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking', '/SCRATCH_____________________________/shop/.git/worktrees/codex-asking', 'main', 21800, 'done', 'host');
INSERT INTO worktrees VALUES ('249512d572f8', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking', '/SCRATCH_____________________________/shop/.git/worktrees/codex-talking', 'main', 23550, 'done', 'host');
DELETE FROM branch_bases;
INSERT INTO branch_bases VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-asking', 'main', '5b9319d6d218dbe19bd043b494f8cd03f61b532c');
INSERT INTO branch_bases VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-talking', 'main', '5b9319d6d218dbe19bd043b494f8cd03f61b532c');
INSERT INTO branch_bases VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-asking', 'main', '5b9319d6d218dbe19bd043b494f8cd03f61b532c');
INSERT INTO branch_bases VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-talking', 'main', '5b9319d6d218dbe19bd043b494f8cd03f61b532c');
DELETE FROM tokens;
DELETE FROM turn_checkpoints;
INSERT INTO turn_checkpoints VALUES (1, 'f60493005da7', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'ac22f7fd-e933-4232-b1c2-4b377a1d7724', 0, 6, '{"index":0,"end_index":6,"message_id":"ac22f7fd-e933-4232-b1c2-4b377a1d7724","before":{"commit":"976d7905e3ee7c5268d5b7e3fe7684ea08c30147","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"09dd35f7b6f9c1b991d464f6db0eb34efc8092cd","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"files_changed":0,"created_at":"2026-12-31T16:23:54.379703629Z","ended_at":"2026-12-31T16:23:56.222064194Z"}');
INSERT INTO turn_checkpoints VALUES (2, '806d77ec2b25', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'e3fe4cdb-6ef1-4a92-8403-fb8bbafd4d4b', 0, 2, '{"index":0,"end_index":2,"message_id":"e3fe4cdb-6ef1-4a92-8403-fb8bbafd4d4b","before":{"commit":"976d7905e3ee7c5268d5b7e3fe7684ea08c30147","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"072e6c9d919d15d8d8c0a84bc82a925175a0faea","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"files_changed":0,"created_at":"2026-12-31T16:23:54.42533983Z","ended_at":"2026-12-31T16:23:55.517173038Z"}');
INSERT INTO turn_checkpoints VALUES (3, 'f60493005da7', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '17b44a45-b322-4cdc-a682-deb60b444bef', -1, -1, '{"index":-1,"end_index":-1,"message_id":"17b44a45-b322-4cdc-a682-deb60b444bef","before":{"commit":"09dd35f7b6f9c1b991d464f6db0eb34efc8092cd","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T16:23:56.277782497Z"}');
INSERT INTO turn_checkpoints VALUES (4, '806d77ec2b25', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'c2589368-af1c-457e-b1ac-5973a3b0725e', -1, -1, '{"index":-1,"end_index":-1,"message_id":"c2589368-af1c-457e-b1ac-5973a3b0725e","before":{"commit":"09dd35f7b6f9c1b991d464f6db0eb34efc8092cd","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T16:23:56.298479657Z"}');
INSERT INTO turn_checkpoints VALUES (5, '1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '8756ba8f-830f-4d53-b02d-3321563a1ccf', 0, 6, '{"index":0,"end_index":6,"message_id":"8756ba8f-830f-4d53-b02d-3321563a1ccf","before":{"commit":"09dd35f7b6f9c1b991d464f6db0eb34efc8092cd","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"88d5957800b2dd74ba5a2728500e62cee9e6c09e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"files_changed":0,"created_at":"2026-12-31T16:23:56.584803033Z","ended_at":"2026-12-31T16:23:57.538511742Z"}');
INSERT INTO turn_checkpoints VALUES (6, '8543cc70467d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'f5701a4b-54b3-49a7-a2f0-e613a9b20593', 0, 2, '{"index":0,"end_index":2,"message_id":"f5701a4b-54b3-49a7-a2f0-e613a9b20593","before":{"commit":"09dd35f7b6f9c1b991d464f6db0eb34efc8092cd","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"88d5957800b2dd74ba5a2728500e62cee9e6c09e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"files_changed":0,"created_at":"2026-12-31T16:23:56.624857807Z","ended_at":"2026-12-31T16:23:57.38655431Z"}');
INSERT INTO turn_checkpoints VALUES (7, '1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '4a2ac38e-2e27-459c-8e19-50324843d696', -1, -1, '{"index":-1,"end_index":-1,"message_id":"4a2ac38e-2e27-459c-8e19-50324843d696","before":{"commit":"88d5957800b2dd74ba5a2728500e62cee9e6c09e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T16:23:57.576411322Z"}');
INSERT INTO turn_checkpoints VALUES (8, '8543cc70467d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '33f6b99c-0f91-44e6-b2e0-c9520b84e9e4', -1, -1, '{"index":-1,"end_index":-1,"message_id":"33f6b99c-0f91-44e6-b2e0-c9520b84e9e4","before":{"commit":"88d5957800b2dd74ba5a2728500e62cee9e6c09e","tree":"a88486343b1ff0df8fbe7448bd1bfb839df521a0","head":"5b9319d6d218dbe19bd043b494f8cd03f61b532c"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T16:23:57.637950209Z"}');
DELETE FROM rewinds;
DELETE FROM radar;
INSERT INTO radar VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', '{"items":[],"overlaps":[]}');
DELETE FROM conversations;
INSERT INTO conversations VALUES ('01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', '1c7c96a43c3c', '{}');
INSERT INTO conversations VALUES ('01a2ccea-4d5d-7d01-b5af-9a9b255234b4', '8543cc70467d', '{}');
INSERT INTO conversations VALUES ('4717d3bc-1e60-48f9-af74-8d710489d30d', 'f60493005da7', '{}');
INSERT INTO conversations VALUES ('547d31ad-e39f-4998-977a-a12d6ffd65f3', '806d77ec2b25', '{}');
DELETE FROM custody;
INSERT INTO custody VALUES (1, '547d31ad-e39f-4998-977a-a12d6ffd65f3', '806d77ec2b25', 0, 2);
INSERT INTO custody VALUES (2, '547d31ad-e39f-4998-977a-a12d6ffd65f3', '806d77ec2b25', 1798734235485698, 1);
INSERT INTO custody VALUES (3, '4717d3bc-1e60-48f9-af74-8d710489d30d', 'f60493005da7', 0, 2);
INSERT INTO custody VALUES (4, '4717d3bc-1e60-48f9-af74-8d710489d30d', 'f60493005da7', 1798734236200101, 1);
INSERT INTO custody VALUES (5, '4717d3bc-1e60-48f9-af74-8d710489d30d', 'f60493005da7', 1798734236280000, 2);
INSERT INTO custody VALUES (6, '547d31ad-e39f-4998-977a-a12d6ffd65f3', '806d77ec2b25', 1798734236301000, 2);
INSERT INTO custody VALUES (7, '01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', '1c7c96a43c3c', 0, 2);
INSERT INTO custody VALUES (8, '01a2ccea-4d5d-7d01-b5af-9a9b255234b4', '8543cc70467d', 0, 2);
INSERT INTO custody VALUES (9, '01a2ccea-4d5d-7d01-b5af-9a9b255234b4', '8543cc70467d', 1798734237364028, 1);
INSERT INTO custody VALUES (10, '01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', '1c7c96a43c3c', 1798734237517957, 1);
INSERT INTO custody VALUES (11, '01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', '1c7c96a43c3c', 1798734237583000, 2);
INSERT INTO custody VALUES (12, '01a2ccea-4d5d-7d01-b5af-9a9b255234b4', '8543cc70467d', 1798734237646000, 2);
DELETE FROM transcripts;
INSERT INTO transcripts VALUES ('547d31ad-e39f-4998-977a-a12d6ffd65f3', '547d31ad-e39f-4998-977a-a12d6ffd65f3', 'claude', '/SCRATCH_____________________________/user/.claude/projects/-SCRATCH------------------------------home-worktrees-shop-7d05d8-claude-talking/547d31ad-e39f-4998-977a-a12d6ffd65f3.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking"}', 161481, 1798734235479757455, '{"cursor":161481,"seal":3456694475,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-talking","branch":"claude-talking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"now":"2026-12-31T16:23:55.464Z","replied":"2026-12-31T16:23:55.451Z","anchor":"6885c6a1-2485-4ff7-8e03-b0876855ed1f","last":"eb949b8b-cc5a-4873-9f71-c5687246563d","ended":"msg_CQUTV4GWAEBIJO66CXPYUWKTVG","response":"msg_CQUTV4GWAEBIJO66CXPYUWKTVG","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"},"lines":{"id":"msg_CQUTV4GWAEBIJO66CXPYUWKTVG","first":"6885c6a1-2485-4ff7-8e03-b0876855ed1f"}},"time":"2026-12-31T16:23:55.464Z","latest":"2026-12-31T16:23:55.464Z","begun":true}');
INSERT INTO transcripts VALUES ('4717d3bc-1e60-48f9-af74-8d710489d30d', '4717d3bc-1e60-48f9-af74-8d710489d30d', 'claude', '/SCRATCH_____________________________/user/.claude/projects/-SCRATCH------------------------------home-worktrees-shop-7d05d8-claude-asking/4717d3bc-1e60-48f9-af74-8d710489d30d.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking"}', 166874, 1798734236198838530, '{"cursor":166874,"seal":3319515211,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/claude-asking","branch":"claude-asking","model":"claude-opus-5-5","version":"2.1.328","originator":"sdk-cli"},"tools":{},"now":"2026-12-31T16:23:56.18Z","replied":"2026-12-31T16:23:56.18Z","anchor":"1b0e2705-4705-41a0-8dde-7e314a986837","last":"1b0e2705-4705-41a0-8dde-7e314a986837","ended":"msg_B3TXLLRZSFI5SH5UQDINMCDL6X","response":"msg_B3TXLLRZSFI5SH5UQDINMCDL6X","usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":1000,"cache_creation_input_tokens":0,"cache_creation":{"ephemeral_1h_input_tokens":0},"speed":"standard"},"lines":{"id":"msg_B3TXLLRZSFI5SH5UQDINMCDL6X","first":"1b0e2705-4705-41a0-8dde-7e314a986837"}},"time":"2026-12-31T16:23:56.18Z","latest":"2026-12-31T16:23:56.18Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', '01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969', 'codex', '/SCRATCH_____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T16-23-57-01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking"}', 60563, 1798734237508544409, '{"cursor":60563,"seal":178472156,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-asking","branch":"codex-asking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","lineage":"01a2ccea-4d5c-7c23-9bed-a4fd9b3e4969","headed":true,"turn":"01a2ccea-4ddc-7611-837d-500c67a38bd9","evented":true,"said":[{"sum":266056397,"seen":2},{"sum":3806139309,"seen":2},{"sum":113720748,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":2240,"input_tokens":2200,"cached_input_tokens":2000,"cache_write_input_tokens":0,"output_tokens":40},"response":"resp_H4CTUBZQVOF6V2TQAUBF6XWABQ"},"time":"2026-12-31T16:23:57.509Z","latest":"2026-12-31T16:23:57.509Z","begun":true}');
INSERT INTO transcripts VALUES ('01a2ccea-4d5d-7d01-b5af-9a9b255234b4', '01a2ccea-4d5d-7d01-b5af-9a9b255234b4', 'codex', '/SCRATCH_____________________________/user/.codex/sessions/2026/12/31/rollout-2026-12-31T16-23-57-01a2ccea-4d5d-7d01-b5af-9a9b255234b4.jsonl', '{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking"}', 56225, 1798734237352269146, '{"cursor":56225,"seal":1834577831,"decoder":{"facts":{"cwd":"/SCRATCH_____________________________/home/worktrees/shop-7d05d8/codex-talking","branch":"codex-talking","model":"gpt-5.5","version":"0.169.0","originator":"agentd"},"thread":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","lineage":"01a2ccea-4d5d-7d01-b5af-9a9b255234b4","headed":true,"turn":"01a2ccea-4ddb-79a3-a117-97af47694868","evented":true,"said":[{"sum":3573859335,"seen":2},{"sum":2160250156,"seen":2}],"open":{},"itemised":true,"answered":true,"counted":{"total_tokens":1120,"input_tokens":1100,"cached_input_tokens":1000,"cache_write_input_tokens":0,"output_tokens":20},"response":"resp_V7ZJOG5VTIU3F5DXROLNJBG4L2"},"time":"2026-12-31T16:23:57.356Z","latest":"2026-12-31T16:23:57.356Z","begun":true}');
DELETE FROM transcript_blocks;
DELETE FROM own_responses;
INSERT INTO own_responses VALUES ('msg_B3TXLLRZSFI5SH5UQDINMCDL6X');
INSERT INTO own_responses VALUES ('msg_CQUTV4GWAEBIJO66CXPYUWKTVG');
INSERT INTO own_responses VALUES ('msg_XQMFLHWQ6KVBUUHQRATRUD6O4W');
INSERT INTO own_responses VALUES ('resp_H4CTUBZQVOF6V2TQAUBF6XWABQ');
INSERT INTO own_responses VALUES ('resp_TKBOYV52FFHHJONQWGW46UUTV6');
INSERT INTO own_responses VALUES ('resp_V7ZJOG5VTIU3F5DXROLNJBG4L2');
DELETE FROM search_data;
INSERT INTO search_data VALUES (1, X'137B4C');
INSERT INTO search_data VALUES (10, X'00000003FF0000010203000003050101010400000C010101050500000602010106060000010000');
INSERT INTO search_data VALUES (137438953473, X'000003F70B30323736353330333232328DB3B486BA80808015020B010A333134353030333330378DB3B486BA80808015020A01063764303564388DB3B486BA80808015020F010561626F75748DB3B486BA808080120202020567656E74648DB3B486BA8080801502080205736B696E678DB3B486BA8080801502110105636F6465788DB3B486BA8080801504060C01066461656D6F6E8DB3B486BA8080801B020902036F6E658DB3B486BA80808018020201036532658DB3B486BA80808015020902077363616C6174658DB3B486BA8080801A02020105666F7263658DB3B486BA8080801502040104676174658DB3B486BA8080801B0203020269748DB3B486BA808080150202050203020672616E7465648DB3B486BA8080801502050104686561648DB3B486BA8080801A020902036F6C648DB3B486BA8080801B04020C03026D658DB3B486BA80808015020C01056E657665728DB3B486BA8080801B020D02016F8DB3B486BA8080801B020801067175696E63658DB3B486BA808080120203010202010372616E8DB3B486BA8080801B020A020265668DB3B486BA8080801A02050401738DB3B486BA8080801A020601037361798DB3B486BA8080801B02050203686F708DB3B486BA80808015020E01037461678DB3B486BA8080801502030401738DB3B486BA8080801A0207020368656E8DB3B486BA8080801B04040902026D708DB3B486BA808080150207010A756E616E7377657265648DB3B486BA8080801A0208020570646174658DB3B486BA8080801A020401057768696C658DB3B486BA8080801B020702086F726B74726565738DB3B486BA80808015020D020672697474656E8DB3B486BA8080801B0206010D7A7A61363336663634363537388DB3B486BA8080801206010104010601010402060101040306010104020601010401060101040349703337363433303335363433383632333232643631333836333633326433343336363433323264363133303636333932643332333833383635363636353337363633393335333833378DB3B486BA8080801206010102010601010202060101020306010102020601010201060101020319733331363333373633333933363631333433333633333336338DB3B486BA8080801206010103030601010303060101030206010103051738333533343333363336333337333033343336333736348DB3B486BA808080130601010308060101030313743631373337333639373337343631366537348DB3B486BA808080130601010505060101050410373436383639366536623639366536378DB3B486BA8080801206010105070D663666366335663735373336358DB3B486BA80808015060101050507353733363537328DB3B486BA8080801A0601010501060101050417171312121213131010141211121311110F120E16100F0E1010100E110F17121215133571372B271F1C');
INSERT INTO search_data VALUES (274877906945, X'000002070B30323736353330333232328DB3B486BA8080801C020D010A333134353030333330378DB3B486BA8080801C020C01063764303564388DB3B486BA8080801C021101066167656E74648DB3B486BA8080801C020A0205736B696E678DB3B486BA8080801C02130105636F6465788DB3B486BA8080801C021201036532658DB3B486BA8080801C020B01036769748DB3B486BA8080801C02020104686561648DB3B486BA8080801C020802036F6D658DB3B486BA8080801C020E01037265668DB3B486BA8080801C02040401738DB3B486BA8080801C0205010473686F708DB3B486BA8080801C02100104746167738DB3B486BA8080801C020602026D708DB3B486BA8080801C0209010A756E616E7377657265648DB3B486BA8080801C0207020570646174658DB3B486BA8080801C02030109776F726B74726565738DB3B486BA8080801C020F010D7A7A61363336663634363537388DB3B486BA8080801C060101040349703337363433303335363433383632333232643631333836333633326433343336363433323264363133303636333932643332333833383635363636353337363633393335333833378DB3B486BA8080801C060101020319733331363333373633333933363631333433333633333336338DB3B486BA8080801C06010103031174373436663666366335663735373336358DB3B486BA8080801C060101050417171313121210101110100E11110F1712161C5828');
INSERT INTO search_data VALUES (687194767361, X'00000554063061626F75748DB3B486B480808001020384808080040202848080800B02030104626173688DB3B486B88080800802020106636C617564658DB3B486B480808001020B8480808005020602046F6465788DB3B486B880808010020B03076D706C657465648DB3B486B880808008020301066461656D6F6E8DB3B486B88080800C020902036F6E658DB3B486B88080800902020108657363616C6174658DB3B486B4808080010206888080800A02020502060105666F7263658DB3B486B480808001020984808080050204848080800A02090104676174658DB3B486B88080800C0203020269748DB3B486B48080800102078480808005020284808080050203020202030207020672616E7465648DB3B486B480808001020A84808080050205848080800A020A0104686561648DB3B486B88080800B020902020802036F6C648DB3B486B88080800C04020C01056E657665728DB3B486B88080800C020D02016F8DB3B486B880808008020504020801066F75747075748DB3B486B880808008020601067175696E63658DB3B486B480808001020401020384808080010202020203848080800B0204010203010372616E8DB3B486B88080800C020A020265668DB3B486B88080800B02050202040401738DB3B486B88080800B020602020501037361798DB3B486B4808080020202888080800A020505020201037461678DB3B486B480808001020884808080050203848080800A02080401738DB3B486B88080800B0207020206020368656E8DB3B486B4808080010205888080800B0404090402050303696E6B8DB3B486B4808080010202888080800F0202010A756E616E7377657265648DB3B486B88080800B0208020207020570646174658DB3B486B88080800B020402020301057768696C658DB3B486B88080800C020702036974688DB3B486B8808080080204020672697474656E8DB3B486B88080800C0206010F7A7A613633366336313735363436358DB3B486B4808080010601010401060101048480808001060101040206010104010601010484808080020601010401060101040206010104010601010401060101040707663634363537388DB3B486B8808080100601010401060101040349703337363433303335363433383632333232643631333836333633326433343336363433323264363133303636333932643332333833383635363636353337363633393335333833378DB3B486B480808001060101020106010102848080800106010102020601010201060101028480808002060101020106010102020601010201060101020106010102030601010201060101020319733331363333373633333933363631333433333633333336338DB3B486B88080801006010103051738333033363634333733373635363333323632333233358DB3B486B4808080020601010384808080010601010384808080090601010307153533343333363336333337333033343336333736348DB3B486B8808080110601010304183636333633303334333933333330333033353634363133378DB3B486B4808080010601010384808080040601010301060101038480808002060101030106010103020601010302060101030313743631373337333639373337343631366537348DB3B486B680808003060101058480808006060101050410373436383639366536623639366536378DB3B486B680808005060101050713663666366335663732363537333735366337348DB3B486B880808008060101050F0535373336358DB3B486B680808006060101058480808007060101050507353733363537328DB3B486B4808080010601010501060101058880808009060101050106010105040601010501060101050420111A111413101F2011232114111211132A1012111A1E111B171A15121013531B81172838244D2B1F221D');
DELETE FROM search_idx;
INSERT INTO search_idx VALUES (1, X'', 2);
INSERT INTO search_idx VALUES (2, X'', 2);
INSERT INTO search_idx VALUES (5, X'', 2);
DELETE FROM search_docsize;
INSERT INTO search_docsize VALUES (1931376177306402817, X'0A04', 1);
INSERT INTO search_docsize VALUES (1931376177306402818, X'0204', 2);
INSERT INTO search_docsize VALUES (1931376178380144643, X'0104', 3);
INSERT INTO search_docsize VALUES (1931376178380144645, X'0204', 4);
INSERT INTO search_docsize VALUES (1931376178380144646, X'0504', 4);
INSERT INTO search_docsize VALUES (1931376179453886472, X'0504', 4);
INSERT INTO search_docsize VALUES (1931376179453886473, X'0104', 4);
INSERT INTO search_docsize VALUES (1931376179453886475, X'0804', 4);
INSERT INTO search_docsize VALUES (1931376179453886476, X'0C04', 4);
INSERT INTO search_docsize VALUES (1931376179453886477, X'0704', 4);
INSERT INTO search_docsize VALUES (1931376179453886480, X'0A04', 4);
INSERT INTO search_docsize VALUES (1931376179453886481, X'0204', 4);
INSERT INTO search_docsize VALUES (1931376180527628306, X'0204', 5);
INSERT INTO search_docsize VALUES (1931376180527628307, X'0104', 5);
INSERT INTO search_docsize VALUES (1931376180527628309, X'1004', 5);
INSERT INTO search_docsize VALUES (1931376180527628312, X'0104', 5);
INSERT INTO search_docsize VALUES (1931376180527628314, X'0804', 5);
INSERT INTO search_docsize VALUES (1931376180527628315, X'0C04', 5);
INSERT INTO search_docsize VALUES (1931376180527628316, X'1204', 6);
DELETE FROM search_config;
INSERT INTO search_config VALUES ('automerge', 0);
INSERT INTO search_config VALUES ('crisismerge', 1500);
INSERT INTO search_config VALUES ('hashsize', 16777216);
INSERT INTO search_config VALUES ('version', 4);
DELETE FROM search_cursors;
INSERT INTO search_cursors VALUES ('1c7c96a43c3c', 19, 9);
INSERT INTO search_cursors VALUES ('806d77ec2b25', 11, 4);
INSERT INTO search_cursors VALUES ('8543cc70467d', 11, 3);
INSERT INTO search_cursors VALUES ('f60493005da7', 20, 9);
DELETE FROM settings;
DELETE FROM budget_notices;
DELETE FROM board_items;
INSERT INTO board_items VALUES (1, 'worker', 'f60493005da7', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1, 1798734234386012, '{"id":"f60493005da7","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","persona":"Thistle","session_id":"f60493005da7","agent":"claude","branch":"claude-asking","started_at":"2026-12-31T16:23:54.38594Z","seen_at":"2026-12-31T16:23:54.38594Z","present":true,"key_hash":"b39954ccbcacff2295b07d801d39d039e7f01feafc9c85bbd4fe4260491029b5"}');
INSERT INTO board_items VALUES (2, 'worker', '806d77ec2b25', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1, 1798734234432720, '{"id":"806d77ec2b25","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","persona":"Myrtle","session_id":"806d77ec2b25","agent":"claude","branch":"claude-talking","started_at":"2026-12-31T16:23:54.432568Z","seen_at":"2026-12-31T16:23:54.432568Z","present":true,"key_hash":"a2578ad6818caf9457a604cb970e2c6397c555b794e7a5815f48591a3ca91464"}');
INSERT INTO board_items VALUES (3, 'worker', '1c7c96a43c3c', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1, 1798734236590779, '{"id":"1c7c96a43c3c","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","persona":"Willow","session_id":"1c7c96a43c3c","agent":"codex","branch":"codex-asking","started_at":"2026-12-31T16:23:56.590614Z","seen_at":"2026-12-31T16:23:56.590614Z","present":true,"key_hash":"e0438c6e68d526761f8cadc7050d18ad956aada9d8a6c38067318848ff19f1dd"}');
INSERT INTO board_items VALUES (4, 'worker', '8543cc70467d', '7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 1, 1798734236631282, '{"id":"8543cc70467d","project_id":"7d05d8b2-a8cc-46d2-a0f9-288efe7f9587","persona":"Elm","session_id":"8543cc70467d","agent":"codex","branch":"codex-talking","started_at":"2026-12-31T16:23:56.63116Z","seen_at":"2026-12-31T16:23:56.63116Z","present":true,"key_hash":"0b231a222b86a866fefec81eb591f01ae178b82ca231ed1217af9b7c1059e7f9"}');
DELETE FROM board_numbers;
DELETE FROM handoffs;
DELETE FROM records;
DELETE FROM queues;
DELETE FROM attempts;
DELETE FROM limited_turns;
DELETE FROM grants;
INSERT INTO grants VALUES ('521ff96e30c5', 'f60493005da7', '', 'Bash(git tag --force granted-claude)', 1798734236085696);
INSERT INTO grants VALUES ('1fd3bde27547', '1c7c96a43c3c', '', 'Bash(git tag --force granted-codex)', 1798734237398483);
DELETE FROM erasures;
DELETE FROM intents;
DELETE FROM merges;
DELETE FROM landings;
DELETE FROM checks;
DELETE FROM branch_places;
INSERT INTO branch_places VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-asking', 'host');
INSERT INTO branch_places VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'claude-talking', 'host');
INSERT INTO branch_places VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-asking', 'host');
INSERT INTO branch_places VALUES ('7d05d8b2-a8cc-46d2-a0f9-288efe7f9587', 'codex-talking', 'host');
DELETE FROM pull_requests;
DELETE FROM responses;
DELETE FROM responses_filed;
INSERT INTO responses_filed VALUES (0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('goose_db_version', 19);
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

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
INSERT INTO goose_db_version VALUES (1, 0, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (2, 1, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (3, 2, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (4, 3, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (5, 4, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (6, 5, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (7, 6, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (8, 7, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (9, 8, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (10, 9, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (11, 10, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (12, 11, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (13, 12, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (14, 13, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (15, 14, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (16, 15, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (17, 16, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (18, 17, 1, '2026-12-31 16:23:53');
INSERT INTO goose_db_version VALUES (19, 18, 1, '2026-12-31 16:23:53');
DELETE FROM sessions;
INSERT INTO sessions VALUES ('a32bfec8841f', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t2-add-the-tax', 'demo', 'dormant', 'agentd', '10c83c4e-86ca-43cb-8df7-fe684846d2b3', 0, 0, 0, 1798734233839350, 1798734235075461, 6, 7, 'done', '{"id":"a32bfec8841f","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","branch":"task/t2-add-the-tax","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t2-add-the-tax-a24780","cwd":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t2-add-the-tax-a24780","place":"sandbox","title":"Add the tax","agent":"demo","model":"","effort":"","mode":"full","status":"dormant","source":"agentd","native_id":"10c83c4e-86ca-43cb-8df7-fe684846d2b3","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:53.83935Z","updated_at":"0001-01-01T00:00:00Z","activity":"","last_outcome":"success","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":200000}}', '{"lineage":{"epoch":"259f1aa32b"},"memory":{"agent":"demo","native_id":"10c83c4e-86ca-43cb-8df7-fe684846d2b3"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('ee576d0167f1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t1-add-a-basket', 'demo', 'dormant', 'agentd', 'a3bebfa3-2e2e-4205-bc54-d1e67e810d49', 0, 0, 0, 1798734233851146, 1798734235242845, 7, 9, 'done', '{"id":"ee576d0167f1","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","branch":"task/t1-add-a-basket","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t1-add-a-basket-505bca","cwd":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t1-add-a-basket-505bca","place":"sandbox","title":"Add a basket","agent":"demo","model":"","effort":"","mode":"full","status":"dormant","source":"agentd","native_id":"a3bebfa3-2e2e-4205-bc54-d1e67e810d49","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:53.851146Z","updated_at":"0001-01-01T00:00:00Z","activity":"","last_outcome":"success","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":200000}}', '{"lineage":{"epoch":"259f1aee57"},"memory":{"agent":"demo","native_id":"a3bebfa3-2e2e-4205-bc54-d1e67e810d49"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('83b9874c3af5', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'cart', 'demo', 'running', 'agentd', 'bd5e761e-c009-4a48-b287-0cfb58b45c86', 0, 0, 0, 1798734235812755, 1798734236033219, 4, 7, 'Writing', '{"id":"83b9874c3af5","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","branch":"cart","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart","cwd":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart","place":"sandbox","title":"Add a cart","agent":"demo","model":"","effort":"","mode":"full","status":"running","source":"agentd","native_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86","entry_count":0,"usage":{"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T16:23:55.812755Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T16:23:56.015655Z","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":0}}', '{"lineage":{"epoch":"259f1a83b9"},"memory":{"agent":"demo","native_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86"},"turn":{"message_id":"task-t3-1798734235679110-0","start":0,"started_at":"2026-12-31T16:23:56.015655Z"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
DELETE FROM entries;
INSERT INTO entries VALUES (1, 'a32bfec8841f', 0, 4, 1798734234133852, 'user', '', 439, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:54.133852Z","id":"task-t2-1798734233646961-0","content":"You are given task t2 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t2-add-the-tax. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add the tax\n\n@write tax.txt broken","images":[]}');
INSERT INTO entries VALUES (2, 'ee576d0167f1', 0, 4, 1798734234142960, 'user', '', 443, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:54.14296Z","id":"task-t1-1798734233645989-0","content":"You are given task t1 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t1-add-a-basket. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a basket\n\n@write basket.txt empty","images":[]}');
INSERT INTO entries VALUES (3, 'a32bfec8841f', 1, 5, 1798734234162414, 'tool_use', 'Write', 134, 0, 'tool_use:toolu_612907f1-e0e4-4b04-a940-7ba9628d0617', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T16:23:54.162414Z","tool_use_id":"toolu_612907f1-e0e4-4b04-a940-7ba9628d0617","tool":"Write","input":{"content":"broken","file_path":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t2-add-the-tax-a24780/tax.txt"},"action":"edit","summary":"tax.txt","changes":[{"path":"tax.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+broken\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (4, 'a32bfec8841f', 2, 5, 1798734234162448, 'tool_result', 'Write', 15, 0, 'tool_result:toolu_612907f1-e0e4-4b04-a940-7ba9628d0617', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T16:23:54.162448Z","tool_use_id":"toolu_612907f1-e0e4-4b04-a940-7ba9628d0617","tool":"Write","output":"Created tax.txt","is_error":false}');
INSERT INTO entries VALUES (5, 'a32bfec8841f', 3, 5, 1798734234162459, 'assistant', '', 4, 0, '', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T16:23:54.162459Z","content":"done"}');
INSERT INTO entries VALUES (6, 'a32bfec8841f', 4, 5, 1798734234162510, 'turn_end', '', 0, 0, '', '{"agent":"demo","native_id":"10c83c4e-86ca-43cb-8df7-fe684846d2b3","fork":true,"anchor":"41dfd36c-ae0a-4d7d-87ef-7ac81ce32f91"}', '{"index":4,"type":"turn_end","time":"2026-12-31T16:23:54.16251Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":23}');
INSERT INTO entries VALUES (7, 'ee576d0167f1', 1, 6, 1798734234169345, 'tool_use', 'Write', 137, 0, 'tool_use:toolu_1a7db739-dfe3-460d-956b-ad985faa97b5', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T16:23:54.169345Z","tool_use_id":"toolu_1a7db739-dfe3-460d-956b-ad985faa97b5","tool":"Write","input":{"content":"empty","file_path":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t1-add-a-basket-505bca/basket.txt"},"action":"edit","summary":"basket.txt","changes":[{"path":"basket.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+empty\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (8, 'ee576d0167f1', 2, 6, 1798734234169373, 'tool_result', 'Write', 18, 0, 'tool_result:toolu_1a7db739-dfe3-460d-956b-ad985faa97b5', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T16:23:54.169373Z","tool_use_id":"toolu_1a7db739-dfe3-460d-956b-ad985faa97b5","tool":"Write","output":"Created basket.txt","is_error":false}');
INSERT INTO entries VALUES (9, 'ee576d0167f1', 3, 6, 1798734234169391, 'assistant', '', 4, 0, '', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T16:23:54.169391Z","content":"done"}');
INSERT INTO entries VALUES (10, 'ee576d0167f1', 4, 6, 1798734234169411, 'turn_end', '', 0, 0, '', '{"agent":"demo","native_id":"a3bebfa3-2e2e-4205-bc54-d1e67e810d49","fork":true,"anchor":"37836df8-f632-44e1-9c07-fff9b946f7fc"}', '{"index":4,"type":"turn_end","time":"2026-12-31T16:23:54.169411Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":26}');
INSERT INTO entries VALUES (11, 'ee576d0167f1', 5, 7, 1798734234875293, 'system', '', 85, 0, '', NULL, '{"index":5,"type":"system","time":"2026-12-31T16:23:54.875293Z","code":"task_done","content":"Task t1 is done: the check passed, and the work is committed on task/t1-add-a-basket."}');
INSERT INTO entries VALUES (12, 'a32bfec8841f', 5, 6, 1798734235075461, 'system', '', 155, 0, '', NULL, '{"index":5,"type":"system","time":"2026-12-31T16:23:55.075461Z","code":"task_failed","content":"Task t2 failed: the check command failed with exit status 1:\nlooking\nbroken\nSend its session a message to go on, or `agentd task retry t2` starts it again."}');
INSERT INTO entries VALUES (13, 'ee576d0167f1', 6, 9, 1798734235242845, 'system', '', 76, 0, '', NULL, '{"index":6,"type":"system","time":"2026-12-31T16:23:55.242845Z","code":"merged","content":"Merged task/t1-add-a-basket into main (merge), which is now at aa3b8c72cb4e."}');
INSERT INTO entries VALUES (14, '83b9874c3af5', 0, 4, 1798734236015629, 'user', '', 440, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T16:23:56.015629Z","id":"task-t3-1798734235679110-0","content":"You are given task t3 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch cart. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a cart\n\n@write cart.txt full @then @hold never","images":[]}');
INSERT INTO entries VALUES (15, '83b9874c3af5', 1, 6, 1798734236032579, 'tool_use', 'Write', 111, 0, 'tool_use:toolu_4e8da7e6-74ee-4070-b7a1-1f3326a02e4b', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T16:23:56.032579Z","tool_use_id":"toolu_4e8da7e6-74ee-4070-b7a1-1f3326a02e4b","tool":"Write","input":{"content":"full","file_path":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart/cart.txt"},"action":"edit","summary":"cart.txt","changes":[{"path":"cart.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+full\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (16, '83b9874c3af5', 2, 7, 1798734236033169, 'tool_result', 'Write', 16, 0, 'tool_result:toolu_4e8da7e6-74ee-4070-b7a1-1f3326a02e4b', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T16:23:56.033169Z","tool_use_id":"toolu_4e8da7e6-74ee-4070-b7a1-1f3326a02e4b","tool":"Write","output":"Created cart.txt","is_error":false}');
INSERT INTO entries VALUES (17, '83b9874c3af5', 3, 7, 1798734236033219, 'assistant', '', 0, 1, 'assistant-0', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T16:23:56.033219Z"}');
DELETE FROM entry_parts;
DELETE FROM chunks;
INSERT INTO chunks VALUES ('83b9874c3af5', 3, 0, 1, '"before"');
DELETE FROM runs;
INSERT INTO runs VALUES ('83b9874c3af5', 'bd5e761e-c009-4a48-b287-0cfb58b45c86', 1712, 918, '{"version":1,"agent":"demo","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart","settings":{"mode":"full","trusted":true},"started_at":"2026-12-31T16:23:56.015593Z","native_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86","custody":{"native_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86","grip":2},"ready":true,"machine":{"run_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86","dir":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart","settings":{"mode":"full","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"bd5e761e-c009-4a48-b287-0cfb58b45c86","model":"scripted-demo","requests":2,"fixed_hooks":true,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"replied":true,"growing":[{"index":0,"type":"assistant"}]},"anchor":"ec7da352-5ea7-4ea8-9f1a-924bbb89e2c8","context":100,"tools":{}}}', NULL);
DELETE FROM messages;
INSERT INTO messages VALUES (1, 'a32bfec8841f', 'task-t2-1798734233646961-0', 'delivered', '{"id":"task-t2-1798734233646961-0","state":"delivered","content":"You are given task t2 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t2-add-the-tax. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add the tax\n\n@write tax.txt broken","index":0,"created_at":"2026-12-31T16:23:53.907707Z","attempt":"c45ffcb8-107d-4a9b-afb0-249255256113","attempts":1}');
INSERT INTO messages VALUES (2, 'ee576d0167f1', 'task-t1-1798734233645989-0', 'delivered', '{"id":"task-t1-1798734233645989-0","state":"delivered","content":"You are given task t1 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t1-add-a-basket. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a basket\n\n@write basket.txt empty","index":0,"created_at":"2026-12-31T16:23:53.914246Z","attempt":"bc8161d4-63b2-43b5-ada8-853ee21b491b","attempts":1}');
INSERT INTO messages VALUES (3, '83b9874c3af5', 'task-t3-1798734235679110-0', 'delivered', '{"id":"task-t3-1798734235679110-0","state":"delivered","content":"You are given task t3 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch cart. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a cart\n\n@write cart.txt full @then @hold never","index":0,"created_at":"2026-12-31T16:23:55.857812Z","attempt":"eb3a4684-3760-4856-b30c-3beccaf4fcfa","attempts":1}');
DELETE FROM message_images;
DELETE FROM spend;
INSERT INTO spend VALUES (1, 'a32bfec8841f', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1798734234162494, 'scripted-demo', 100, 20, 0, 0, 0.002, NULL, 4, 0, 0);
INSERT INTO spend VALUES (2, 'ee576d0167f1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1798734234169406, 'scripted-demo', 100, 20, 0, 0, 0.002, NULL, 4, 0, 0);
DELETE FROM events;
DELETE FROM event_cursors;
INSERT INTO event_cursors VALUES ('board', 6);
INSERT INTO event_cursors VALUES ('budgets', 6);
INSERT INTO event_cursors VALUES ('forge', 6);
INSERT INTO event_cursors VALUES ('queue', 6);
INSERT INTO event_cursors VALUES ('review', 6);
INSERT INTO event_cursors VALUES ('terminals', 6);
DELETE FROM projects;
INSERT INTO projects VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'shop', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', 1, 1, '3b9eec6e9a07d8d3cd9f4ac4b2d263eafa587266eeeff1c1ce32188cf71a6e44', 0, 0, 1798734233486654);
DELETE FROM worktrees;
INSERT INTO worktrees VALUES ('0ef577ad9548', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t2-add-the-tax-a24780', '/SCRATCH_____________________________/shop/.git/worktrees/task-t2-add-the-tax-a24780', 'main', 21850, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('e49306b50254', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t1-add-a-basket-505bca', '/SCRATCH_____________________________/shop/.git/worktrees/task-t1-add-a-basket-505bca', 'main', 23750, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('8187c04f26a8', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '/SCRATCH_____________________________/home/worktrees/shop-ebbabb/.landing-sandbox', '/SCRATCH_____________________________/shop/.git/worktrees/-landing-sandbox', '', 24940, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('eb8a0247014f', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', '', NULL, 'done', 'host');
INSERT INTO worktrees VALUES ('9c4bb2387f66', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '/SCRATCH_____________________________/home/worktrees/shop-ebbabb/cart', '/SCRATCH_____________________________/shop/.git/worktrees/cart', 'main', 27660, 'done', 'sandbox');
DELETE FROM branch_bases;
INSERT INTO branch_bases VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'cart', 'main', 'aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0');
INSERT INTO branch_bases VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t1-add-a-basket', 'main', '94704ddcb75921c2d9222d1ea1ca63712935b226');
INSERT INTO branch_bases VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t2-add-the-tax', 'main', '94704ddcb75921c2d9222d1ea1ca63712935b226');
DELETE FROM tokens;
DELETE FROM turn_checkpoints;
INSERT INTO turn_checkpoints VALUES (1, 'a32bfec8841f', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task-t2-1798734233646961-0', 0, 4, '{"index":0,"end_index":4,"message_id":"task-t2-1798734233646961-0","before":{"commit":"4b5325f489e9b61a202b784a5d8cffeef723ae6c","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","head":"94704ddcb75921c2d9222d1ea1ca63712935b226"},"after":{"commit":"ea891c21d852cc070a6815256ccb30a35716051f","tree":"c44f7dab3020b5d59f6523b5bd91cd7355e4e361","head":"94704ddcb75921c2d9222d1ea1ca63712935b226"},"files_changed":1,"created_at":"2026-12-31T16:23:54.095085525Z","ended_at":"2026-12-31T16:23:54.294505396Z"}');
INSERT INTO turn_checkpoints VALUES (2, 'ee576d0167f1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task-t1-1798734233645989-0', 0, 4, '{"index":0,"end_index":4,"message_id":"task-t1-1798734233645989-0","before":{"commit":"4b5325f489e9b61a202b784a5d8cffeef723ae6c","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","head":"94704ddcb75921c2d9222d1ea1ca63712935b226"},"after":{"commit":"ae398bbc81dabb9ac6b54509d6fa2216762cfaa2","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","head":"94704ddcb75921c2d9222d1ea1ca63712935b226"},"files_changed":1,"created_at":"2026-12-31T16:23:54.123123205Z","ended_at":"2026-12-31T16:23:54.297597334Z"}');
INSERT INTO turn_checkpoints VALUES (3, '83b9874c3af5', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task-t3-1798734235679110-0', -1, -1, '{"index":-1,"end_index":-1,"message_id":"task-t3-1798734235679110-0","before":{"commit":"f60ddb121b1b6731235c68818410b301d5cfadb5","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","head":"aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T16:23:55.997137028Z"}');
DELETE FROM rewinds;
DELETE FROM radar;
INSERT INTO radar VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', '{"items":[],"overlaps":[]}');
DELETE FROM conversations;
INSERT INTO conversations VALUES ('10c83c4e-86ca-43cb-8df7-fe684846d2b3', 'a32bfec8841f', '{}');
INSERT INTO conversations VALUES ('a3bebfa3-2e2e-4205-bc54-d1e67e810d49', 'ee576d0167f1', '{}');
INSERT INTO conversations VALUES ('bd5e761e-c009-4a48-b287-0cfb58b45c86', '83b9874c3af5', '{}');
DELETE FROM custody;
INSERT INTO custody VALUES (1, '10c83c4e-86ca-43cb-8df7-fe684846d2b3', 'a32bfec8841f', 0, 2);
INSERT INTO custody VALUES (2, '10c83c4e-86ca-43cb-8df7-fe684846d2b3', 'a32bfec8841f', 1798734234162579, 1);
INSERT INTO custody VALUES (3, 'a3bebfa3-2e2e-4205-bc54-d1e67e810d49', 'ee576d0167f1', 0, 2);
INSERT INTO custody VALUES (4, 'a3bebfa3-2e2e-4205-bc54-d1e67e810d49', 'ee576d0167f1', 1798734234169457, 1);
INSERT INTO custody VALUES (5, 'a3bebfa3-2e2e-4205-bc54-d1e67e810d49', 'ee576d0167f1', 1798734234900639, 0);
INSERT INTO custody VALUES (6, '10c83c4e-86ca-43cb-8df7-fe684846d2b3', 'a32bfec8841f', 1798734235086639, 0);
INSERT INTO custody VALUES (7, 'bd5e761e-c009-4a48-b287-0cfb58b45c86', '83b9874c3af5', 0, 2);
DELETE FROM transcripts;
DELETE FROM transcript_blocks;
DELETE FROM own_responses;
DELETE FROM search_data;
INSERT INTO search_data VALUES (1, X'0B82152C');
INSERT INTO search_data VALUES (10, X'00000003FF00000102010000000001050101010400000B');
INSERT INTO search_data VALUES (687194767361, X'00000A570230318DB3B486B68080800C020C010A333134353030333330378DB3B486B480808003020604020602093735373836343232388DB3B486B480808003020704020701063530356263618DB3B486B48080800702110101618DB3B486B48080800204302405020F04021284808080010212010206020532343738308DB3B486B4808080030211020B61336238633732636234658DB3B486B68080800D020F020264648DB3B486B48080800106240D240106240D2401020E04020E0402118480808002020502046761696E8DB3B486B68080800C021E0304656E74648DB3B486B48080800102360102360102040402048480808005021802026E648DB3B486B480808001061B071E01061B071E0902090304737765728DB3B486B48080800102100102100301798DB3B486B4808080010247010247020272658DB3B486B48080800102030102030201738DB3B486B480808001022601022603016B8DB3B486B48080800102140102140201748DB3B486B68080800D020E01066261736B65748DB3B486B48080800206312404050410040102030302138480808002020702036573748DB3B486B4808080010217010217020572616E63688DB3B486B480808001022C01022C03046F6B656E8DB3B486B48080800102570202028480808009020E01066368616E67658DB3B486B4808080010245010245030365636B8DB3B486B480808001023B01023B0902078480808001020603046F6963658DB3B486B480808001021F01021F04036F73658DB3B486B480808001021501021502066F6D6D616E648DB3B486B68080800C020705036974738DB3B486B480808001023D01023D07037465648DB3B486B48080800B020D02067265617465648DB3B486B480808004020204020201086465636973696F6E8DB3B486B480808001022801022802036F6E658DB3B486B480808001024D01024D03020204020202020501036532658DB3B486B480808003020504020502036163688DB3B486B480808001021D01021D020562626162628DB3B486B480808003020B04020B02046D7074798DB3B486B480808002025705020202036E64738DB3B486B480808001023501023502037869748DB3B486B68080800C020A01066661696C65648DB3B486B68080800C0404060203696C658DB3B486B4808080010248010248030274738DB3B486B48080800102180102180203726F6D8DB3B486B48080800102070102070105676976656E8DB3B486B480808001020401020402016F8DB3B486B68080800C02150104686F6D658DB3B486B4808080030208040208010269668DB3B486B480808001024001024002036E746F8DB3B486B68080800D02080201738DB3B486B480808001020D01020D0904040A8480808002020C0201748DB3B486B68080800C021D0301738DB3B486B48080800104212B0104212B848080800A021001046B696E648DB3B486B480808001022701022701076C6F6F6B696E678DB3B486B68080800C020D01046D61696E8DB3B486B68080800D02090204657267658DB3B486B68080800D020A0601648DB3B486B68080800D0202030573736167658DB3B486B68080800C021301056E656564738DB3B486B480808001024301024302016F8DB3B486B48080800102440102440304626F64798DB3B486B480808001020C01020C030274658DB3B486B48080800102250102250301778DB3B486B68080800D020D01026F6E8DB3B486B480808001022A01022A09020E848080800102160201728DB3B486B68080800C021701067061737365648DB3B486B48080800B02080206726F6A6563748DB3B486B48080800104093201040932010571756575658DB3B486B480808001020B01020B0106726561736F6E8DB3B486B48080800102220102220304636F72648DB3B486B480808001021C01021C03037472798DB3B486B68080800C021A0203756E738DB3B486B48080800102370102370101738DB3B486B480808001040A3201040A320203656E648DB3B486B68080800C020F03057373696F6E8DB3B486B68080800C02110301748DB3B486B48080800102490102490203686F708DB3B486B480808003020A04020A020574617274738DB3B486B68080800C021C04037475738DB3B486B480808001024B01024B848080800A020B0401798DB3B486B480808001022901022902037563688DB3B486B480808001021E01021E010274318DB3B486B48080800204062A05020D0404030F848080800202040201328DB3B486B48080800104062A02020D848080800904031A020361736B8DB3B486B4808080010A0517151710010A051715171001020C04020C0404020F84808080010402190102030301788DB3B486B4808080010631240402041004010203020268658DB3B486B4808080010E081314070A0B13010A0813140F0B01020F0804060684808080010205040272658DB3B486B480808001020E01020E02026D708DB3B486B480808003020304020302016F8DB3B486B480808001060F390801060F3908848080800A0214020375726E8DB3B486B4808080010234010234020278748DB3B486B480808001025601025601021301020403021301020401067570646174658DB3B486B480808001024F01024F0104776861748DB3B486B48080800102160102160302656E8DB3B486B4808080010232010232040272658DB3B486B480808001021101021103036963688DB3B486B68080800D020B02036974688DB3B486B48080800104232D0104232D848080800A020902036F726B8DB3B486B480808001023F01023F09020B050574726565738DB3B486B48080800302090402090303756C648DB3B486B48080800102130102130204726974658DB3B486B48080800102540102540103796F758DB3B486B480808001040212010402120401728DB3B486B48080800104330D0104330D010B7A7A6136343635366436668DB3B486B480808001060101040106010104010601010401060101040106010104020601010401060101040106010104020601010484808080010601010401060101040349703635363236323631363236323632363132643336333336313332326433343339333436353264363136363330363232643634333433393634333233363635333333393635333433378DB3B486B480808001060101020106010102010601010201060101020106010102020601010201060101020106010102020601010284808080010601010201060101020319733631333333323632363636353633333833383334333136368DB3B486B48080800106010103020601010301060101030106010103848080800706010103051735363533353337333636343330333133363337363633318DB3B486B4808080020601010305060101030106010103010601010302060101038480808002060101030313743631373337333639373337343631366537348DB3B486B480808005060101050406010105040C3733373937333734363536648DB3B486B48080800B06010105848080800106010105010601010505153436663666366335663732363537333735366337348DB3B486B4808080040601010504060101050F0535373336358DB3B486B4808080030601010504060101050507353733363537328DB3B486B480808001060101050106010105040E1A19131F12182611211914111211110E2613151B161D141313131016181C13131514131014131213150E1412101C0E1A141411110E12151114120E1C0E131815161410131310121113121A11131E1A30172A12121C131E16141212101C16151314151350810E404327292919');
DELETE FROM search_idx;
INSERT INTO search_idx VALUES (5, X'', 2);
DELETE FROM search_docsize;
INSERT INTO search_docsize VALUES (1931376177306402817, X'5604', 1);
INSERT INTO search_docsize VALUES (1931376177306402818, X'5604', 1);
INSERT INTO search_docsize VALUES (1931376177306402819, X'1204', 1);
INSERT INTO search_docsize VALUES (1931376177306402820, X'0304', 1);
INSERT INTO search_docsize VALUES (1931376177306402821, X'0104', 1);
INSERT INTO search_docsize VALUES (1931376177306402823, X'1204', 1);
INSERT INTO search_docsize VALUES (1931376177306402824, X'0304', 1);
INSERT INTO search_docsize VALUES (1931376177306402825, X'0104', 1);
INSERT INTO search_docsize VALUES (1931376177306402827, X'1204', 2);
INSERT INTO search_docsize VALUES (1931376178380144652, X'1D04', 3);
INSERT INTO search_docsize VALUES (1931376178380144653, X'0E04', 4);
DELETE FROM search_config;
INSERT INTO search_config VALUES ('automerge', 0);
INSERT INTO search_config VALUES ('crisismerge', 1500);
INSERT INTO search_config VALUES ('hashsize', 16777216);
INSERT INTO search_config VALUES ('version', 4);
DELETE FROM search_cursors;
INSERT INTO search_cursors VALUES ('a32bfec8841f', 6, 5);
INSERT INTO search_cursors VALUES ('ee576d0167f1', 9, 6);
DELETE FROM settings;
DELETE FROM budget_notices;
DELETE FROM board_items;
INSERT INTO board_items VALUES (1, 'task', 't1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, 1798734235241765, '{"id":"t1","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","title":"Add a basket","description":"@write basket.txt empty","status":"done","reason":"the check passed, and the work is committed on task/t1-add-a-basket","priority":3,"depends_on":[],"blocked_by":[],"branch":"task/t1-add-a-basket","agent":"","session_id":"ee576d0167f1","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T16:23:53.536129Z","updated_at":"2026-12-31T16:23:55.241745Z","started_at":"2026-12-31T16:23:53.645989Z","finished_at":"2026-12-31T16:23:54.871791Z","landed":{"into":"main","commit":"aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0","at":"2026-12-31T16:23:55.139838Z"},"version":7}');
INSERT INTO board_items VALUES (2, 'task', 't2', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1, 1798734235068368, '{"id":"t2","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","title":"Add the tax","description":"@write tax.txt broken","status":"failed","reason":"the check command failed with exit status 1:\nlooking\nbroken\nSend its session a message to go on, or `agentd task retry t2` starts it again.","priority":3,"depends_on":[],"blocked_by":[],"branch":"task/t2-add-the-tax","agent":"","session_id":"a32bfec8841f","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T16:23:53.552948Z","updated_at":"2026-12-31T16:23:55.068335Z","started_at":"2026-12-31T16:23:53.646961Z","finished_at":"2026-12-31T16:23:55.067438Z","version":6}');
INSERT INTO board_items VALUES (3, 'worker', 'a32bfec8841f', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, 1798734235323356, '{"id":"a32bfec8841f","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","persona":"Linden","session_id":"a32bfec8841f","agent":"demo","branch":"task/t2-add-the-tax","started_at":"2026-12-31T16:23:54.13051Z","seen_at":"2026-12-31T16:23:54.13051Z","present":false,"key_hash":"2ebe82242a8c1247315433782c47e7219ae8df2d9fcf37f310f52b39bc905f42"}');
INSERT INTO board_items VALUES (4, 'worker', 'ee576d0167f1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, 1798734235112388, '{"id":"ee576d0167f1","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","persona":"Olive","session_id":"ee576d0167f1","agent":"demo","branch":"task/t1-add-a-basket","started_at":"2026-12-31T16:23:54.141179Z","seen_at":"2026-12-31T16:23:54.141179Z","present":false,"key_hash":"cfe21c1ea977cffd6201133899e2f4e3a10bb84ebebac043021a58ad4bac3625"}');
INSERT INTO board_items VALUES (5, 'task', 't3', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1, 1798734236018775, '{"id":"t3","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","title":"Add a cart","description":"@write cart.txt full @then @hold never","status":"in_progress","priority":3,"depends_on":[],"blocked_by":[],"branch":"cart","agent":"","session_id":"83b9874c3af5","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T16:23:55.659574Z","updated_at":"2026-12-31T16:23:56.018754Z","started_at":"2026-12-31T16:23:55.67911Z","version":4}');
INSERT INTO board_items VALUES (6, 'task', 't4', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1, 1798734235678152, '{"id":"t4","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","title":"Add the total","description":"@bash cat basket.txt cart.txt >total.txt","status":"pending","priority":3,"depends_on":["t3"],"blocked_by":["t3"],"branch":"","agent":"","author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T16:23:55.677648Z","updated_at":"2026-12-31T16:23:55.677997Z","version":1}');
INSERT INTO board_items VALUES (7, 'worker', '83b9874c3af5', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1, 1798734236014004, '{"id":"83b9874c3af5","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","persona":"Spruce","session_id":"83b9874c3af5","agent":"demo","branch":"cart","started_at":"2026-12-31T16:23:56.013938Z","seen_at":"2026-12-31T16:23:56.013938Z","present":true,"key_hash":"be9a4f28a8bcd8902ec9d43251c07189cbc6965f41e329ce344af35117c2aa20"}');
DELETE FROM board_numbers;
INSERT INTO board_numbers VALUES ('t', 4);
DELETE FROM handoffs;
DELETE FROM records;
DELETE FROM queues;
INSERT INTO queues VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', '{"enabled":true,"max_parallel":2,"mode":"full","place":"sandbox","unattended":true,"agent":"","model":"","reviewer":"","land_into":"main","pull_requests":false,"follow":false,"stack":false,"land_since":"2026-12-31T16:23:53.603264Z","turn_retries":3,"check_retries":0,"check_timeout_minutes":60,"resume_after_limit":false,"fallback_agent":""}');
DELETE FROM attempts;
INSERT INTO attempts VALUES ('t1', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, '{"task_id":"t1","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","started_at":"2026-12-31T16:23:53.645989Z","queued":true,"session_id":"ee576d0167f1","state":"over","judged":"2026-12-31T16:23:54.169411Z","looked":5,"changed":true,"sequel":{"finished_at":"2026-12-31T16:23:54.871791Z","landing_asked":true}}');
INSERT INTO attempts VALUES ('t2', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, '{"task_id":"t2","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","started_at":"2026-12-31T16:23:53.646961Z","queued":true,"session_id":"a32bfec8841f","state":"over","judged":"2026-12-31T16:23:54.16251Z","looked":5,"changed":true,"failed_checks":1}');
INSERT INTO attempts VALUES ('t3', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 1, '{"task_id":"t3","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","started_at":"2026-12-31T16:23:55.67911Z","queued":true,"session_id":"83b9874c3af5","state":"working","judged":"2026-12-31T16:23:55.854483Z"}');
DELETE FROM limited_turns;
DELETE FROM grants;
INSERT INTO grants VALUES ('555265c90108', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '', 'Bash(git tag *)', 1798734233522049);
DELETE FROM erasures;
DELETE FROM intents;
INSERT INTO intents VALUES ('queue-work', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '{}');
DELETE FROM merges;
INSERT INTO merges VALUES (1, 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t1-add-a-basket', 'aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0', 'aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0');
DELETE FROM landings;
INSERT INTO landings VALUES (1, '4cc04db8828e', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 0, '{"id":"4cc04db8828e","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","session_id":"ee576d0167f1","task_id":"t1","branch":"task/t1-add-a-basket","into":"main","strategy":"merge","state":"landed","reason":"","commit":"aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0","onto":"94704ddcb75921c2d9222d1ea1ca63712935b226","check_id":"19d4cf645493","warnings":[],"created_at":"2026-12-31T16:23:54.934224Z","updated_at":"2026-12-31T16:23:55.243594Z","options":{"strategy":"merge"},"candidate":"aa3b8c72cb4e10ab10caf48c3f244ad5bd2a32b0","tidied":true}');
DELETE FROM checks;
INSERT INTO checks VALUES (1, '19d4cf645493', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '13d084e2853a76d94a98c5dd13734c53852deec1', 'echo looking; ! grep broken *.txt', '{"id":"19d4cf645493","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t1-add-a-basket-505bca","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":true,"log":"/SCRATCH_____________________________/home/checks/19d4cf645493.log","started_at":"2026-12-31T16:23:54.363521179Z","ended_at":"2026-12-31T16:23:54.656727538Z"}');
INSERT INTO checks VALUES (2, '072cae71b8df', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', 'c44f7dab3020b5d59f6523b5bd91cd7355e4e361', 'echo looking; ! grep broken *.txt', '{"id":"072cae71b8df","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/task-t2-add-the-tax-a24780","tree":"c44f7dab3020b5d59f6523b5bd91cd7355e4e361","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":false,"log":"/SCRATCH_____________________________/home/checks/072cae71b8df.log","started_at":"2026-12-31T16:23:54.374731161Z","ended_at":"2026-12-31T16:23:54.671633649Z"}');
INSERT INTO checks VALUES (3, 'c154a9e927db', 'ebbabbba-63a2-494e-af0b-d49d26e39e47', '36384bb8fd7ec486736956aa76ca27b546b0addd', 'echo looking; ! grep broken *.txt', '{"id":"c154a9e927db","project_id":"ebbabbba-63a2-494e-af0b-d49d26e39e47","worktree":"/SCRATCH_____________________________/home/worktrees/shop-ebbabb/.landing-sandbox","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":true,"log":"/SCRATCH_____________________________/home/checks/c154a9e927db.log","started_at":"2026-12-31T16:23:54.835758827Z","ended_at":"2026-12-31T16:23:55.045030148Z"}');
DELETE FROM branch_places;
INSERT INTO branch_places VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'cart', 'sandbox');
INSERT INTO branch_places VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t1-add-a-basket', 'sandbox');
INSERT INTO branch_places VALUES ('ebbabbba-63a2-494e-af0b-d49d26e39e47', 'task/t2-add-the-tax', 'sandbox');
DELETE FROM pull_requests;
DELETE FROM responses;
DELETE FROM responses_filed;
INSERT INTO responses_filed VALUES (0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('goose_db_version', 19);
INSERT INTO sqlite_sequence VALUES ('erasures', 0);
INSERT INTO sqlite_sequence VALUES ('turn_checkpoints', 3);
INSERT INTO sqlite_sequence VALUES ('events', 6);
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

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
INSERT INTO goose_db_version VALUES (1, 0, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (2, 1, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (3, 2, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (4, 3, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (5, 4, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (6, 5, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (7, 6, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (8, 7, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (9, 8, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (10, 9, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (11, 10, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (12, 11, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (13, 12, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (14, 13, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (15, 14, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (16, 15, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (17, 16, 1, '2026-12-31 13:11:25');
INSERT INTO goose_db_version VALUES (18, 17, 1, '2026-12-31 13:11:25');
DELETE FROM sessions;
INSERT INTO sessions VALUES ('4f592caa2e79', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t2-add-the-tax', 'demo', 'dormant', 'agentd', '3bff800b-25d1-4307-9eea-9df3b908bd9e', 0, 0, 0, 1798722687434831, 1798722692559995, 6, 7, 'done', '{"id":"4f592caa2e79","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","branch":"task/t2-add-the-tax","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t2-add-the-tax-a24780","cwd":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t2-add-the-tax-a24780","place":"sandbox","title":"Add the tax","agent":"demo","model":"","effort":"","mode":"full","status":"dormant","source":"agentd","native_id":"3bff800b-25d1-4307-9eea-9df3b908bd9e","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:27.434831Z","updated_at":"0001-01-01T00:00:00Z","activity":"","last_outcome":"success","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":200000}}', '{"lineage":{"epoch":"c0de5f4f59"},"memory":{"agent":"demo","native_id":"3bff800b-25d1-4307-9eea-9df3b908bd9e"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('224cd267c802', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t1-add-a-basket', 'demo', 'dormant', 'agentd', '9f0a61ac-e296-4883-b88f-e743d51a0b48', 0, 0, 0, 1798722687482190, 1798722693415031, 7, 8, 'done', '{"id":"224cd267c802","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","branch":"task/t1-add-a-basket","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t1-add-a-basket-505bca","cwd":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t1-add-a-basket-505bca","place":"sandbox","title":"Add a basket","agent":"demo","model":"","effort":"","mode":"full","status":"dormant","source":"agentd","native_id":"9f0a61ac-e296-4883-b88f-e743d51a0b48","entry_count":0,"usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:27.48219Z","updated_at":"0001-01-01T00:00:00Z","activity":"","last_outcome":"success","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":200000}}', '{"lineage":{"epoch":"c0de5f224c"},"memory":{"agent":"demo","native_id":"9f0a61ac-e296-4883-b88f-e743d51a0b48"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
INSERT INTO sessions VALUES ('1d3527f079b0', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'cart', 'demo', 'running', 'agentd', '12ee3063-712a-43e7-b936-ade5395b6c4d', 0, 0, 0, 1798722695339569, 1798722696165872, 4, 5, 'Writing', '{"id":"1d3527f079b0","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","branch":"cart","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart","cwd":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart","place":"sandbox","title":"Add a cart","agent":"demo","model":"","effort":"","mode":"full","status":"running","source":"agentd","native_id":"12ee3063-712a-43e7-b936-ade5395b6c4d","entry_count":0,"usage":{"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0},"budget_usd":null,"archived":false,"pinned":false,"ephemeral":false,"created_at":"2026-12-31T13:11:35.339569Z","updated_at":"0001-01-01T00:00:00Z","activity":"","turn_started_at":"2026-12-31T13:11:36.11789Z","active_model":"scripted-demo","context":{"used_tokens":100,"window_tokens":0}}', '{"lineage":{"epoch":"c0de5f1d35"},"memory":{"agent":"demo","native_id":"12ee3063-712a-43e7-b936-ade5395b6c4d"},"turn":{"message_id":"task-t3-1798722694734870-0","start":0,"started_at":"2026-12-31T13:11:36.11789Z"},"told":{"agent":"demo","agent_version":"1.0.0","daemon_version":"test"}}');
DELETE FROM entries;
INSERT INTO entries VALUES (1, '4f592caa2e79', 0, 4, 1798722688416354, 'user', '', 439, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:28.416354Z","id":"task-t2-1798722686732470-0","content":"You are given task t2 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t2-add-the-tax. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add the tax\n\n@write tax.txt broken","images":[]}');
INSERT INTO entries VALUES (2, '4f592caa2e79', 1, 5, 1798722688564977, 'tool_use', 'Write', 134, 0, 'tool_use:toolu_7f4a6419-6817-455b-baf4-82a519d151d3', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T13:11:28.564977Z","tool_use_id":"toolu_7f4a6419-6817-455b-baf4-82a519d151d3","tool":"Write","input":{"content":"broken","file_path":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t2-add-the-tax-a24780/tax.txt"},"action":"edit","summary":"tax.txt","changes":[{"path":"tax.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+broken\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (3, '4f592caa2e79', 2, 5, 1798722688565036, 'tool_result', 'Write', 15, 0, 'tool_result:toolu_7f4a6419-6817-455b-baf4-82a519d151d3', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T13:11:28.565036Z","tool_use_id":"toolu_7f4a6419-6817-455b-baf4-82a519d151d3","tool":"Write","output":"Created tax.txt","is_error":false}');
INSERT INTO entries VALUES (4, '4f592caa2e79', 3, 5, 1798722688565052, 'assistant', '', 4, 0, '', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T13:11:28.565052Z","content":"done"}');
INSERT INTO entries VALUES (5, '4f592caa2e79', 4, 5, 1798722688565127, 'turn_end', '', 0, 0, '', '{"agent":"demo","native_id":"3bff800b-25d1-4307-9eea-9df3b908bd9e","fork":true,"anchor":"ea3870b8-96f3-4496-81e4-4ab240eec7aa"}', '{"index":4,"type":"turn_end","time":"2026-12-31T13:11:28.565127Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":148}');
INSERT INTO entries VALUES (6, '224cd267c802', 0, 4, 1798722688622435, 'user', '', 443, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:28.622435Z","id":"task-t1-1798722686697248-0","content":"You are given task t1 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t1-add-a-basket. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a basket\n\n@write basket.txt empty","images":[]}');
INSERT INTO entries VALUES (7, '224cd267c802', 1, 5, 1798722688652512, 'tool_use', 'Write', 137, 0, 'tool_use:toolu_eec4e9ed-71bf-44d4-b0b5-be9756b46deb', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T13:11:28.652512Z","tool_use_id":"toolu_eec4e9ed-71bf-44d4-b0b5-be9756b46deb","tool":"Write","input":{"content":"empty","file_path":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t1-add-a-basket-505bca/basket.txt"},"action":"edit","summary":"basket.txt","changes":[{"path":"basket.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+empty\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (8, '224cd267c802', 2, 5, 1798722688652549, 'tool_result', 'Write', 18, 0, 'tool_result:toolu_eec4e9ed-71bf-44d4-b0b5-be9756b46deb', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T13:11:28.652549Z","tool_use_id":"toolu_eec4e9ed-71bf-44d4-b0b5-be9756b46deb","tool":"Write","output":"Created basket.txt","is_error":false}');
INSERT INTO entries VALUES (9, '224cd267c802', 3, 5, 1798722688652559, 'assistant', '', 4, 0, '', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T13:11:28.652559Z","content":"done"}');
INSERT INTO entries VALUES (10, '224cd267c802', 4, 5, 1798722688652586, 'turn_end', '', 0, 0, '', '{"agent":"demo","native_id":"9f0a61ac-e296-4883-b88f-e743d51a0b48","fork":true,"anchor":"2472bbc4-cf93-4eaf-ac6b-231afd679dd2"}', '{"index":4,"type":"turn_end","time":"2026-12-31T13:11:28.652586Z","outcome":"success","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.002},"duration_ms":30}');
INSERT INTO entries VALUES (11, '224cd267c802', 5, 6, 1798722692125526, 'system', '', 85, 0, '', NULL, '{"index":5,"type":"system","time":"2026-12-31T13:11:32.125526Z","code":"task_done","content":"Task t1 is done: the check passed, and the work is committed on task/t1-add-a-basket."}');
INSERT INTO entries VALUES (12, '4f592caa2e79', 5, 6, 1798722692559995, 'system', '', 155, 0, '', NULL, '{"index":5,"type":"system","time":"2026-12-31T13:11:32.559995Z","code":"task_failed","content":"Task t2 failed: the check command failed with exit status 1:\nlooking\nbroken\nSend its session a message to go on, or `agentd task retry t2` starts it again."}');
INSERT INTO entries VALUES (13, '224cd267c802', 6, 8, 1798722693415031, 'system', '', 76, 0, '', NULL, '{"index":6,"type":"system","time":"2026-12-31T13:11:33.415031Z","code":"merged","content":"Merged task/t1-add-a-basket into main (merge), which is now at c47fafef8f02."}');
INSERT INTO entries VALUES (14, '1d3527f079b0', 0, 4, 1798722696117826, 'user', '', 440, 0, '', NULL, '{"index":0,"type":"user","time":"2026-12-31T13:11:36.117826Z","id":"task-t3-1798722694734870-0","content":"You are given task t3 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch cart. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a cart\n\n@write cart.txt full @then @hold never","images":[]}');
INSERT INTO entries VALUES (15, '1d3527f079b0', 1, 5, 1798722696165787, 'tool_use', 'Write', 111, 0, 'tool_use:toolu_41d9906e-eb03-4f36-bbdb-de0583173ab1', NULL, '{"index":1,"type":"tool_use","time":"2026-12-31T13:11:36.165787Z","tool_use_id":"toolu_41d9906e-eb03-4f36-bbdb-de0583173ab1","tool":"Write","input":{"content":"full","file_path":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart/cart.txt"},"action":"edit","summary":"cart.txt","changes":[{"path":"cart.txt","kind":"add","diff":"@@ -0,0 +1 @@\n+full\n\\ No newline at end of file\n"}]}');
INSERT INTO entries VALUES (16, '1d3527f079b0', 2, 5, 1798722696165816, 'tool_result', 'Write', 16, 0, 'tool_result:toolu_41d9906e-eb03-4f36-bbdb-de0583173ab1', NULL, '{"index":2,"type":"tool_result","time":"2026-12-31T13:11:36.165816Z","tool_use_id":"toolu_41d9906e-eb03-4f36-bbdb-de0583173ab1","tool":"Write","output":"Created cart.txt","is_error":false}');
INSERT INTO entries VALUES (17, '1d3527f079b0', 3, 5, 1798722696165872, 'assistant', '', 0, 1, 'assistant-0', NULL, '{"index":3,"type":"assistant","time":"2026-12-31T13:11:36.165872Z"}');
DELETE FROM entry_parts;
DELETE FROM chunks;
INSERT INTO chunks VALUES ('1d3527f079b0', 3, 0, 1, '"before"');
DELETE FROM runs;
INSERT INTO runs VALUES ('1d3527f079b0', '12ee3063-712a-43e7-b936-ade5395b6c4d', 1712, 918, '{"version":1,"agent":"demo","protocol":"claude","cwd":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart","settings":{"mode":"full","trusted":true},"started_at":"2026-12-31T13:11:36.117791Z","native_id":"12ee3063-712a-43e7-b936-ade5395b6c4d","custody":{"native_id":"12ee3063-712a-43e7-b936-ade5395b6c4d","grip":2},"ready":true,"machine":{"run_id":"12ee3063-712a-43e7-b936-ade5395b6c4d","dir":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart","settings":{"mode":"full","trusted":true},"servers":["agentd"],"ready":true,"opened":true,"native_id":"12ee3063-712a-43e7-b936-ade5395b6c4d","model":"scripted-demo","requests":2,"fixed_hooks":true,"config_dir":"/SCRATCH_____________________________/user/.claude","receipts":true,"turn":{"running":true,"prompted":true,"replied":true,"growing":[{"index":0,"type":"assistant"}]},"anchor":"1be9c2c4-b144-41d8-bbdb-291f4310824c","context":100,"tools":{}}}', NULL);
DELETE FROM messages;
INSERT INTO messages VALUES (1, '4f592caa2e79', 'task-t2-1798722686732470-0', 'delivered', '{"id":"task-t2-1798722686732470-0","state":"delivered","content":"You are given task t2 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t2-add-the-tax. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add the tax\n\n@write tax.txt broken","index":0,"created_at":"2026-12-31T13:11:27.539551Z","attempt":"ee99b82f-055b-4860-965b-eed8c9bdc2c5","attempts":1}');
INSERT INTO messages VALUES (2, '224cd267c802', 'task-t1-1798722686697248-0', 'delivered', '{"id":"task-t1-1798722686697248-0","state":"delivered","content":"You are given task t1 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch task/t1-add-a-basket. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a basket\n\n@write basket.txt empty","index":0,"created_at":"2026-12-31T13:11:27.68406Z","attempt":"8334fdf4-f1e2-43a1-a48d-8c7ef5dd09b1","attempts":1}');
INSERT INTO messages VALUES (3, '1d3527f079b0', 'task-t3-1798722694734870-0', 'delivered', '{"id":"task-t3-1798722694734870-0","state":"delivered","content":"You are given task t3 from the project''s queue. Nobody is there to answer. Where you would ask, choose what best fits the task, and record each such choice and its reason with add_note, as kind decision. Stay on the branch cart. When your turn ends, agentd runs the project''s check and commits your work. If the task needs no change to any file, set its status to done with update_task.\n\n# Add a cart\n\n@write cart.txt full @then @hold never","index":0,"created_at":"2026-12-31T13:11:35.490722Z","attempt":"a4de4085-cdaa-4c73-b211-f496f842d504","attempts":1}');
DELETE FROM message_images;
DELETE FROM spend;
INSERT INTO spend VALUES (1, '4f592caa2e79', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1798722688565106, 'scripted-demo', 100, 20, 0, 0, 0.002, NULL, 4, 0, 0);
INSERT INTO spend VALUES (2, '224cd267c802', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1798722688652580, 'scripted-demo', 100, 20, 0, 0, 0.002, NULL, 4, 0, 0);
DELETE FROM events;
DELETE FROM event_cursors;
INSERT INTO event_cursors VALUES ('board', 6);
INSERT INTO event_cursors VALUES ('budgets', 6);
INSERT INTO event_cursors VALUES ('forge', 6);
INSERT INTO event_cursors VALUES ('queue', 6);
INSERT INTO event_cursors VALUES ('review', 6);
INSERT INTO event_cursors VALUES ('terminals', 6);
DELETE FROM projects;
INSERT INTO projects VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'shop', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', 1, 1, '3b9eec6e9a07d8d3cd9f4ac4b2d263eafa587266eeeff1c1ce32188cf71a6e44', 0, 0, 1798722685574989);
DELETE FROM worktrees;
INSERT INTO worktrees VALUES ('4679f1e8b525', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t2-add-the-tax-a24780', '/SCRATCH_____________________________/shop/.git/worktrees/task-t2-add-the-tax-a24780', 'main', 27390, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('2b4e3bcc8fe3', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t1-add-a-basket-505bca', '/SCRATCH_____________________________/shop/.git/worktrees/task-t1-add-a-basket-505bca', 'main', 22080, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('1ae1d5d41973', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '/SCRATCH_____________________________/home/worktrees/shop-9767f6/.landing-sandbox', '/SCRATCH_____________________________/shop/.git/worktrees/-landing-sandbox', '', 28770, 'done', 'sandbox');
INSERT INTO worktrees VALUES ('cad37a107509', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '/SCRATCH_____________________________/shop', '/SCRATCH_____________________________/shop/.git', '', NULL, 'done', 'host');
INSERT INTO worktrees VALUES ('b1b86172f991', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '/SCRATCH_____________________________/home/worktrees/shop-9767f6/cart', '/SCRATCH_____________________________/shop/.git/worktrees/cart', 'main', 22430, 'done', 'sandbox');
DELETE FROM branch_bases;
INSERT INTO branch_bases VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'cart', 'main', 'c47fafef8f02061757a671138fab24e04ec5d7ca');
INSERT INTO branch_bases VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t1-add-a-basket', 'main', '801bc7496362fcc8a5d77ba66e3a91b975e73f20');
INSERT INTO branch_bases VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t2-add-the-tax', 'main', '801bc7496362fcc8a5d77ba66e3a91b975e73f20');
DELETE FROM tokens;
DELETE FROM turn_checkpoints;
INSERT INTO turn_checkpoints VALUES (1, '4f592caa2e79', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task-t2-1798722686732470-0', 0, 4, '{"index":0,"end_index":4,"message_id":"task-t2-1798722686732470-0","before":{"commit":"9a72472a932b329891f59faba40c94bf8c3279ea","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","head":"801bc7496362fcc8a5d77ba66e3a91b975e73f20"},"after":{"commit":"d9da49b1fca649daaa1fd31f1a8734a5ea2e227c","tree":"c44f7dab3020b5d59f6523b5bd91cd7355e4e361","head":"801bc7496362fcc8a5d77ba66e3a91b975e73f20"},"files_changed":1,"created_at":"2026-12-31T13:11:28.29322498Z","ended_at":"2026-12-31T13:11:28.723064968Z"}');
INSERT INTO turn_checkpoints VALUES (2, '224cd267c802', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task-t1-1798722686697248-0', 0, 4, '{"index":0,"end_index":4,"message_id":"task-t1-1798722686697248-0","before":{"commit":"9a72472a932b329891f59faba40c94bf8c3279ea","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","head":"801bc7496362fcc8a5d77ba66e3a91b975e73f20"},"after":{"commit":"2fc557b95f44bdd36a787567d789485883d1d07f","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","head":"801bc7496362fcc8a5d77ba66e3a91b975e73f20"},"files_changed":1,"created_at":"2026-12-31T13:11:28.559506021Z","ended_at":"2026-12-31T13:11:29.024643529Z"}');
INSERT INTO turn_checkpoints VALUES (3, '1d3527f079b0', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task-t3-1798722694734870-0', -1, -1, '{"index":-1,"end_index":-1,"message_id":"task-t3-1798722694734870-0","before":{"commit":"af9d33b4022c5c3e434aea2608ca8358119eb31b","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","head":"c47fafef8f02061757a671138fab24e04ec5d7ca"},"after":{"commit":"","tree":"","head":""},"files_changed":0,"created_at":"2026-12-31T13:11:36.036436666Z"}');
DELETE FROM rewinds;
DELETE FROM radar;
INSERT INTO radar VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', '{"items":[],"overlaps":[]}');
DELETE FROM conversations;
INSERT INTO conversations VALUES ('12ee3063-712a-43e7-b936-ade5395b6c4d', '1d3527f079b0', '{}');
INSERT INTO conversations VALUES ('3bff800b-25d1-4307-9eea-9df3b908bd9e', '4f592caa2e79', '{}');
INSERT INTO conversations VALUES ('9f0a61ac-e296-4883-b88f-e743d51a0b48', '224cd267c802', '{}');
DELETE FROM custody;
INSERT INTO custody VALUES (1, '3bff800b-25d1-4307-9eea-9df3b908bd9e', '4f592caa2e79', 0, 2);
INSERT INTO custody VALUES (2, '3bff800b-25d1-4307-9eea-9df3b908bd9e', '4f592caa2e79', 1798722688565227, 1);
INSERT INTO custody VALUES (3, '9f0a61ac-e296-4883-b88f-e743d51a0b48', '224cd267c802', 0, 2);
INSERT INTO custody VALUES (4, '9f0a61ac-e296-4883-b88f-e743d51a0b48', '224cd267c802', 1798722688652650, 1);
INSERT INTO custody VALUES (5, '9f0a61ac-e296-4883-b88f-e743d51a0b48', '224cd267c802', 1798722692521595, 0);
INSERT INTO custody VALUES (6, '3bff800b-25d1-4307-9eea-9df3b908bd9e', '4f592caa2e79', 1798722692611567, 0);
INSERT INTO custody VALUES (7, '12ee3063-712a-43e7-b936-ade5395b6c4d', '1d3527f079b0', 0, 2);
DELETE FROM transcripts;
DELETE FROM transcript_blocks;
DELETE FROM own_responses;
DELETE FROM search_data;
INSERT INTO search_data VALUES (1, X'0E827A38');
INSERT INTO search_data VALUES (10, X'00000003FF0000010202080002040101010700000C01010108080000020000');
INSERT INTO search_data VALUES (137438953473, X'000001DE0B30323731303232383432368DB3B2D2908080800F0207010A333738343538343839388DB3B2D2908080800F020601063937363766368DB3B2D2908080800F020B01066167656E74648DB3B2D2908080800F02040104636172748DB3B2D2908080800F040C0301020302067265617465648DB3B2D29080808010020201036532658DB3B2D2908080800F0205010466756C6C8DB3B2D2908080800F02020104686F6D658DB3B2D2908080800F0208010473686F708DB3B2D2908080800F020A0103746D708DB3B2D2908080800F0203020278748DB3B2D2908080800F020E0102040109776F726B74726565738DB3B2D2908080800F0209010B7A7A6136343635366436668DB3B2D2908080800F0601010401060101040349703339333733363337363633363635363532643332363233323335326433343336333633363264333836363636333432643336333936363331333933343334363633383335333236328DB3B2D2908080800F0601010201060101020319733331363433333335333233373636333033373339363233308DB3B2D2908080800F060101030106010103031774373436663666366335663732363537333735366337348DB3B2D29080808010060101050F0535373336358DB3B2D2908080800F0601010504171713131513101111111012161F5D2D26');
INSERT INTO search_data VALUES (549755813889, X'00000CD60230318DB3B2D2888080800C020C010A323731303232383432368DB3B2D280808080020207050207010A333738343538343839388DB3B2D28080808002020605020601063530356263618DB3B2D28080808007021101063937363766368DB3B2D28080808002020B05020B0101618DB3B2D2808080800604302401020F90808080040212010212848080800102068C80808001024E020532343738308DB3B2D280808080020211020264648DB3B2D2808080800106240D2401020E0406240D2401020E90808080040211848080800202058C8080800104242B02046761696E8DB3B2D2888080800C021E0304656E74648DB3B2D280808080010236010204040236010204908080800502189080808002023202026E648DB3B2D28080808001061B071E05061B071E908080800502099080808003061B071A0304737765728DB3B2D280808080010210050210A08080800802100301798DB3B2D280808080010247050247A0808080080243020272658DB3B2D280808080010203050203A08080800802030201738DB3B2D280808080010226050226A080808008022603016B8DB3B2D280808080010214050214A08080800802140201748DB3B2D28A8080800D020E01066261736B65748DB3B2D280808080060631240401041004010203908080800302138480808002020702036573748DB3B2D280808080010217050217A0808080080217020572616E63688DB3B2D28080808001022C05022CA080808008022C03046F6B656E8DB3B2D280808080010257010202908080800A020E010C6334376661666566386630328DB3B2D28A8080800D020F02036172748DB3B2D2908080800E062D2404020568616E67658DB3B2D280808080010245050245A0808080080241030365636B8DB3B2D28080808001023B05023B908080800502070102069080808002023703046F6963658DB3B2D28080808001021F05021FA080808008021F04036F73658DB3B2D280808080010215050215A080808008021502066F6D6D616E648DB3B2D2888080800C020705036974738DB3B2D28080808001023D05023DA080808008023907037465648DB3B2D2888080800B020D02067265617465648DB3B2D28080808003020205020201086465636973696F6E8DB3B2D280808080010228050228A080808008022802036F6E658DB3B2D28080808001024D03020202024D030202908080800202059080808003024901036532658DB3B2D28080808002020505020502036163688DB3B2D28080808001021D05021DA080808008021D02046D7074798DB3B2D28080808006025701020202036E64738DB3B2D280808080010235050235A080808008023102037869748DB3B2D2888080800C020A01066661696C65648DB3B2D2888080800C0404060203696C658DB3B2D280808080010248050248A0808080080244030274738DB3B2D280808080010218050218A08080800802180203726F6D8DB3B2D280808080010207050207A08080800802070203756C6C8DB3B2D2908080800E02530105676976656E8DB3B2D280808080010204050204A080808008020402016F8DB3B2D2888080800C02150104686F6C648DB3B2D2908080800E025503026D658DB3B2D280808080020208050208010269668DB3B2D280808080010240050240A080808008023C02036E746F8DB3B2D28A8080800D02080201738DB3B2D28080808001020D05020D908080800504040A8480808002020C8C80808001020D0201748DB3B2D2888080800C021D0301738DB3B2D2808080800104212B0504212B90808080060210908080800204212701046B696E648DB3B2D280808080010227050227A080808008022701076C6F6F6B696E678DB3B2D2888080800C020D01046D61696E8DB3B2D28A8080800D02090204657267658DB3B2D28A8080800D020A0601648DB3B2D28A8080800D0202030573736167658DB3B2D2888080800C021301056E656564738DB3B2D280808080010243050243A080808008023F03037665728DB3B2D2908080800E025602016F8DB3B2D280808080010244050244A08080800802400304626F64798DB3B2D28080808001020C05020CA080808008020C030274658DB3B2D280808080010225050225A08080800802250301778DB3B2D28A8080800D020D01026F6E8DB3B2D28080808001022A05022A9080808005020E0102169080808002022A0201728DB3B2D2888080800C021701067061737365648DB3B2D2888080800B02080206726F6A6563748DB3B2D2808080800104093205040932A08080800804092E010571756575658DB3B2D28080808001020B05020BA080808008020B0106726561736F6E8DB3B2D280808080010222050222A08080800802220304636F72648DB3B2D28080808001021C05021CA080808008021C03037472798DB3B2D2888080800C021A0203756E738DB3B2D280808080010237050237A08080800802330101738DB3B2D28080808001040A3205040A32A080808008040A2E0203656E648DB3B2D2888080800C020F03057373696F6E8DB3B2D2888080800C02110301748DB3B2D280808080010249050249A08080800802450203686F708DB3B2D28080808002020A05020A020574617274738DB3B2D2888080800C021C04037475738DB3B2D28080808001024B05024B9080808006020B908080800202470401798DB3B2D280808080010229050229A080808008022902037563688DB3B2D28080808001021E05021EA080808008021E010274318DB3B2D2808080800604062A01020D908080800404030F848080800202040201328DB3B2D2808080800104062A01020D908080800A04031A0201338DB3B2D2908080800E0206020361736B8DB3B2D280808080010A051715171001020C040A051715171001020C908080800404020F01040219848080800102038C8080800108051726100301788DB3B2D280808080010631240401041004010203020268658DB3B2D280808080010E081314070A0B1301020F040A0813140F0B908080800504060601020590808080020A0813140B0B04016E8DB3B2D2908080800E0254040272658DB3B2D28080808001020E05020EA080808008020E02026D708DB3B2D28080808002020305020302016F8DB3B2D28080808001060F390805060F3908908080800602149080808002060F3508020375726E8DB3B2D280808080010234050234A0808080080230020278748DB3B2D280808080010256010213010204030256010213010204A080808006025201067570646174658DB3B2D28080808001024F05024FA080808008024B0104776861748DB3B2D280808080010216050216A08080800802160302656E8DB3B2D280808080010232050232A080808008022E040272658DB3B2D280808080010211050211A080808008021103036963688DB3B2D28A8080800D020B02036974688DB3B2D2808080800104232D0504232D90808080060209908080800204232902036F726B8DB3B2D28080808001023F05023F9080808005020B9080808003023B050574726565738DB3B2D2808080800202090502090303756C648DB3B2D280808080010213050213A08080800802130204726974658DB3B2D280808080010254050254A08080800802500103796F758DB3B2D2808080800104021205040212A0808080080402120401728DB3B2D2808080800104330D0504330DA080808008042F0D010B7A7A6136343635366436668DB3B2D2808080800106010104010601010401060101040106010104020601010401060101040106010104010601010490808080020601010401060101048480808001060101048C80808001060101040349703339333733363337363633363635363532643332363233323335326433343336333633363264333836363636333432643336333936363331333933343334363633383335333236328DB3B2D2808080800106010102010601010201060101020106010102020601010201060101020106010102010601010290808080020601010201060101028480808001060101028C80808001060101020319733331363433333335333233373636333033373339363233308DB3B2D2908080800E06010103051732333233343633363433323336333736333338333033328DB3B2D2808080800606010103010601010301060101030106010103908080800206010103848080800206010103051734363633353339333236333631363133323635333733398DB3B2D28080808001060101030106010103010601010301060101039080808008060101030313743631373337333639373337343631366537348DB3B2D28080808004060101050506010105040C3733373937333734363536648DB3B2D2888080800B06010105010601010584808080010601010505153436663666366335663732363537333735366337348DB3B2D280808080030601010505060101050F0535373336358DB3B2D280808080020601010505060101050507353733363537328DB3B2D28080808001060101050506010105A08080800806010105040E1A1A13162A12321128261B181918180E2A1A1C1B19121C241B1A131A10161F27131A141A10141A191A101C0E11121910270E221B1411110E121C10181B190E230E13201C1D1B101A1B101218131221181A221A0E3E17350E1912251A251D1B1919102421151A1B1D1B5D811B28473E27292919');
DELETE FROM search_idx;
INSERT INTO search_idx VALUES (1, X'', 2);
INSERT INTO search_idx VALUES (4, X'', 2);
DELETE FROM search_docsize;
INSERT INTO search_docsize VALUES (1931363779883302913, X'5604', 1);
INSERT INTO search_docsize VALUES (1931363779883302914, X'1204', 2);
INSERT INTO search_docsize VALUES (1931363779883302915, X'0304', 2);
INSERT INTO search_docsize VALUES (1931363779883302916, X'0104', 2);
INSERT INTO search_docsize VALUES (1931363779883302918, X'5604', 3);
INSERT INTO search_docsize VALUES (1931363779883302919, X'1204', 3);
INSERT INTO search_docsize VALUES (1931363779883302920, X'0304', 3);
INSERT INTO search_docsize VALUES (1931363779883302921, X'0104', 3);
INSERT INTO search_docsize VALUES (1931363784178270219, X'1204', 4);
INSERT INTO search_docsize VALUES (1931363784178270220, X'1D04', 5);
INSERT INTO search_docsize VALUES (1931363785252012045, X'0E04', 6);
INSERT INTO search_docsize VALUES (1931363788473237518, X'5504', 7);
INSERT INTO search_docsize VALUES (1931363788473237519, X'0D04', 8);
INSERT INTO search_docsize VALUES (1931363788473237520, X'0304', 8);
DELETE FROM search_config;
INSERT INTO search_config VALUES ('automerge', 64);
INSERT INTO search_config VALUES ('crisismerge', 256);
INSERT INTO search_config VALUES ('hashsize', 16777216);
INSERT INTO search_config VALUES ('version', 4);
DELETE FROM search_cursors;
INSERT INTO search_cursors VALUES ('1d3527f079b0', 5, 3);
INSERT INTO search_cursors VALUES ('224cd267c802', 8, 6);
INSERT INTO search_cursors VALUES ('4f592caa2e79', 6, 5);
DELETE FROM settings;
DELETE FROM budget_notices;
DELETE FROM board_items;
INSERT INTO board_items VALUES (1, 'task', 't1', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, 1798722693402531, '{"id":"t1","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","title":"Add a basket","description":"@write basket.txt empty","status":"done","reason":"the check passed, and the work is committed on task/t1-add-a-basket","priority":3,"depends_on":[],"blocked_by":[],"branch":"task/t1-add-a-basket","agent":"","session_id":"224cd267c802","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T13:11:26.057014Z","updated_at":"2026-12-31T13:11:33.402511Z","started_at":"2026-12-31T13:11:26.697248Z","finished_at":"2026-12-31T13:11:32.071Z","landed":{"into":"main","commit":"c47fafef8f02061757a671138fab24e04ec5d7ca","at":"2026-12-31T13:11:33.28803Z"},"version":7}');
INSERT INTO board_items VALUES (2, 'task', 't2', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1, 1798722692175352, '{"id":"t2","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","title":"Add the tax","description":"@write tax.txt broken","status":"failed","reason":"the check command failed with exit status 1:\nlooking\nbroken\nSend its session a message to go on, or `agentd task retry t2` starts it again.","priority":3,"depends_on":[],"blocked_by":[],"branch":"task/t2-add-the-tax","agent":"","session_id":"4f592caa2e79","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T13:11:26.18529Z","updated_at":"2026-12-31T13:11:32.175328Z","started_at":"2026-12-31T13:11:26.73247Z","finished_at":"2026-12-31T13:11:32.175279Z","version":6}');
INSERT INTO board_items VALUES (3, 'worker', '4f592caa2e79', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, 1798722692851199, '{"id":"4f592caa2e79","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","persona":"Elm","session_id":"4f592caa2e79","agent":"demo","branch":"task/t2-add-the-tax","started_at":"2026-12-31T13:11:28.380767Z","seen_at":"2026-12-31T13:11:28.380767Z","present":false,"key_hash":"528476f0920dcd690a1a81aeb908ef7a5e9a9e479f93229925c47abeeff9b976"}');
INSERT INTO board_items VALUES (4, 'worker', '224cd267c802', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, 1798722692562846, '{"id":"224cd267c802","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","persona":"Spruce","session_id":"224cd267c802","agent":"demo","branch":"task/t1-add-a-basket","started_at":"2026-12-31T13:11:28.61339Z","seen_at":"2026-12-31T13:11:28.61339Z","present":false,"key_hash":"2c4d11ab101658b3b5b1df44be61c2624cf9e095ff84fabb2b4731e35e1eb61e"}');
INSERT INTO board_items VALUES (5, 'task', 't3', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1, 1798722696127453, '{"id":"t3","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","title":"Add a cart","description":"@write cart.txt full @then @hold never","status":"in_progress","priority":3,"depends_on":[],"blocked_by":[],"branch":"cart","agent":"","session_id":"1d3527f079b0","assignee":{"kind":"agentd","name":"agentd"},"author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T13:11:34.700117Z","updated_at":"2026-12-31T13:11:36.127405Z","started_at":"2026-12-31T13:11:34.73487Z","version":4}');
INSERT INTO board_items VALUES (6, 'task', 't4', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1, 1798722694917163, '{"id":"t4","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","title":"Add the total","description":"@bash cat basket.txt cart.txt >total.txt","status":"pending","priority":3,"depends_on":["t3"],"blocked_by":["t3"],"branch":"","agent":"","author":{"kind":"user","name":"the user"},"created_at":"2026-12-31T13:11:34.91691Z","updated_at":"2026-12-31T13:11:34.917097Z","version":1}');
INSERT INTO board_items VALUES (7, 'worker', '1d3527f079b0', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1, 1798722696108128, '{"id":"1d3527f079b0","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","persona":"Willow","session_id":"1d3527f079b0","agent":"demo","branch":"cart","started_at":"2026-12-31T13:11:36.108018Z","seen_at":"2026-12-31T13:11:36.108018Z","present":true,"key_hash":"e3965ca990016ca9d26c383c1c251a07d9b1f1f6de005193c8833287b233c97b"}');
DELETE FROM board_numbers;
INSERT INTO board_numbers VALUES ('t', 4);
DELETE FROM handoffs;
DELETE FROM records;
DELETE FROM queues;
INSERT INTO queues VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', '{"enabled":true,"max_parallel":2,"mode":"full","place":"sandbox","unattended":true,"agent":"","model":"","reviewer":"","land_into":"main","pull_requests":false,"follow":false,"stack":false,"land_since":"2026-12-31T13:11:26.690606Z","turn_retries":3,"check_retries":0,"check_timeout_minutes":60,"resume_after_limit":false,"fallback_agent":""}');
DELETE FROM attempts;
INSERT INTO attempts VALUES ('t1', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, '{"task_id":"t1","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","started_at":"2026-12-31T13:11:26.697248Z","queued":true,"session_id":"224cd267c802","state":"over","judged":"2026-12-31T13:11:28.652586Z","looked":5,"changed":true,"sequel":{"finished_at":"2026-12-31T13:11:32.071Z","landing_asked":true}}');
INSERT INTO attempts VALUES ('t2', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, '{"task_id":"t2","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","started_at":"2026-12-31T13:11:26.73247Z","queued":true,"session_id":"4f592caa2e79","state":"over","judged":"2026-12-31T13:11:28.565127Z","looked":5,"changed":true,"failed_checks":1}');
INSERT INTO attempts VALUES ('t3', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 1, '{"task_id":"t3","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","started_at":"2026-12-31T13:11:34.73487Z","queued":true,"session_id":"1d3527f079b0","state":"working","judged":"2026-12-31T13:11:35.459905Z"}');
DELETE FROM limited_turns;
DELETE FROM grants;
INSERT INTO grants VALUES ('2eca09062d25', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '', 'Bash(git tag *)', 1798722685924832);
DELETE FROM erasures;
DELETE FROM intents;
INSERT INTO intents VALUES ('queue-work', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '{}');
DELETE FROM merges;
INSERT INTO merges VALUES (1, '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t1-add-a-basket', 'c47fafef8f02061757a671138fab24e04ec5d7ca', 'c47fafef8f02061757a671138fab24e04ec5d7ca');
DELETE FROM landings;
INSERT INTO landings VALUES (1, '6f0a413078c6', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 0, '{"id":"6f0a413078c6","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","session_id":"224cd267c802","task_id":"t1","branch":"task/t1-add-a-basket","into":"main","strategy":"merge","state":"landed","reason":"","commit":"c47fafef8f02061757a671138fab24e04ec5d7ca","onto":"801bc7496362fcc8a5d77ba66e3a91b975e73f20","check_id":"ac5e8fb36d21","warnings":[],"created_at":"2026-12-31T13:11:32.613698Z","updated_at":"2026-12-31T13:11:33.415353Z","options":{"strategy":"merge"},"candidate":"c47fafef8f02061757a671138fab24e04ec5d7ca","tidied":true}');
DELETE FROM checks;
INSERT INTO checks VALUES (1, '4a0ca273741e', '9767f6ee-2b25-4666-8ff4-69f1944f852b', 'c44f7dab3020b5d59f6523b5bd91cd7355e4e361', 'echo looking; ! grep broken *.txt', '{"id":"4a0ca273741e","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t2-add-the-tax-a24780","tree":"c44f7dab3020b5d59f6523b5bd91cd7355e4e361","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":false,"log":"/SCRATCH_____________________________/home/checks/4a0ca273741e.log","started_at":"2026-12-31T13:11:29.033682979Z","ended_at":"2026-12-31T13:11:30.068014707Z"}');
INSERT INTO checks VALUES (2, 'ac5e8fb36d21', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '13d084e2853a76d94a98c5dd13734c53852deec1', 'echo looking; ! grep broken *.txt', '{"id":"ac5e8fb36d21","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/task-t1-add-a-basket-505bca","tree":"13d084e2853a76d94a98c5dd13734c53852deec1","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":true,"log":"/SCRATCH_____________________________/home/checks/ac5e8fb36d21.log","started_at":"2026-12-31T13:11:29.517629604Z","ended_at":"2026-12-31T13:11:30.34401482Z"}');
INSERT INTO checks VALUES (3, '41c11aa45115', '9767f6ee-2b25-4666-8ff4-69f1944f852b', '36384bb8fd7ec486736956aa76ca27b546b0addd', 'echo looking; ! grep broken *.txt', '{"id":"41c11aa45115","project_id":"9767f6ee-2b25-4666-8ff4-69f1944f852b","worktree":"/SCRATCH_____________________________/home/worktrees/shop-9767f6/.landing-sandbox","tree":"36384bb8fd7ec486736956aa76ca27b546b0addd","command":"echo looking; ! grep broken *.txt","place":"sandbox","passed":true,"log":"/SCRATCH_____________________________/home/checks/41c11aa45115.log","started_at":"2026-12-31T13:11:30.580733747Z","ended_at":"2026-12-31T13:11:32.059457311Z"}');
DELETE FROM branch_places;
INSERT INTO branch_places VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'cart', 'sandbox');
INSERT INTO branch_places VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t1-add-a-basket', 'sandbox');
INSERT INTO branch_places VALUES ('9767f6ee-2b25-4666-8ff4-69f1944f852b', 'task/t2-add-the-tax', 'sandbox');
DELETE FROM pull_requests;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('goose_db_version', 18);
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

-- Grants get an id and a time, and one spelling for every agent. A grant from before keeps
-- its protocol, since the user gave it to no other.

-- +goose Up
ALTER TABLE grants RENAME TO old_grants;

CREATE TABLE grants (
    id         TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(6)))),
    scope_id   TEXT NOT NULL, -- a session or a project
    protocol   TEXT NOT NULL, -- empty for every agent
    rule       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (scope_id, protocol, rule)
);

-- Codex's and ACP's rules were 'PROTOCOL:KIND: SUBJECT', with 'run in "FOLDER"' as one kind, and had no wildcards.
WITH split AS (
    SELECT *,
        iif(protocol = 'claude', '', substr(rule, length(protocol) + 2)) AS rest,
        substr(rule, instr(rule, '(') + 1, length(rule) - instr(rule, '(') - 1) AS content
    FROM old_grants
), marked AS (
    SELECT *, iif(rest GLOB 'run in "*', instr(rest, '": ') + 1, instr(rest, ': ')) AS colon FROM split
), parts AS (
    SELECT *,
        substr(rest, 1, colon - 1) AS kind,
        substr(rest, 9, colon - 10) AS folder,
        replace(replace(substr(rest, colon + 2), '\', '\\'), '*', '\*') AS subject
    FROM marked
)
INSERT OR IGNORE INTO grants (scope_id, protocol, rule, created_at)
SELECT scope_id, protocol, CASE
    WHEN kind = 'run' THEN 'Bash(' || subject || ')'
    WHEN kind GLOB 'run in *' AND folder NOT GLOB '*[^A-Za-z0-9_./-]*' THEN 'Bash(cd ' || folder || ' && ' || subject || ')'
    WHEN kind GLOB 'run in *' THEN 'Bash(cd ''' || replace(replace(folder, '''', '''\\'''''), '*', '\*') || ''' && ' || subject || ')'
    WHEN kind = 'edit' THEN 'Edit(' || iif(subject GLOB '/*', '/', './') || subject || ')'
    WHEN kind = 'fetch' THEN 'WebFetch(' || subject || ')'
    WHEN kind = 'network' THEN 'Network(' || subject || ')'
    WHEN kind = 'permissions' THEN 'Tool(request_permissions ' || subject || ')'
    WHEN kind = 'tool' THEN iif(subject GLOB 'mcp__*', subject, 'Tool(' || subject || ' *)')
    WHEN rule GLOB 'Directory(*)' THEN 'Read(/' || content || '/**)'
    WHEN rule GLOB 'Skill(*)' THEN 'Tool(Skill {*"skill":"' || replace(content, ':*', '') || '"})'
    WHEN rule NOT GLOB '*[^A-Za-z]*' AND rule NOT IN ('Bash', 'Edit', 'Read', 'WebFetch') THEN 'Tool(' || rule || ' *)'
    ELSE rule
END, unixepoch() * 1000000
FROM parts;

DROP TABLE old_grants;

-- +goose Up
-- The row of spend for each named response, up to the row in responses_filed. See responses.go.
CREATE TABLE responses (
    key      TEXT PRIMARY KEY,
    spend_id INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO responses SELECT key, id FROM spend WHERE key IS NOT NULL ORDER BY key;
DROP INDEX spend_by_key;

CREATE TABLE responses_filed (spend_id INTEGER NOT NULL);
INSERT INTO responses_filed SELECT coalesce(max(id), 0) FROM spend;

-- What a price depends on besides the tokens, so that a price which is added later can be applied.

-- +goose Up
ALTER TABLE spend ADD COLUMN fast INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spend ADD COLUMN long_cache_write_tokens INTEGER NOT NULL DEFAULT 0;
CREATE INDEX spend_unpriced ON spend (session_id) WHERE cost_usd IS NULL;

-- These models had a standard price and no fast one, so what they left unpriced was fast.
WITH priced (name) AS (VALUES
    ('claude-fable-5-1'), ('claude-mythos-5-1'), ('claude-fable-5'), ('claude-mythos-5'), ('claude-opus-4-7'), ('claude-opus-4-6'),
    ('claude-opus-4-5'), ('claude-opus-4-1'), ('claude-opus-4'), ('claude-sonnet-5-5'), ('claude-sonnet-5'), ('claude-sonnet-4-6'),
    ('claude-sonnet-4-5'), ('claude-sonnet-4'), ('claude-haiku-5-5'), ('claude-haiku-4-5'), ('claude-3-5-haiku'),
    ('gpt-6-sol'), ('gpt-6-luna'), ('gpt-5.6-terra'), ('gpt-5.6-luna'), ('gpt-5.4'), ('gpt-5.4-mini'), ('gpt-5.4-nano'),
    ('gpt-5.3-codex'), ('gpt-5.2'), ('gpt-5.2-codex'), ('gpt-5.1'), ('gpt-5.1-codex'), ('gpt-5.1-codex-max'), ('gpt-5'),
    ('gpt-5-codex'), ('gpt-5.1-codex-mini'), ('gpt-5-mini'), ('codex-mini-latest')
)
UPDATE spend SET fast = 1
WHERE cost_usd IS NULL AND EXISTS (SELECT 1 FROM priced WHERE model = name OR model GLOB name || '-20[0-9][0-9]*');

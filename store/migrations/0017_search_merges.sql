-- From this format on, transcript_blocks may be compressed with zstd as well as with S2.

-- +goose Up
-- A batch becomes one segment, however many different words it has.
INSERT INTO search (search, rank) VALUES ('hashsize', 16 << 20);

-- The daemon merges segments, in steps of its own. SQLite does it only to stay well below its limit of 2,000.
INSERT INTO search (search, rank) VALUES ('automerge', 0);
INSERT INTO search (search, rank) VALUES ('crisismerge', 1500);

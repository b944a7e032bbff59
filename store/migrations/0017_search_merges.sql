-- From this format on, transcript_blocks may be compressed with zstd as well as with S2.

-- +goose Up
-- A batch becomes one segment, however many different words it has.
INSERT INTO search (search, rank) VALUES ('hashsize', 16 << 20);

-- The daemon merges segments when it has nothing left to index. SQLite does it only if that time is long in coming.
INSERT INTO search (search, rank) VALUES ('automerge', 64);
INSERT INTO search (search, rank) VALUES ('crisismerge', 256);

-- +goose Up
-- What is kept beside the versions, with no history: keys, roles, mappings, boards.
CREATE TABLE qis_records (
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    revision BIGINT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- The count of changes to each kind, by which other processes notice them.
CREATE TABLE qis_revisions (
    kind     TEXT PRIMARY KEY,
    revision BIGINT NOT NULL
);

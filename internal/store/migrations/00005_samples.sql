-- +goose Up
-- Salted hashes of some rows of each table, by which a change of meaning is found. They have no history.
CREATE TABLE qis_samples (
    table_id      BIGINT PRIMARY KEY,
    revision      TEXT NOT NULL,
    watched_until BIGINT NOT NULL,
    body          TEXT NOT NULL
);

-- +goose Up
CREATE TABLE qis_audit (
    id      BIGINT PRIMARY KEY,
    made_at BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    source  TEXT NOT NULL,
    body    TEXT NOT NULL
);

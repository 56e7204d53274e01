-- +goose Up
CREATE TABLE qis_operations (
    id      TEXT NOT NULL,
    version BIGINT NOT NULL REFERENCES qis_versions,
    body    TEXT, -- null where the version deleted the operation
    PRIMARY KEY (id, version)
);

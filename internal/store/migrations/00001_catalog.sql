-- Times are microseconds since 1970. A body is JSON.

-- +goose Up
CREATE TABLE qis_versions (
    version BIGINT PRIMARY KEY,
    made_at BIGINT NOT NULL,
    last_id BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    detail  TEXT NOT NULL
);

-- A source, table or query has a row for each version that changed it.
CREATE TABLE qis_sources (
    id      BIGINT NOT NULL,
    version BIGINT NOT NULL REFERENCES qis_versions,
    body    TEXT NOT NULL,
    PRIMARY KEY (id, version)
);

CREATE TABLE qis_tables (
    id        BIGINT NOT NULL,
    version   BIGINT NOT NULL REFERENCES qis_versions,
    source_id BIGINT NOT NULL,
    body      TEXT NOT NULL,
    PRIMARY KEY (id, version)
);

CREATE TABLE qis_queries (
    name    TEXT NOT NULL,
    version BIGINT NOT NULL REFERENCES qis_versions,
    body    TEXT, -- null where the version deleted the query
    PRIMARY KEY (name, version)
);

CREATE TABLE qis_deltas (
    id          BIGINT PRIMARY KEY,
    version     BIGINT NOT NULL REFERENCES qis_versions,
    source      TEXT NOT NULL,
    body        TEXT NOT NULL,
    annotations TEXT NOT NULL DEFAULT 'null'
);
CREATE INDEX qis_deltas_by_version ON qis_deltas (version);

CREATE TABLE qis_usage (
    field     TEXT NOT NULL,
    client    TEXT NOT NULL,
    uses      BIGINT NOT NULL,
    last_seen BIGINT NOT NULL,
    PRIMARY KEY (field, client)
);

CREATE TABLE qis_alerts (
    id   BIGINT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE qis_deliveries (
    hook     TEXT PRIMARY KEY, -- a hash, since a webhook's address is often its secret
    alert_id BIGINT NOT NULL
);

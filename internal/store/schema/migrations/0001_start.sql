-- +goose Up
-- Times are Unix milliseconds. Text from people and agents is BYTEA, since Postgres refuses some text.

-- A run's columns are copies, for finding it; the run itself is its file named "run".
CREATE TABLE runs (
    id           TEXT PRIMARY KEY,
    forge        TEXT NOT NULL,
    repo         TEXT NOT NULL,
    repo_name    TEXT NOT NULL DEFAULT '',
    issue        BIGINT NOT NULL,
    seq          BIGINT NOT NULL,
    pull         BIGINT NOT NULL DEFAULT 0,
    head         TEXT NOT NULL DEFAULT '',
    change_name  TEXT NOT NULL DEFAULT '',
    title        TEXT NOT NULL DEFAULT '',
    state        TEXT NOT NULL DEFAULT '',
    waiting      TEXT NOT NULL DEFAULT '',
    pipeline     TEXT NOT NULL DEFAULT '',
    model        TEXT NOT NULL DEFAULT '',
    refusals     TEXT NOT NULL DEFAULT '',
    merged       BIGINT NOT NULL DEFAULT 0,
    queued       BIGINT NOT NULL DEFAULT 0,
    usd          DOUBLE PRECISION NOT NULL DEFAULT 0,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL DEFAULT 0,
    due_at       BIGINT,
    lease        BIGINT NOT NULL DEFAULT 0,
    leased_until BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX runs_of_issue ON runs (repo, issue, seq) WHERE issue > 0;
CREATE INDEX runs_of_pull ON runs (repo, pull);
CREATE INDEX runs_of_head ON runs (repo, head);
CREATE INDEX runs_of_change ON runs (repo, change_name, created_at);
CREATE INDEX runs_due ON runs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX runs_leased ON runs (leased_until, repo);
CREATE INDEX runs_by_state ON runs (state, updated_at);
CREATE INDEX runs_by_time ON runs (updated_at);

CREATE TABLE files (
    run     TEXT NOT NULL,
    name    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (run, name)
);

CREATE TABLE events (
    run     TEXT NOT NULL,
    seq     BIGINT NOT NULL,
    step    BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (run, seq)
);
CREATE INDEX events_of_step ON events (run, step, seq);

-- The inbox, the outbox and the schedule of reconciling. A finished task has no due_at.
CREATE TABLE tasks (
    queue        TEXT NOT NULL,
    key          TEXT NOT NULL,
    topic        TEXT NOT NULL,
    position     BIGINT NOT NULL,
    due_at       BIGINT,
    lease        BIGINT NOT NULL DEFAULT 0,
    leased_until BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    remote_id    BIGINT NOT NULL DEFAULT 0,
    body         BYTEA NOT NULL,
    PRIMARY KEY (queue, key)
);
CREATE INDEX tasks_due ON tasks (queue, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_in_order ON tasks (queue, topic, position) WHERE due_at IS NOT NULL;

CREATE TABLE spend (
    run      TEXT NOT NULL,
    repo     TEXT NOT NULL,
    issue    BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    millis   BIGINT NOT NULL,
    tokens   BIGINT NOT NULL,
    usd      DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL
);
CREATE INDEX spend_of_run ON spend (run);
CREATE INDEX spend_of_issue ON spend (repo, issue);
CREATE INDEX spend_of_day ON spend (repo, at);

-- What a repository's runs share: results by tree, and logs and screenshots by digest.
CREATE TABLE results (
    repo    TEXT NOT NULL,
    key     TEXT NOT NULL,
    kept_at BIGINT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (repo, key)
);

CREATE TABLE settings (
    name    TEXT PRIMARY KEY,
    content BYTEA NOT NULL
);

-- The dashboard's list, its repositories and its charts.
CREATE INDEX runs_for_people ON runs ((CASE WHEN state = 'waiting' AND waiting IN ('approval', 'answers') THEN 0 ELSE 1 END), updated_at DESC, id);
CREATE INDEX runs_by_repository ON runs (repo, created_at);
CREATE INDEX runs_by_start ON runs (created_at);

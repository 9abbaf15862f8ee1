-- +goose Up
-- A dashboard session that was signed out of, until it would have lapsed.
CREATE TABLE ended_sessions (
    id        TEXT PRIMARY KEY,
    lapses_at BIGINT NOT NULL
);

-- Every commit that a run's gates reported on.
CREATE TABLE verdicts (
    repo TEXT NOT NULL,
    head TEXT NOT NULL,
    run  TEXT NOT NULL,
    PRIMARY KEY (repo, head, run)
);
INSERT INTO verdicts (repo, head, run) SELECT repo, head, id FROM runs WHERE head <> '';

-- A task that the forge refused has no due_at, and reconciling takes it up again from retry_at.
ALTER TABLE tasks ADD COLUMN retry_at BIGINT;
CREATE INDEX tasks_set_aside ON tasks (retry_at) WHERE retry_at IS NOT NULL;

-- The column is a copy of the record of spending, which also has the steps that were cut short.
UPDATE runs SET usd = (SELECT coalesce(sum(spend.usd), 0) FROM spend WHERE spend.run = runs.id);

-- +goose Up
-- A check's verdict, for the list of runs.
ALTER TABLE runs ADD COLUMN verdict TEXT NOT NULL DEFAULT '';

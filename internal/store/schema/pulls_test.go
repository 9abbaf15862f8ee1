package schema

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite"

	"proofmill/internal/record/run"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// upgraded stores a run's record in a database of version 4, and reads it back from the latest.
func upgraded(t *testing.T, record string) (stored string) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "old.db"))
	must(t, err)
	defer db.Close()
	folder, err := fs.Sub(migrations, "migrations")
	must(t, err)
	old, err := goose.NewProvider(goose.DialectSQLite3, db, folder, goose.WithGoMigrations(listingMigration()))
	must(t, err)
	_, err = old.UpTo(t.Context(), 4)
	must(t, err)
	_, err = db.Exec(`INSERT INTO files (run, name, content) VALUES ('r', $1, $2)`, RunFile, []byte(record))
	must(t, err)
	must(t, Migrate(t.Context(), goose.DialectSQLite3, db))
	must(t, db.QueryRow(`SELECT content FROM files`).Scan(&stored))
	return stored
}

func TestRunsOfVersion4GoOn(t *testing.T) {
	for _, tc := range []struct {
		name, record string
		holds        func(run.Run) bool
	}{
		{
			"a check that was at work starts again",
			`{"id": "r", "state": "running", "node": "gates", "check": {"head": "cafe"}, "rounds": [{"number": 1}]}`,
			func(r run.Run) bool {
				return r.Node == run.Prepare && len(r.Rounds) == 0 && r.Check.Head == "cafe"
			},
		},
		{
			"a run that was at work stays at its node",
			`{"id": "r", "state": "running", "node": "gates", "rounds": [{"number": 1}]}`,
			func(r run.Run) bool { return r.Node == "gates" && len(r.Rounds) == 1 },
		},
		{
			"a search for conflicts becomes a retest",
			`{"id": "r", "state": "accepted", "updated": "2026-01-01T00:00:00Z", "asides": [{"kind": "@conflicts"}, {"kind": "` + run.Answer + `"}]}`,
			func(r run.Run) bool {
				return len(r.Asides) == 1 && r.Asides[0].Kind == run.Answer && !r.Retest.Due.IsZero()
			},
		},
		{
			"a dispute still goes back to the tester",
			`{"id": "r", "setup": {"pipeline": {"nodes": {"build": {"next": [{"to": "test", "when": {"dispute": true}}]}}}}}`,
			func(r run.Run) bool {
				when := r.Setup.Pipeline.Nodes["build"].Next[0].When
				return len(when) == 1 && when["disputes"] == true
			},
		},
	} {
		stored := upgraded(t, tc.record)
		var r run.Run
		if must(t, json.NewDecoder(strings.NewReader(stored)).Decode(&r)); !tc.holds(r) {
			t.Errorf("%s: the record is now %s", tc.name, stored)
		}
	}
}

func TestADamagedRecordIsLeftAsItIs(t *testing.T) {
	const damaged = `{"id": "r", "sta`
	if stored := upgraded(t, damaged); stored != damaged {
		t.Errorf("the record is now %s", stored)
	}
}

// Package formats_test opens what each earlier format stored. The folders in testdata never change.
package formats_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/evidence"
	"proofmill/internal/store"
	"proofmill/internal/store/database"
	"proofmill/internal/testkit/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	harness.Must(t, err)
	return content
}

// eachFormat gives a fixture's folder, and an installation whose database is a copy of the fixture's.
func eachFormat(t *testing.T, check func(t *testing.T, dir string, service *harness.Service)) {
	formats, err := os.ReadDir("testdata")
	harness.Must(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Join("testdata", format.Name()))
			harness.Must(t, err)
			packed, err := gzip.NewReader(bytes.NewReader(read(t, dir, database.File+".gz")))
			harness.Must(t, err)
			stored, err := io.ReadAll(packed)
			harness.Must(t, err)
			service := harness.NewService(t, harness.NewAgent(t).Config("none"))
			harness.Must(t, os.Mkdir(service.Data(), 0o700))
			harness.Must(t, os.WriteFile(filepath.Join(service.Data(), database.File), stored, 0o600))
			check(t, dir, service)
		})
	}
}

func says(t *testing.T, cmd *exec.Cmd, texts ...string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	for _, text := range texts {
		if err != nil || !strings.Contains(string(out), text) {
			t.Errorf("%s does not say %q: %v\n%s", cmd.Args[1:], text, err, out)
		}
	}
}

func TestAnOldDatabaseIsServedAndRestored(t *testing.T) {
	eachFormat(t, func(t *testing.T, dir string, service *harness.Service) {
		restored := harness.NewService(t, "")
		says(t, restored.Command("restore", filepath.Join(service.Data(), database.File)), "2 runs")
		service.Start()
		for _, installation := range []*harness.Service{service, restored} {
			says(t, installation.Command("runs"), "Greet again", "Greet the world", "accepted")
			if !bytes.Equal(read(t, installation.Data(), "public-key.pem"), read(t, dir, "public-key.pem")) {
				t.Error("the signing key changed")
			}
		}
		says(t, restored.Command("show", "--plan"), "The greeting names the world")
		says(t, restored.Command("show", "--patch"), "+hello world")
		says(t, restored.Command("show", "--trace"), "Name the world in the greeting")
	})
}

func TestOldRunsLoseNoField(t *testing.T) {
	eachFormat(t, func(t *testing.T, _ string, service *harness.Service) {
		records := recordsAsStored(t, filepath.Join(service.Data(), database.File))
		if len(records) != 2 {
			t.Fatalf("the fixture has %d runs", len(records))
		}
		db, err := store.Open(t.Context(), "", service.Data())
		harness.Must(t, err)
		defer db.Close()
		for id, stored := range records {
			r, err := db.Run(t.Context(), id)
			harness.Must(t, err)
			again, err := json.Marshal(r)
			harness.Must(t, err)
			var before, after any
			harness.Must(t, json.Unmarshal([]byte(renamedByMigrations.Replace(stored)), &before))
			harness.Must(t, json.Unmarshal(again, &after))
			keeps(t, "run", before, after)
		}
	})
}

var renamedByMigrations = strings.NewReplacer(`"when":{"dispute":`, `"when":{"disputes":`)

// recordsAsStored reads the runs before any migration has rewritten them.
func recordsAsStored(t *testing.T, file string) map[string]string {
	db, err := sql.Open("sqlite", file)
	harness.Must(t, err)
	defer db.Close()
	rows, err := db.Query(`SELECT run, content FROM files WHERE name = 'run'`)
	harness.Must(t, err)
	defer rows.Close()
	records := map[string]string{}
	for rows.Next() {
		var id, record string
		harness.Must(t, rows.Scan(&id, &record))
		records[id] = record
	}
	harness.Must(t, rows.Err())
	return records
}

// keeps lets fields be added, and nothing else.
func keeps(t *testing.T, path string, before, after any) {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for name, value := range before {
			keeps(t, path+"."+name, value, fields[name])
		}
	case []any:
		items, _ := after.([]any)
		if len(items) != len(before) {
			t.Fatalf("%s has %d items, and had %d", path, len(items), len(before))
		}
		for i, item := range before {
			keeps(t, path+"[]", item, items[i])
		}
	default:
		if before != after {
			t.Errorf("%s is %v, and was %v", path, after, before)
		}
	}
}

func TestOldEvidenceStillHolds(t *testing.T) {
	eachFormat(t, func(t *testing.T, dir string, service *harness.Service) {
		clone := t.TempDir()
		harness.Must(t, exec.Command("git", "clone", "-q", filepath.Join(dir, "repository.bundle"), clone).Run())
		says(t, service.Command("verify", filepath.Join(dir, evidence.File), "--repo", clone, "--key", filepath.Join(dir, "public-key.pem"), "--rerun"),
			"red-green", "The evidence holds.")
	})
}

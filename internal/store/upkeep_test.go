package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store/database"
	"proofmill/internal/store/listing"
	"proofmill/internal/store/query"
	"proofmill/internal/testkit/harness"
)

var ofUpkeep = []behaviour{
	{"a database from a newer version is refused untouched", func(b bench) {
		must(b.DB.Writer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))
		b.ok(b.Close())
		before, _ := os.ReadFile(filepath.Join(b.DB.Dir, database.File)) // there is none on Postgres
		b.says(errorOf(Open(b.Context(), b.address, b.DB.Dir)), "a newer proofmill wrote it")
		after, _ := os.ReadFile(filepath.Join(b.DB.Dir, database.File))
		b.equal("the file is the same", bytes.Equal(before, after), true)
	}},
	{"processes that start at once set up the schema once", func(b bench) {
		address, dir := b.newAddress(b.T), b.TempDir()
		atOnce(3, func(int) {
			s, err := Open(b.Context(), address, dir)
			if err != nil {
				b.Error(err)
				return
			}
			defer s.Close()
			if _, err := s.StartJobs(b.Context(), Jobs{Log: quiet}); err != nil {
				b.Error(err)
			}
		})
	}},
	{"pruning takes only what is old and done with, and never evidence", func(b bench) {
		ctx, forever := b.Context(), 24*time.Hour
		b.fill()
		b.equal("rows within their retention", must(b.Prune(ctx, Retention{forever, forever, forever})), int64(0))
		b.equal("old deliveries", must(b.Prune(ctx, Retention{-time.Second, forever, forever})), int64(1))
		b.equal("old results", must(b.Prune(ctx, Retention{forever, forever, -time.Second})), int64(1))
		b.equal("a trace, a session and a log", must(b.Prune(ctx, Retention{forever, -time.Second, forever})), int64(3))
		b.equal("evidence", string(must(b.File(ctx, "ended", run.EvidenceFile("cafe")))), awkward)
		b.equal("an active run's trace", len(must(b.Traces.Events(ctx, "active", 0, 9))), 1)
		b.equal("an active run's session", string(must(b.File(ctx, "active", "session/build"))), "x")
		b.equal("an event that is not handled", must(b.claim(Inbox)).Key, "pending")
		b.equal("a write that was made", must(b.Task(ctx, Outbox, "made")).RemoteID, int64(7))
	}},
	{"the measures count what waits and what works", func(b bench) {
		b.fill()
		b.create(newRun("waits", 1, 3), nil)
		measures, counts := must(b.Measure(b.Context())), map[Queue]string{}
		for _, backlog := range measures.Backlogs {
			counts[backlog.Queue] = fmt.Sprint(backlog.Waiting, backlog.Working, backlog.Age > 50*time.Minute)
		}
		b.equal("backlogs", fmt.Sprint(counts), "map[inbox:1 0 false outbox:1 0 false reconcile:0 0 false runs:1 1 true]")
		b.equal("runs", fmt.Sprint(measures.Runs[run.Running], measures.Runs[run.Accepted]), "2 1")
		b.equal("spent", measures.Spent.USD, 0.25)
	}},
	{"a backup restores every row, with no leases and its owed writes marked as tried", func(b bench) {
		ctx, file, restored := b.Context(), filepath.Join(b.TempDir(), "backup"), newBench(b.T, b.newAddress)
		b.fill()
		must(restored.Settings.Value(ctx, "signing-key", []byte("made on a first start")))
		b.equal("runs backed up", must(b.DB.Backup(ctx, file)), 2)
		b.equal("files beside it", len(must(os.ReadDir(filepath.Dir(file)))), 1)
		b.equal("its mode", must(os.Stat(file)).Mode(), os.FileMode(0o600))
		b.ok(restored.Close())
		harness.Until(b.T, "it restores", func() bool { return errorOf(restored.restore(file)) == nil })
		harness.Until(b.T, "it refuses to again", func() bool {
			return strings.Contains(fmt.Sprint(errorOf(restored.restore(file))), "already holds runs")
		})
		restored.Store = restored.open(restored.address, restored.DB.Dir)
		for _, statement := range slices.Repeat(database.AfterCopy, 2) { // into the backup, and out of it
			must(b.DB.Writer.Exec(statement))
		}
		b.equal("the rows", restored.dump(), b.dump())
		b.equal("the run that was leased", must(restored.ClaimRun(ctx, Limits{PerRepository: 1}, time.Hour)).Run, "active")
		b.equal("the owed write was tried", must(restored.claim(Outbox)).Claims > 1, true)
	}},
	{"a backup is one moment, whatever is written meanwhile", func(b bench) {
		ctx, dir := b.Context(), b.TempDir()
		b.create(newRun("r", 1, 1), nil)
		must(b.Settings.Value(ctx, database.SigningKey, []byte("key")))
		atOnce(2, func(writer int) {
			for i := 0; i < 100 && writer == 1; i++ {
				must(b.Change(ctx, editing("r", func(r *run.Run) { r.Endings++ }, Effects{Writes: []Task{task(fmt.Sprint(i), "t", "x")}})))
			}
			if writer == 0 {
				must(b.DB.Backup(ctx, filepath.Join(dir, database.File)))
			}
		})
		backup := b.open("", dir)
		b.equal("writes owed", must(query.One[int](ctx, backup.DB.Reader, `SELECT count(*) FROM tasks`)), must(backup.Run(ctx, "r")).Endings)
	}},
	{"restoring refuses what is no backup, and a database in use", func(b bench) {
		ctx, dir := b.Context(), b.TempDir()
		must(b.Settings.Value(ctx, "signing-key", []byte("key")))
		must(b.DB.Backup(ctx, filepath.Join(dir, "whole")))
		whole := must(os.ReadFile(filepath.Join(dir, "whole")))
		for name, content := range map[string][]byte{"empty": nil, "text": []byte("not a database"), "cut": whole[:len(whole)/2]} {
			b.ok(os.WriteFile(filepath.Join(dir, name), content, 0o600))
			b.says(errorOf(b.restore(filepath.Join(dir, name))), name)
		}
		b.says(errorOf(b.restore(filepath.Join(dir, "whole"))), "stop it first")
		b.ok(b.Close())
		harness.Until(b.T, "it restores", func() bool { return errorOf(b.restore(filepath.Join(dir, "whole"))) == nil })
	}},
	{"a run, the list and the charts count money that no step reported", func(b bench) {
		ctx, r := b.Context(), newRun("r", 1, 1)
		b.create(r, nil)
		b.ok(b.Charge(ctx, r, run.Spend{USD: 2, Attempts: 1}))
		b.ok(b.Charge(ctx, r, run.Spend{USD: 0.75}))
		must(b.Change(ctx, editing("r", func(r *run.Run) { r.Spent = run.Spend{USD: 2, Attempts: 1} }, Effects{})))
		all := listing.Filter{Repos: []string{r.RepoKey()}}
		totals := []float64{must(b.Store.Run(ctx, "r")).Spent.USD, must(b.Index.List(ctx, all, 0, 1))[0].USD, must(b.Index.Cohorts(ctx, all))[0].USD}
		b.equal("totals", fmt.Sprint(totals), "[2.75 2.75 2.75]")
	}},
	{"a file in parts comes out whole, and leaves none of a longer one", func(b bench) {
		ctx, path := b.Context(), filepath.Join(b.TempDir(), "file")
		b.create(newRun("r", 1, 1), nil)
		for _, size := range []int{3*partSize + 5, partSize, 0} {
			content, change := strings.Repeat("0123456", size)[:size], editing("r", func(*run.Run) {}, Effects{})
			b.ok(os.WriteFile(path, []byte(content), 0o600))
			change.LargeFiles = map[string]string{"pack": path}
			must(b.Change(ctx, change))
			b.equal("it is whole", string(must(io.ReadAll(must(b.OpenFile(ctx, "r", "pack"))))) == content, true)
		}
	}},
	{"a session that one process ended is ended for another", func(b bench) {
		b.ok(b.Settings.EndSession(b.Context(), "one", time.Now().Add(time.Hour)))
		b.ok(b.Settings.EndSession(b.Context(), "two", time.Now().Add(time.Hour)))
		other := b.open(b.address, b.DB.Dir)
		b.equal("ended", fmt.Sprint(must(other.Settings.SessionEnded(b.Context(), "one")), must(other.Settings.SessionEnded(b.Context(), "three"))), "true false")
	}},
	{"a copy leaves out no table", func(b bench) {
		rows := must(b.open("", b.TempDir()).DB.Reader.Query(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence') ORDER BY name`))
		b.equal("tables", fmt.Sprint(must(query.All(rows, func(name *string) []any { return []any{name} })), rows.Err()), fmt.Sprint(slices.Sorted(slices.Values(database.Tables)), nil))
	}},
}

func (b bench) restore(file string) (database.Restored, error) {
	return database.Restore(b.Context(), b.address, b.DB.Dir, file)
}

func (b bench) says(err error, text string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		b.Errorf("got %v, want an error that says %q", err, text)
	}
}

// fill puts something of every kind in the store, an hour old where it has a time of its own.
func (b bench) fill() {
	ctx, ended := b.Context(), newRun("ended", 1, 1)
	ended.State, ended.Due, ended.Brief.Title = run.Accepted, time.Time{}, "0123"
	for _, r := range []run.Run{ended, newRun("active", 1, 2)} {
		b.create(r, map[string][]byte{run.EvidenceFile("cafe"): []byte(awkward), "session/build": []byte("x"), "empty": nil})
		b.ok(b.Traces.Add(ctx, must(b.LeaseRun(ctx, r.ID, time.Hour)), []Event{{Kind: "log", Text: awkward}}))
	}
	must(b.Settings.Value(ctx, "signing-key", []byte(awkward)))
	must(b.Shared("hub-1").KeepBlob(ctx, []byte("a log")))
	b.ok(b.Shared("hub-1").CacheResult(ctx, "tree", []byte("123")))
	b.ok(b.Charge(ctx, ended, run.Spend{USD: 0.25}))
	b.ok(b.Receive(task("handled", "t", "x"), task("pending", "t", "x")))
	b.ok(b.Finish(ctx, must(b.claim(Inbox)), task("made", "t", "x"), task("owed", "t", "x")))
	made := must(b.claim(Outbox))
	made.RemoteID = 7
	b.ok(b.Finish(ctx, made))
}

func (b bench) dump() string {
	var lines []string
	for _, table := range database.Tables {
		rows := must(b.DB.Reader.Query(`SELECT * FROM ` + table))
		width := len(must(rows.Columns()))
		for _, row := range must(query.All(rows, func(row *[]any) (fields []any) {
			*row = make([]any, width)
			for i := range *row {
				fields = append(fields, &(*row)[i])
			}
			return fields
		})) {
			lines = append(lines, fmt.Sprint(table, row))
		}
		b.ok(rows.Err())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

//go:build integration

package faults_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// checks are those of the default pipeline on the test project.
var checks = []string{
	"proofmill", "proofmill / changed-files", "proofmill / criteria", "proofmill / merge", "proofmill / necessity", "proofmill / red-green",
	"proofmill / scope", "proofmill / secrets", "proofmill / test-integrity", "proofmill / tests", "proofmill / well-formed",
}

var lateWrite = regexp.MustCompile(`reached the forge late" run=\S+ key="([^"]+)"`)

// audit finishes the work, and requires one of everything for each issue. It returns how many checks came twice.
func (w *world) audit(at database, services ...*harness.Service) (repeatedChecks int) {
	w.Helper()
	w.finish()
	w.read(at, func(db *store.Store) {
		w.until("nothing is owed to the forge", func() bool { return w.idle(db) })
		ids, err := db.RunIDs(w.Context(), "", 2*len(w.issues))
		harness.Must(w.T, err)
		w.equal("runs", len(ids), len(w.issues))
	})
	key, late := w.sharedKey(services), lateKeys(services)
	for _, i := range w.issues {
		w.until(fmt.Sprint(i, " has a status and a plan, and no other comment"), func() bool {
			return len(i.said("")) == 2 && len(i.said(planMarker)) == 1 && len(i.said(opened)) == 1
		})
		repeatedChecks += w.auditPull(i, key, late)
	}
	for _, service := range services {
		w.leavesNothing(service)
	}
	return repeatedChecks
}

func (w *world) idle(db *store.Store) bool {
	measures, err := db.Measure(w.Context())
	return err == nil && !slices.ContainsFunc(measures.Backlogs, func(b store.Backlog) bool {
		return b.Queue != store.Reconcile && b.Waiting+b.Working > 0
	})
}

// lateKeys lists the writes that a worker had begun when it lost its lease.
func lateKeys(services []*harness.Service) (keys []string) {
	for _, service := range services {
		for _, match := range lateWrite.FindAllStringSubmatch(service.Log(), -1) {
			keys = append(keys, match[1])
		}
	}
	return keys
}

func (w *world) sharedKey(services []*harness.Service) (key evidence.PublicKey) {
	for _, service := range services {
		file, err := os.ReadFile(filepath.Join(service.Data(), "public-key.pem"))
		harness.Must(w.T, err)
		if key != nil && !bytes.Equal(key.PEM(), file) {
			w.Error("the processes have different keys")
		}
		key, err = evidence.ParsePublicKey(file)
		harness.Must(w.T, err)
	}
	return key
}

// auditPull excuses a second check only where its worker reported it, since GitHub cannot delete one.
func (w *world) auditPull(i *issue, key evidence.PublicKey, late []string) (repeated int) {
	pulls, git := i.pulls(), standin.Git{Dir: i.repo.Dir}
	branches, err := git.Run("for-each-ref", "--format=%(objectname)", "refs/heads/"+i.branchPrefix()+"*")
	if err != nil || len(pulls) != 1 || branches != pulls[0].Head {
		w.Errorf("%s has %d pull requests, and branches at %q (%v)", i, len(pulls), branches, err)
		return 0
	}
	var names []string
	for _, check := range i.repo.Checks(pulls[0].Head) {
		if slices.Contains(names, check.Name) && slices.Contains(late, "check "+check.Key) {
			repeated++
			continue
		}
		if slices.Contains(names, check.Name) {
			w.Logf("%s has %s once more: %+v", i, check.Name, i.repo.Checks(pulls[0].Head))
		}
		names = append(names, check.Name)
		want := forge.Success
		if strings.HasSuffix(check.Name, "necessity") { // the project's language has no coverage
			want = forge.Neutral
		}
		w.equal(fmt.Sprint(check.Name, " of ", i), check.Conclusion, want)
	}
	slices.Sort(names)
	w.equal(fmt.Sprint("the checks of ", i), strings.Join(names, ", "), strings.Join(checks, ", "))
	file, err := git.Run("show", evidence.RefPrefix+pulls[0].Head+":"+evidence.File)
	if _, opening := evidence.Open([]byte(file), key); errors.Join(err, opening) != nil {
		w.Errorf("the evidence of %s: %v", i, errors.Join(err, opening))
	}
	return repeated
}

func (w *world) leavesNothing(service *harness.Service) {
	w.Helper()
	w.until("no checkout and no process is left in "+service.Data(), func() bool {
		work, _ := filepath.Glob(filepath.Join(service.Data(), "work", "*"))
		boxes, _ := filepath.Glob(filepath.Join(service.Data(), "boxes", "box-*"))
		return len(work)+len(boxes)+len(processesOf(service)) == 0
	})
}

// processesOf finds those that work in the data folder.
func processesOf(service *harness.Service) []string {
	files, _ := filepath.Glob("/proc/[0-9]*/cwd")
	return slices.DeleteFunc(files, func(link string) bool {
		dir, _ := os.Readlink(link)
		return !strings.HasPrefix(dir, service.Data())
	})
}

// ledger remembers each agent node from when it is first seen finished.
type ledger map[paidNode]payment

type paidNode struct{ title, role string }

type payment struct {
	started time.Time
	calls   int
}

// update returns the runs, and how many calls were made for nodes that had already finished.
func (l ledger) update(w *world, db *store.Store) (runs []run.Run, paidAgain int) {
	runs = w.runs(db)
	calls := w.callsByNode() // only after the runs, or a node could finish in between
	for _, r := range runs {
		for _, step := range r.Steps {
			node := paidNode{r.Brief.Title, step.Role}
			before, known := l[node]
			if step.Role == "" {
				continue
			}
			if known && !before.started.Equal(step.Started) {
				w.Errorf("the %s of %q finished twice", node.role, node.title)
			}
			if known {
				paidAgain += calls[node] - before.calls
			}
			l[node] = payment{step.Started, calls[node]}
		}
	}
	return runs, paidAgain
}

func (w *world) runs(db *store.Store) (runs []run.Run) {
	ids, err := db.RunIDs(w.Context(), "", 2*len(w.issues))
	harness.Must(w.T, err)
	for _, id := range ids {
		r, err := db.Run(w.Context(), id)
		harness.Must(w.T, err)
		runs = append(runs, r)
	}
	return runs
}

var issueTitle = regexp.MustCompile(`Greeting no\. \d+`)

func (w *world) callsByNode() map[paidNode]int {
	calls := map[paidNode]int{}
	for _, role := range []string{"planner", "tester", "builder", "reviewer"} {
		for _, call := range w.agent.Calls(role) {
			calls[paidNode{issueTitle.FindString(call.Prompt), role}]++
		}
	}
	return calls
}

func (l ledger) String() string {
	calls := 0
	for _, paid := range l {
		calls += paid.calls
	}
	return fmt.Sprintf("%d agent nodes took %d calls", len(l), calls)
}

package judge

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
)

// ExpandTestChanges returns how many of the base's tests each entry covers.
func ExpandTestChanges(ctx context.Context, wb *testrun.Workbench, changes []envelope.TestChange) ([]int, error) {
	baseline, err := wb.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	base := &observed{Run: baseline.Run}
	counts := make([]int, len(changes))
	for i, change := range changes {
		counts[i] = len(suite.Filter(covered(base, change.Test), func(test suite.Test) bool { return !test.Parent }))
	}
	return counts, nil
}

// covered returns the tests that an entry stands for: a test, a parent test, a file or a glob.
func covered(run *observed, entry string) []suite.Test {
	if found := run.find(entry); len(found) > 0 && !strings.Contains(entry, "*") {
		return found
	}
	files := map[string]bool{}
	return suite.Filter(run.Tests, func(test suite.Test) bool {
		if _, known := files[test.File]; !known {
			files[test.File] = test.File != "" && config.Matches([]string{entry, snapshotOwner(entry)}, test.File)
		}
		named := func(name string) bool { return name == entry || doublestar.MatchUnvalidated(entry, name) }
		return test.Real() && (files[test.File] || named(test.Name()) || slices.ContainsFunc(test.Path, named))
	})
}

// snapshotOwner returns the test file that a snapshot belongs to, and any other path as it is.
func snapshotOwner(file string) string {
	switch extension := path.Ext(file); {
	case extension == ".snapshot":
		return strings.TrimSuffix(file, extension)
	case extension == ".snap" && path.Base(path.Dir(file)) == "__snapshots__":
		return path.Join(path.Dir(path.Dir(file)), strings.TrimSuffix(path.Base(file), extension))
	}
	return file
}

// permissions is what the plan allows for each of the base's tests, by ID.
type permissions map[string]string

var byStrength = []string{"", envelope.Edit, envelope.Skip, envelope.Delete}

func (p permissions) allows(test suite.Test, action string) bool {
	return slices.Index(byStrength, p[test.ID()]) >= slices.Index(byStrength, action)
}

func (t *trial) permitted(ctx context.Context) permissions {
	if t.allowed != nil {
		return t.allowed
	}
	t.allowed = permissions{}
	for _, change := range t.Plan.ChangesTests {
		action := change.Action
		if !slices.Contains(byStrength[1:], action) {
			action = envelope.Edit
		}
		for _, test := range covered(t.baseline(ctx), change.Test) {
			if !t.allowed.allows(test, action) {
				t.allowed[test.ID()] = action
			}
		}
	}
	return t.allowed
}

// declaresFile reports whether the plan lists a path itself, and not just tests in it.
func (t *trial) declaresFile(file string) bool {
	return slices.ContainsFunc(t.Plan.ChangesTests, func(c envelope.TestChange) bool { return config.Matches([]string{c.Test}, file) })
}

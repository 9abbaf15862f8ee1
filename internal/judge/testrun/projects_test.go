package testrun

import (
	"runtime"
	"testing"
	"time"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
)

func TestProjectsGetLanesOnlyWhereThatSavesTime(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for name, tc := range map[string]struct {
		each     time.Duration
		compiles bool
		lanes    int
	}{"slow": {time.Minute, false, 2}, "quick": {time.Millisecond, false, 1}, "built by one compiler": {time.Minute, true, 1}} {
		var projects []lang.Project
		base := &Run{}
		for _, dir := range []string{"a", "b", "c", "d"} {
			project := lang.Project{Unit: testcmd.Unit{Dir: dir, Compiles: tc.compiles}}
			projects, base.Projects = append(projects, project), append(base.Projects, ProjectRun{Project: project.ID(), Duration: tc.each})
		}
		if lanes := lanesOf(projects, base); len(lanes) != tc.lanes || len(lanes[0]) != len(projects)/tc.lanes {
			t.Errorf("%s: %+v", name, lanes)
		}
	}
}

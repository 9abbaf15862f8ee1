package tap

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/testresult"
)

// maxDetail is how many lines are kept of what follows a failure.
const maxDetail = 200

var (
	// placeKeys say where and when a failure was, which differs without the failure doing so.
	placeKeys = []string{"at", "stack", "source", "location", "duration_ms", "time"}
	// comparisonKeys are those that only an assertion has.
	comparisonKeys = []string{"operator", "compare", "diff", "expected", "wanted", "got", "found"}
)

func (p *Point) note(line string) {
	if p.Status == testresult.Failed && len(p.detail) < maxDetail {
		p.detail = append(p.detail, line)
	}
}

// Explain marks a test as failed with what some points say, the first of which gives the cause.
func Explain(t *testresult.Test, points ...*Point) {
	var whole, steady []string
	for _, p := range points {
		whole = append(append(whole, p.Name), p.detail...)
		steady = append(append(steady, p.Name), p.withoutPlaces()...)
	}
	t.Fail(strings.Join(steady, "\n"))
	message := t.Message
	t.Fail(strings.Join(whole, "\n"))
	t.Message, t.Cause = message, ""
	if len(points) > 0 {
		t.Cause = points[0].cause()
	}
}

func (p *Point) withoutPlaces() []string {
	var kept []string
	dropping := false
	for _, line := range p.detail {
		if key, _, _ := strings.Cut(line, ":"); !strings.HasPrefix(line, " ") {
			dropping = slices.Contains(placeKeys, key)
		}
		if !dropping {
			kept = append(kept, line)
		}
	}
	return kept
}

// Field returns a value of the YAML that follows a failure. That is read by the line, since few runners write it validly.
func (p *Point) Field(key string) (value string, has bool) {
	for _, line := range p.detail {
		if value, has := strings.CutPrefix(line, key+":"); has {
			return strings.Trim(value, ` '"`), true
		}
	}
	return "", false
}

func (p *Point) cause() string {
	kind, _ := p.Field("type")
	name, _ := p.Field("name")
	compares := slices.ContainsFunc(comparisonKeys, func(key string) bool {
		_, has := p.Field(key)
		return has
	})
	if thrown := cmp.Or(testresult.CauseOf(kind), testresult.CauseOf(name)); thrown != "" || !compares {
		return thrown
	}
	return testresult.Assertion
}

// Tests takes every point for a test. One with no name goes by its place.
func Tests(points []*Point, parent testresult.Test) []testresult.Test {
	var tests []testresult.Test
	for i, p := range points {
		t := testresult.Test{Suite: parent.Suite, File: parent.File, Status: p.Status}
		t.Path = append(slices.Clone(parent.Path), cmp.Or(p.Name, "test "+strconv.Itoa(i+1)))
		switch {
		case p.Status != testresult.Failed:
		case len(p.Failures()) > 0:
			t.Fail("")
		default:
			Explain(&t, p)
		}
		tests = append(append(tests, t), Tests(p.Children, t)...)
	}
	return tests
}

// Failures returns the children that failed.
func (p *Point) Failures() []*Point {
	return slices.DeleteFunc(slices.Clone(p.Children), func(child *Point) bool { return child.Status != testresult.Failed })
}

// Package contract_test holds every forge's adapter to what the runner takes for granted.
//
// People act through the forge's own routes, and the adapter must then read what they did, or they see what it wrote.
package contract_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
	"proofmill/runner"
)

const (
	owner  = "olive"
	writer = "wren"
	reader = "rosa"
)

var seed = standin.Files{"greeting": "hello\n", ".proofmill/config.yml": "protected: [greeting]\n"}

// bench is one new repository, from both sides.
type bench struct {
	*testing.T
	people  standin.Repository
	adapter runner.Hosted
	repo    forge.Repo
}

type clause struct {
	name  string
	holds func(bench)
}

func holdToContract(t *testing.T, open func(t *testing.T, index int) (standin.Repository, runner.Hosted)) {
	for i, c := range slices.Concat(ofRepositories, ofIssues, ofPulls) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			b := bench{T: t}
			b.people, b.adapter = open(t, i)
			b.people.Grant(writer, "write")
			b.repo = b.people.Repo()
			c.holds(b)
		})
	}
}

func TestGitHub(t *testing.T) {
	holdToContract(t, func(t *testing.T, _ int) (standin.Repository, runner.Hosted) {
		sim := must(githubsim.Start(t.TempDir()))
		t.Cleanup(func() { harness.Must(t, sim.Close()) })
		return must(sim.CreateRepo(owner+"/greeter", "main", seed)), must(github.New(sim.Forge(), nil))
	})
}

// must panics, since a function with two results can take no *testing.T beside them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func (b bench) at(number int) forge.Ref { return forge.Ref{Repo: b.repo, Number: number} }

func (b bench) ok(err error) {
	b.Helper()
	harness.Must(b.T, err)
}

func (b bench) equal(what string, got, want any) {
	b.Helper()
	if !reflect.DeepEqual(got, want) {
		b.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (b bench) isGone(what string, err error) {
	b.Helper()
	if !errors.Is(err, forge.ErrGone) {
		b.Errorf("%s: got %v, want that it is gone", what, err)
	}
}

// eventually is for what a forge works out in the background, such as a pull request's head after a push.
func (b bench) eventually(what string, holds func() bool) {
	b.Helper()
	harness.Until(b.T, what, holds)
}

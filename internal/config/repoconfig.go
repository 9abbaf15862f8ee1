// Package config reads a repository's .proofmill/config.yml.
//
// Callers read it from the base commit only, so that a change cannot loosen
// the gates that judge it. The zero Config is a working one.
package config

import (
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Path is where the file stands in a repository.
const Path = ".proofmill/config.yml"

// Config is a repository's settings. Runs store it as JSON.
type Config struct {
	// Recipe says how much is taken from the workflows. If it is empty, a run tries each level on the base, and stores the one that it chose.
	Recipe string `yaml:"recipe" json:"recipe,omitempty"`
	// Projects are globs of the folders whose projects are tested. All are, if it is empty.
	Projects []string `yaml:"projects" json:"projects,omitempty"`
	// Image is the root folder of set-up, agents and tests. If it is empty, that is the recipe's image or the host.
	Image string `yaml:"image" json:"image,omitempty"`
	// Toolchains maps some of ToolchainNames to versions. They come before version files and manifests.
	Toolchains map[string]string `yaml:"toolchains" json:"toolchains,omitempty"`

	Setup string          `yaml:"setup" json:"setup,omitempty"`
	Test  Test            `yaml:"test" json:"test,omitzero"`
	Gates map[string]Gate `yaml:"gates" json:"gates,omitempty"`
	// Checks switches off, by name, the linters that are found without being configured.
	Checks        map[string]bool    `yaml:"checks" json:"checks,omitempty"`
	Generate      []Generator        `yaml:"generate" json:"generate,omitempty"`
	Protected     []string           `yaml:"protected" json:"protected,omitempty"`
	Docs          []string           `yaml:"docs" json:"docs,omitempty"`
	Env           map[string]string  `yaml:"env" json:"env,omitempty"`
	Services      map[string]Service `yaml:"services" json:"services,omitempty"`
	Necessity     Necessity          `yaml:"necessity" json:"necessity,omitzero"`
	BehaviourDiff BehaviourDiff      `yaml:"behaviour_diff" json:"behaviour_diff,omitzero"`
	Health        Health             `yaml:"health" json:"health,omitzero"`
	Browser       Browser            `yaml:"browser" json:"browser,omitzero"`

	Pipeline string            `yaml:"pipeline" json:"pipeline,omitempty"`
	Large    string            `yaml:"large_work" json:"large_work,omitempty"`
	Roster   map[string]string `yaml:"roster" json:"roster,omitempty"`
	Approval Approval          `yaml:"approval" json:"approval,omitzero"`
	Release  Release           `yaml:"release" json:"release,omitzero"`

	// CheckPulls has every pull request judged, and the required check carry the verdict.
	CheckPulls bool `yaml:"check_pull_requests" json:"check_pull_requests,omitempty"`

	Commit Commit `yaml:"commit" json:"commit,omitzero"`
	Pull   Pull   `yaml:"pull_request" json:"pull_request,omitzero"`
}

// The levels of Config.Recipe.
const (
	// RecipeSettings takes the variables, the services, the test command's arguments, and a toolchain's one version.
	RecipeSettings = "settings"
	// RecipeSteps also takes a version from a matrix, and the steps that come before the tests.
	RecipeSteps = "steps"
	// RecipeNone takes nothing.
	RecipeNone = "none"
)

// Chooses reports whether the project in a folder is to be tested.
func (c Config) Chooses(dir string) bool {
	return len(c.Projects) == 0 || slices.ContainsFunc(c.Projects, func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), dir) })
}

// Commit is what the repository asks of commit messages.
type Commit struct {
	SignOff bool `yaml:"sign_off" json:"sign_off,omitempty"`
	// Pattern is a regular expression that every subject, and the pull request's title, must match.
	Pattern string `yaml:"pattern" json:"pattern,omitempty"`
}

// Pull is how pull requests are opened.
type Pull struct {
	Labels    []string `yaml:"labels" json:"labels,omitempty"`
	Reviewers []string `yaml:"reviewers" json:"reviewers,omitempty"`
	Draft     bool     `yaml:"draft" json:"draft,omitempty"`
}

// Test says how the suite runs, where detection is not enough.
type Test struct {
	Run     string        `yaml:"run" json:"run,omitempty"`
	JUnit   string        `yaml:"junit" json:"junit,omitempty"`
	TAP     string        `yaml:"tap" json:"tap,omitempty"`
	Files   []string      `yaml:"files" json:"files,omitempty"`
	Select  string        `yaml:"select" json:"select,omitempty"`
	Flaky   []string      `yaml:"flaky" json:"flaky,omitempty"`
	Timeout time.Duration `yaml:"timeout" json:"timeout,omitempty"`
	// RunAll has every project run, one after another, whatever the change reaches.
	RunAll bool `yaml:"run_all" json:"run_all,omitempty"`
}

// Gate is a command of the repository's own, such as a linter or a type checker.
type Gate struct {
	Run      string        `yaml:"run" json:"run"`
	SARIF    string        `yaml:"sarif" json:"sarif,omitempty"`
	Advisory bool          `yaml:"advisory" json:"advisory,omitempty"`
	Timeout  time.Duration `yaml:"timeout" json:"timeout,omitempty"`
}

// Generator is a command whose output is committed.
type Generator struct {
	Run    string   `yaml:"run" json:"run"`
	Writes []string `yaml:"writes" json:"writes"`
}

// Necessity bounds mutation testing.
type Necessity struct {
	Budget time.Duration `yaml:"budget" json:"budget,omitempty"`
}

// BehaviourDiff bounds the comparison of the old code with the new.
type BehaviourDiff struct {
	Budget time.Duration `yaml:"budget" json:"budget,omitempty"`
	// Skip has globs of the source files that are not compared.
	Skip []string `yaml:"skip" json:"skip,omitempty"`
}

// Approval narrows who may approve, and how long a plan waits.
type Approval struct {
	Users     []string      `yaml:"users" json:"users,omitempty"`
	NotAuthor bool          `yaml:"not_author" json:"not_author,omitempty"`
	Expires   time.Duration `yaml:"expires" json:"expires,omitempty"`
	// Waivers may waive a gate, as the repository's admins may.
	Waivers []string `yaml:"waivers" json:"waivers,omitempty"`
	// ByReview has an approving review of a pull request's head count as its sign-off.
	ByReview bool `yaml:"sign_off_by_review" json:"sign_off_by_review,omitempty"`
}

// Release is the policy of the release pipeline.
type Release struct {
	Automatic bool   `yaml:"automatic" json:"automatic,omitempty"`
	Check     string `yaml:"check" json:"check,omitempty"`
}

package node

import (
	"errors"
	"fmt"
	"strings"

	"proofmill/internal/record/run"
)

var errBaseGone = errors.New("the base branch no longer exists")

// briefName is what the run's people call the text that they would edit.
func (s *Session) briefName() string {
	if s.r.Local() {
		return "the brief"
	}
	return "the issue"
}

// noBase tells a branch that the brief names, and that is not there, from a repository with no commit yet.
func (s *Session) noBase(setup *run.Setup) Outcome {
	if setup.OffDefault {
		return giveUp(fmt.Sprintf("There is no branch `%s`.", setup.BaseBranch),
			fmt.Sprintf("Correct `base_branch` in %s, or create that branch.", s.briefName()), "")
	}
	return giveUp(fmt.Sprintf("The branch `%s` has no commits.", setup.BaseBranch),
		"Commit something to it, such as a README, or name another `base_branch`.", "")
}

// baseGone has unpublished work planned again, since only that reads the brief's base anew.
func (s *Session) baseGone() Outcome {
	outcome := giveUp(fmt.Sprintf("The base branch `%s` no longer exists.", s.r.Setup.BaseBranch), "Restore it.", "")
	if s.r.Published() == nil {
		outcome.Stop.Remedy = fmt.Sprintf("Restore it, or name another `base_branch` in %s.", s.briefName())
		outcome.Stop.Resume = run.Prepare
	}
	return outcome
}

// noPipeline sends people to where the name came from.
func (s *Session) noPipeline(name string, known []string, cause error) Outcome {
	choices := "`" + strings.Join(known, "`, `") + "`"
	remedy := fmt.Sprintf("Correct `pipeline` in %s to one of %s.", s.briefName(), choices)
	if s.r.Requested != "" {
		how := "Adding the label `proofmill:NAME`"
		if s.r.Local() {
			how = "Running it with `--pipeline NAME`"
		}
		remedy = fmt.Sprintf("%s starts anew with one of %s. To keep this name, commit such a pipeline.", how, choices)
	}
	return misconfigured(fmt.Sprintf("There is no pipeline `%s`.", name), remedy, cause)
}

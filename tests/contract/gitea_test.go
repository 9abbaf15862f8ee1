//go:build integration

package contract_test

import (
	"fmt"
	"testing"

	adapter "proofmill/forge/gitea"
	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/standin"
	"proofmill/runner"
)

func TestGitea(t *testing.T) {
	server := gitea.Start(t)
	holdToContract(t, func(t *testing.T, index int) (standin.Repository, runner.Hosted) {
		repo := server.CreateRepo(t, gitea.Seed{Name: fmt.Sprint(owner, "/greeter-", index), DefaultBranch: "main", Files: seed})
		bot := fmt.Sprint(gitea.Bot, "-", index) // with a bot of its own, each adapter sees one repository
		repo.Grant(bot, "write")
		return repo, must(adapter.New(server.Forge(bot), nil))
	})
}

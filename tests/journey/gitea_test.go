//go:build integration

package journey_test

import (
	"fmt"
	"testing"

	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
)

func TestOnGitea(t *testing.T) {
	server := gitea.Start(t)
	for i, s := range onEveryForge {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			branch, files := s.seed()
			repo := server.CreateRepo(t, gitea.Seed{Name: fmt.Sprint(owner, "/greeter-", i), DefaultBranch: branch, Files: files})
			// With a bot of its own, each service sees one repository.
			w := &world{T: t, repo: repo, bot: fmt.Sprint(gitea.Bot, "-", i)}
			repo.Grant(w.bot, "write")
			config, err := server.Config(w.bot, t.TempDir())
			harness.Must(t, err)
			w.serveScripted(s, config)
			repo.DeliverTo(w.service.URL + "/webhook/gitea")
			s.play(w)
		})
	}
}

//go:build integration

package journey_test

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var replayAll = flag.Bool("replay-all", false, "play on Gitea every scenario that can, and not only those in which forges differ")

// onGitea has the scenarios that lean on Gitea's deliveries, reviews and names. For the rest, tests/contract shows that both adapters answer alike.
func onGitea() []scenario {
	polled := randomHistories(*firstSeed+1, 1, 2)[0]
	polled.name, polled.polls = polled.name+", with polling", true
	scenarios := slices.Concat(randomHistories(*firstSeed, 1, 2), []scenario{polled}, onlyOnGitea)
	if *replayAll {
		return slices.Concat(scenarios, everyday, rarer)
	}
	return slices.Concat(scenarios, slowReviews, journeys, followUps, repositories, teamwork, overrulings)
}

func TestOnGitea(t *testing.T) {
	server := gitea.Start(t)
	for i, s := range onGitea() {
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
			if !s.polls {
				repo.DeliverTo(w.service.URL + "/webhook/gitea")
			}
			s.play(w)
		})
	}
}

func TestDoctorAndAReplacedTokenOnGitea(t *testing.T) {
	server, secrets := gitea.Start(t), t.TempDir()
	repo := server.CreateRepo(t, gitea.Seed{Name: owner + "/greeter", DefaultBranch: "main", Files: harness.Project()})
	repo.Grant(gitea.Bot, "write")
	config, err := server.Config(gitea.Bot, secrets)
	harness.Must(t, err)
	w := &world{T: t, repo: repo, bot: gitea.Bot}
	w.serveScripted(scenario{}, config)
	doctor := func() string {
		out, _ := w.service.Command("doctor").Output() // its words say whether it failed
		return string(out)
	}
	w.holds(doctor(), "passed   token gitea", "failed   webhook gitea", "no webhook is known for olive/greeter")
	repo.Grant(gitea.Bot, "admin")
	repo.DeliverTo(w.service.URL + "/webhook/gitea")
	w.holds(doctor(), "passed   webhook gitea")
	repo.Grant(gitea.Bot, "write")
	w.planned()
	w.holds(doctor(), "passed   webhook gitea")

	useToken := func(token string) { harness.Must(t, standin.Files{"gitea.token": token + "\r\n"}.Write(secrets)) }
	useToken(server.Token(gitea.Bot, "read:repository", "read:issue", "read:user"))
	w.holds(doctor(), "failed   token gitea", "lacks write:issue and write:repository")
	useToken("revoked")
	w.until("the service has read it", func() bool {
		w.repo.Comment(writer, w.issue, "/proofmill status")
		status, _ := w.visit(http.MethodGet, "/readyz", nil)
		return status != http.StatusOK
	})
	w.approve()
	w.refusedUntil(func() { useToken(server.Forge(gitea.Bot).Token) })
}

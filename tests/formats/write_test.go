//go:build fixture

package formats_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/store/database"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var format = flag.String("format", "", "the number of the format to write")

// TestWrite has a scripted agent take one issue to a pull request and another to a plan, and keeps what was stored.
func TestWrite(t *testing.T) {
	dir, err := filepath.Abs(filepath.Join("testdata", *format))
	harness.Must(t, err)
	harness.Must(t, os.Mkdir(dir, 0o755)) // a format's fixture is never written twice
	sim, err := githubsim.Start(t.TempDir())
	harness.Must(t, err)
	defer sim.Close()
	forges, err := sim.Config(t.TempDir())
	harness.Must(t, err)
	repo, err := sim.CreateRepo("maintainer/greeter", "main", harness.Project())
	harness.Must(t, err)
	service := harness.NewService(t, forges+harness.NewAgent(t).Config("bubblewrap"))
	service.Start()
	sim.DeliverTo(service.URL + "/webhook/github")
	hears := func(issue int, text string) int {
		harness.Until(t, text, func() bool {
			return slices.ContainsFunc(repo.Comments(issue), func(c forge.Comment) bool { return strings.Contains(c.Body, text) })
		})
		return issue
	}
	hears(repo.OpenIssue("maintainer", "Greet again", "", forge.Label), "Waiting for approval")
	issue := hears(repo.OpenIssue("maintainer", "Greet the world", "", forge.Label), "Waiting for approval")
	repo.Comment("maintainer", issue, "/approve")
	hears(issue, "**Opened**")
	service.Stop()

	git := standin.Git{Dir: repo.Dir}
	_, err = git.Run("bundle", "create", filepath.Join(dir, "repository.bundle"), "--branches", "HEAD")
	harness.Must(t, err)
	signed, err := git.Run("show", evidence.RefPrefix+repo.Pulls()[0].Head+":"+evidence.File)
	harness.Must(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(read(t, service.Data(), database.File))
	harness.Must(t, err)
	harness.Must(t, packer.Close())
	for name, content := range map[string][]byte{
		database.File + ".gz": packed.Bytes(), evidence.File: []byte(signed), "public-key.pem": read(t, service.Data(), "public-key.pem"),
	} {
		harness.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

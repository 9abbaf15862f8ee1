package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/forge"
)

// partialObjects returns the objects folder of a partial clone, and nothing for a full clone.
func partialObjects(ctx context.Context, repo forge.Repo) string {
	objects, err := Objects(ctx, repo)
	if err != nil { // the fetch that follows says what is wrong with the folder
		return ""
	}
	packs, _ := os.ReadDir(filepath.Join(objects, "pack"))
	if slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return filepath.Ext(pack.Name()) == ".promisor" }) {
		return objects
	}
	return ""
}

// Download has a partial clone fetch the files that it lacks of some commits, as checking them out would.
// The user's own git does it, since only that has their credentials. A revision that names no commit is passed over.
func (Forge) Download(ctx context.Context, repo forge.Repo, revisions ...string) error {
	if partialObjects(ctx, repo) == "" {
		return nil
	}
	for _, revision := range revisions {
		commit, err := Resolve(ctx, repo, revision+"^{commit}")
		if err != nil {
			continue
		}
		if err := download(ctx, repo, commit); err != nil {
			return fmt.Errorf("this partial clone lacks files of %s, and git could not fetch them: %w", revision, err)
		}
	}
	return nil
}

// download loops because a treeless clone learns of the files only once it has their folders.
func download(ctx context.Context, repo forge.Repo, commit string) error {
	for before := ""; ; {
		missing, err := missingObjects(ctx, repo, commit)
		if err != nil || missing == "" {
			return err
		}
		if missing == before {
			return errors.New("its remote did not send them")
		}
		// Packing fetches all that is missing in one request, and leaves refs alone. The pack is thrown away.
		cmd := command(ctx, repo.Name, "pack-objects", "--quiet", "--stdout", "--window=0")
		cmd.Stdin = strings.NewReader(missing)
		if err := run(cmd); err != nil {
			return err
		}
		before = missing
	}
}

func missingObjects(ctx context.Context, repo forge.Repo, commit string) (string, error) {
	listing, err := git(ctx, repo.Name, "rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", commit, "--")
	var missing []string
	for _, line := range strings.Fields(listing) {
		if id, lacks := strings.CutPrefix(line, "?"); lacks {
			missing = append(missing, id+"\n")
		}
	}
	slices.Sort(missing)
	return strings.Join(missing, ""), err
}

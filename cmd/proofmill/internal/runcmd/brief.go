package runcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/brief"
	"proofmill/internal/workflow/render"
)

type Brief struct{ briefFolder }

func (Brief) Help() string { return cli.Example("proofmill brief") }

func (c Brief) Run(ctx context.Context) error {
	_, dir, err := c.locate(ctx)
	if err != nil {
		return err
	}
	asker := terminal.NewAsker(os.Stdin, os.Stderr)
	title, _ := asker.Ask(ctx, "What should change, in one line?")
	if title == "" {
		return cli.Usage(errors.New("a brief needs a title, so none was written"))
	}
	answers := map[string]any{"Title": title}
	answers["Why"], _ = asker.Ask(ctx, "What happens now, and why is that wrong?")
	answers["Criteria"] = asker.List(ctx, "How will you know that it is done? One criterion a line; an empty line ends the list.")
	answers["Out"], _ = asker.Ask(ctx, "What must stay as it is? (optional)")
	answers["DependsOn"], _ = asker.Ask(ctx, "Which briefs must be done first, with commas between? (optional)")
	if ctx.Err() != nil {
		return errors.New("interrupted, so no brief was written")
	}
	text, err := render.Scaffold("brief", answers)
	if err != nil {
		return err
	}
	name := []rune(cmp.Or(brief.Slug(title), "brief"))
	stem := filepath.Join(dir, brief.Slug(string(name[:min(len(name), 50)])))
	path := stem + ".md"
	for n := 2; app.Exists(path); n++ {
		path = fmt.Sprintf("%s-%d.md", stem, n)
	}
	if _, err := Create(path, text); err != nil {
		return err
	}
	_, err = fmt.Printf("Wrote %s\nRun it with: proofmill run %s\n", path, path)
	return err
}

// Create writes a file unless it exists.
func Create(path, text string) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_, err = file.WriteString(text + "\n")
	return true, errors.Join(err, file.Close())
}

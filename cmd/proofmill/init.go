package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/forge/local"
	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/workflow/render"
)

type initCommand struct {
	repository
	jsonOutput
}

func (initCommand) Help() string { return example("proofmill init") }

func (c initCommand) Run(ctx context.Context) error {
	repo, err := local.Open(ctx, c.Repo)
	if err != nil {
		return usage(err)
	}
	tree := &lang.Tree{Content: map[string][]byte{}}
	if tree.Files, err = local.Files(ctx, repo); err != nil {
		return err
	}
	for _, file := range tree.Files {
		if all.Languages.Reads(file) {
			tree.Content[file], _ = os.ReadFile(filepath.Join(repo.Name, file)) // one that is gone says nothing
		}
	}
	tests := all.Languages.Detect(tree).TestCommand()
	text, err := render.Scaffold("config", tests)
	if err != nil {
		return err
	}
	created, err := create(filepath.Join(repo.Name, config.Path), text)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"config": config.Path, "created": created, "test_command": tests})
	}
	if tests != "" {
		fmt.Println("Tests run with:", tests)
	}
	if created {
		fmt.Printf("Wrote %s; commit it, since runs read it from the base branch.\n", config.Path)
	} else {
		fmt.Printf("%s is already there, and was left as it is.\n", config.Path)
	}
	_, err = fmt.Println("Next: proofmill run --pipeline hello, then proofmill brief")
	return err
}

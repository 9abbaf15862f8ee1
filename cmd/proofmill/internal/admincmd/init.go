package admincmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/cmd/proofmill/internal/runcmd"
	"proofmill/forge/local"
	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/text/markdown"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/ruleset"
)

type Init struct {
	app.RepoFlag
	cli.JSONFlag
}

func (Init) Help() string { return cli.Example("proofmill init") }

func (c Init) Run(ctx context.Context) error {
	repo, err := local.Open(ctx, c.Repo)
	if err != nil {
		return cli.Usage(err)
	}
	tree := &lang.Tree{Content: map[string][]byte{}, OnPath: environment.HasProgram}
	if tree.Files, err = local.Files(ctx, repo); err != nil {
		return err
	}
	for _, file := range tree.Files {
		if all.Languages.Reads(file) {
			tree.Content[file], _ = os.ReadFile(filepath.Join(repo.Name, file)) // one that is gone says nothing
		}
	}
	// The command validate explains an invalid config.
	if files, err := ruleset.FromFolder(repo.Name); err == nil {
		rules, _ := files.Read(nil)
		tree.Config = rules.Config
	}
	tree.Config.Recipe = cmp.Or(tree.Config.Recipe, config.RecipeSettings)
	project := all.Languages.Detect(tree)
	tests, outlook := project.TestCommand(), project.Outlook()
	outlook.WillNot = append(outlook.WillNot, environment.Environment{}.MissingToolchains(ctx, project)...)
	text, err := render.Scaffold("config", tests)
	if err != nil {
		return err
	}
	created, err := runcmd.Create(filepath.Join(repo.Name, config.Path), text)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(map[string]any{"config": config.Path, "created": created, "test_command": tests, "recipe": tree.Recipe().AsConfig(),
			"will_prove": outlook.Will, "will_not_prove": outlook.WillNot})
	}
	if tests != "" {
		fmt.Println("Tests run with:", tests)
	}
	if recipe := tree.Recipe().AsConfig(); recipe != "" {
		fmt.Printf("Taken from %s. To change any of it, paste it into %s:\n\n%s\n", strings.Join(tree.Recipe().Files, " and "), config.Path, markdown.Printable(recipe))
	}
	printList("Runs will prove:", outlook.Will)
	printList("They will not prove, or may not:", outlook.WillNot)
	if created {
		fmt.Printf("Wrote %s; commit it, since runs read it from the base branch.\n", config.Path)
	} else {
		fmt.Printf("%s is already there, and was left as it is.\n", config.Path)
	}
	_, err = fmt.Println("Next: proofmill run --pipeline hello, then proofmill brief")
	return err
}

func printList(heading string, items []string) {
	if len(items) > 0 {
		fmt.Println(heading)
	}
	for _, item := range items {
		fmt.Println("  -", markdown.Printable(item))
	}
}

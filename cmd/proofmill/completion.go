package main

import (
	"fmt"

	"github.com/alecthomas/kong"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/workflow/render"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string { return cli.Example(`eval "$(proofmill completion bash)"`) }

func (c completionCommand) Run(parsed *kong.Context) error {
	script, err := render.Scaffold(c.Shell, parsed.Model.Children)
	if err == nil {
		_, err = fmt.Println(script)
	}
	return err
}

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/workflow/ruleset"
)

type validateCommand struct {
	repository
	installation
	jsonOutput
}

func (validateCommand) Help() string {
	return example("proofmill validate", "proofmill validate --config /etc/proofmill/config.yml")
}

func (c validateCommand) Run() error {
	if info, err := os.Stat(c.Repo); err != nil || !info.IsDir() {
		return usage(fmt.Errorf("%s is not a folder; name one with --repo", c.Repo))
	}
	files, err := ruleset.FromFolder(c.Repo)
	if err != nil {
		return usage(err)
	}
	agents, operatorErr := c.checkOperator()
	problems := yamlfile.Problems(operatorErr)
	if operatorErr != nil && len(problems) == 0 {
		return usage(operatorErr)
	}
	rules, err := files.Read(agents)
	problems = append(append(problems, yamlfile.Problems(err)...), rules.Check()...)
	return c.report(problems, rules.Names())
}

// checkOperator returns the operator's agents; nil where there is no config to say.
func (c validateCommand) checkOperator() ([]string, error) {
	cfg, err := c.loadConfig()
	if failed, ok := errors.AsType[exit](err); ok {
		return nil, failed.cause
	}
	if cfg.Path == "" {
		return nil, nil
	}
	_, err = openForges(cfg, nil)
	if len(cfg.Agents) > 0 {
		_, _, agentsErr := cfg.OpenAgents()
		err = errors.Join(err, agentsErr)
	}
	return cfg.AgentNames(), err
}

func (c validateCommand) report(problems []yamlfile.Problem, pipelines []string) (err error) {
	switch {
	case c.JSON:
		err = printJSON(map[string]any{"valid": len(problems) == 0, "problems": append([]yamlfile.Problem{}, problems...), "pipelines": pipelines})
	case len(problems) == 0:
		_, err = fmt.Println("Valid. Pipelines:", strings.Join(pipelines, ", "))
	default:
		for _, problem := range problems {
			fmt.Fprintln(os.Stderr, problem)
		}
	}
	if len(problems) > 0 {
		return exit{exitUsage, err}
	}
	return err
}

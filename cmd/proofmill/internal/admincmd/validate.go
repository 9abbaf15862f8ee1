package admincmd

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/workflow/ruleset"
)

type Validate struct {
	app.RepoFlag
	app.Installation
	cli.JSONFlag
}

func (Validate) Help() string {
	return cli.Example("proofmill validate", "proofmill validate --config /etc/proofmill/config.yml")
}

func (c Validate) Run() error {
	if info, err := os.Stat(c.Repo); err != nil || !info.IsDir() {
		return cli.Usage(fmt.Errorf("%s is not a folder; name one with --repo", c.Repo))
	}
	files, err := ruleset.FromFolder(c.Repo)
	if err != nil {
		return cli.Usage(err)
	}
	agents, operatorErr := c.checkOperator()
	problems := yamlfile.Problems(operatorErr)
	if operatorErr != nil && len(problems) == 0 {
		return cli.Usage(operatorErr)
	}
	rules, err := files.Read(agents)
	problems = append(append(problems, yamlfile.Problems(err)...), rules.Check()...)
	return c.report(problems, rules.Names())
}

// checkOperator returns the names of the operator's agents, or nil if there is no config.
func (c Validate) checkOperator() ([]string, error) {
	cfg, err := c.LoadConfig()
	if failed, ok := errors.AsType[cli.Exit](err); ok {
		return nil, failed.Cause
	}
	if cfg.Path == "" {
		return nil, nil
	}
	_, err = app.OpenForges(cfg, nil)
	if len(cfg.Agents) > 0 {
		_, _, agentsErr := cfg.OpenAgents()
		err = errors.Join(err, agentsErr)
	}
	return cfg.AgentNames(), err
}

func (c Validate) report(problems []yamlfile.Problem, pipelines []string) (err error) {
	switch {
	case c.JSON:
		err = cli.PrintJSON(map[string]any{"valid": len(problems) == 0, "problems": append([]yamlfile.Problem{}, problems...), "pipelines": pipelines})
	case len(problems) == 0:
		_, err = fmt.Println("Valid. Pipelines:", strings.Join(pipelines, ", "))
	default:
		for _, problem := range problems {
			fmt.Fprintln(os.Stderr, problem)
		}
	}
	if len(problems) > 0 {
		return cli.Exit{Status: cli.ExitUsage, Cause: err}
	}
	return err
}

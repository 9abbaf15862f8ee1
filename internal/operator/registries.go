package operator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/record/run"
	"proofmill/internal/sandbox/registry"
)

// RegistriesFor lists the private registries that a repository may use. A local repository's name is its folder.
func (c Config) RegistriesFor(forgeName, repository string) []registry.Private {
	covers := func(entry string) bool {
		if filepath.IsAbs(entry) {
			return forgeName == run.LocalForge && sameFolder(entry, repository)
		}
		on, pattern := c.splitForge(entry)
		return on == forgeName && names(pattern, repository)
	}
	return slices.DeleteFunc(slices.Clone(c.Sandbox.Registries), func(p registry.Private) bool { return !slices.ContainsFunc(p.Repositories, covers) })
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// splitForge reads "forge:owner/name". The forge may be left out only if there is just one:
// with several, someone could make a repository of that name on another forge.
func (c Config) splitForge(entry string) (forgeName, pattern string) {
	forgeName, pattern, named := strings.Cut(entry, ":")
	switch {
	case named:
		return forgeName, pattern
	case len(c.Forges) == 1:
		return c.Forges[0].Name, entry
	}
	return "", entry
}

func (c Config) checkRegistries() error {
	var problems []error
	for i, private := range c.Sandbox.Registries {
		if err := private.Check(c.Sandbox.Tools.Managers); err != nil {
			problems = append(problems, c.at(err, "sandbox", "registries", i))
		}
		for _, entry := range private.Repositories {
			if err := c.checkRepository(entry); err != nil {
				problems = append(problems, c.at(err, "sandbox", "registries", i, "repositories"))
			}
		}
	}
	return errors.Join(problems...)
}

func (c Config) checkRepository(entry string) error {
	forgeName, pattern := c.splitForge(entry)
	switch {
	case filepath.IsAbs(entry):
		return nil
	case !isRepositoryPattern(pattern):
		return fmt.Errorf("%q names no repository; write it like acme/web or acme/*, or give a local one's absolute path", entry)
	case !slices.ContainsFunc(c.Forges, func(f Forge) bool { return f.Name == forgeName }):
		return fmt.Errorf("%q does not say which forge it is on; write it like NAME:%s, with a name from forges", entry, pattern)
	}
	return nil
}

// RegistryTokens reads the private registries' tokens, which must not be shown.
func (c Config) RegistryTokens() (tokens []string, err error) {
	for i, private := range c.Sandbox.Registries {
		token, problem := private.Token()
		if problem != nil {
			err = errors.Join(err, c.at(problem, "sandbox", "registries", i, "token_file"))
		}
		tokens = append(tokens, token)
	}
	return tokens, err
}

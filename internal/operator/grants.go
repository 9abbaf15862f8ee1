package operator

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var repositoryPattern = regexp.MustCompile(`^[\w.-]+/[\w.*-]+$`)

func isRepositoryPattern(text string) bool {
	return repositoryPattern.MatchString(text) && !strings.HasSuffix(text, ".git")
}

// names reports whether a pattern, "owner/name" with * in the name, covers a repository. Forges ignore case.
func names(pattern, repository string) bool {
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(repository))
	return matched
}

// GrantsSubmodule reports whether a repository's runs may read another repository that is not public.
func (c Config) GrantsSubmodule(forgeName, repository, submodule string) bool {
	at := slices.IndexFunc(c.Forges, func(f Forge) bool { return f.Name == forgeName })
	if at < 0 {
		return false
	}
	for user, granted := range c.Forges[at].Submodules {
		if names(user, repository) && slices.ContainsFunc(granted, func(pattern string) bool { return names(pattern, submodule) }) {
			return true
		}
	}
	return false
}

func (c Config) checkSubmodules(i int) error {
	var problems []error
	grants := c.Forges[i].Submodules
	for _, user := range slices.Sorted(maps.Keys(grants)) {
		for _, pattern := range append([]string{user}, grants[user]...) {
			if !isRepositoryPattern(pattern) {
				problems = append(problems, c.file.At("forges", i, "submodules").Problem(
					fmt.Sprintf("%q names no repository", pattern), "write it like acme/web or acme/*"))
			}
		}
	}
	return errors.Join(problems...)
}

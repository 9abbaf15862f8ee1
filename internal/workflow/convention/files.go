package convention

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	contributing = regexp.MustCompile(`(?i)^(?:\.github/|\.gitea/|docs/)?contributing(?:\.md|\.rst|\.txt)?$`)
	pullTemplate = regexp.MustCompile(`(?i)^(?:\.github/|\.gitea/|\.forgejo/|docs/)?pull_request_template(?:\.md|\.txt)?$`)
	// fragments matches the folders of Towncrier, Scriv, Changesets and Changie. A name as common as news needs a numbered file in it.
	fragments   = regexp.MustCompile(`^((?:[^/]+/){0,2}(?:changelog\.d|newsfragments)|\.changeset|\.changes/unreleased)/[^/]+$|^(changes|changelog|news)/\d+\.[a-z]+(?:\.md|\.rst)?$`)
	notFragment = regexp.MustCompile(`(?i)^(?:[._]|readme|config\.json|template)|\.(?:j2|jinja2?|ini|toml)$`)

	imported = regexp.MustCompile(`(?:^|\s)@([^\s\x60]+)`)
	code     = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
)

// Contributing picks a repository's guide for contributors among its files, or "".
func Contributing(files []string) string { return first(files, contributing) }

// PullTemplate picks a repository's template for pull requests among its files, or "".
func PullTemplate(files []string) string { return first(files, pullTemplate) }

func first(files []string, pattern *regexp.Regexp) string {
	if at := slices.IndexFunc(files, pattern.MatchString); at >= 0 {
		return files[at]
	}
	return ""
}

// Fragments finds the folder that takes a changelog file for each change, with a few of those files' names.
func Fragments(files []string) (folder string, examples []string) {
	const maxExamples = 3
	for _, file := range files {
		match := fragments.FindStringSubmatch(file)
		if match == nil || (folder != "" && folder != match[1]+match[2]) || strings.Contains(file, "test") && strings.Count(file, "/") > 1 {
			continue
		}
		folder = match[1] + match[2]
		if IsFragment(folder, file) && len(examples) < maxExamples {
			examples = append(examples, path.Base(file))
		}
	}
	return folder, examples
}

// IsFragment tells a fragment from the other files of its folder.
func IsFragment(folder, file string) bool {
	return path.Dir(file) == folder && !notFragment.MatchString(path.Base(file))
}

// Imports lists the paths that a CLAUDE.md takes in with @, from the repository's root. No
// path leads out of the repository.
func Imports(file, text string) (paths []string) {
	for _, match := range imported.FindAllStringSubmatch(code.ReplaceAllString(text, " "), -1) {
		name := strings.TrimRight(match[1], ".,;:!?)")
		joined := path.Join(path.Dir(file), name)
		if name != "" && !path.IsAbs(name) && name[0] != '~' && joined != ".." && !strings.HasPrefix(joined, "../") {
			paths = append(paths, joined)
		}
	}
	return paths
}

// NearestGuides lists the AGENTS.md closest to each of some paths, but for the root's.
func NearestGuides(paths []string, exists func(string) bool) (guides []string) {
	for _, file := range paths {
		for dir := path.Clean(file); dir != "." && dir != "/" && dir != ".."; dir = path.Dir(dir) {
			if guide := dir + "/AGENTS.md"; exists(guide) {
				guides = append(guides, guide)
				break
			}
		}
	}
	slices.Sort(guides)
	return slices.Compact(guides)
}

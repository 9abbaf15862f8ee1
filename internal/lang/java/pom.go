package java

import (
	"slices"
	"strings"

	"proofmill/internal/lang"
)

const surefire = "maven-surefire-plugin"

// plugins lists the plugins of a project or a profile, whether used or only managed.
func (e element) plugins() []element {
	return slices.Concat(e.all("build", "plugins", "plugin"), e.all("build", "pluginManagement", "plugins", "plugin"))
}

// expand gives the value of a text that is just one of the project's own properties.
func (e element) expand(text string) string {
	name, refers := strings.CutPrefix(text, "${")
	if value := e.value("properties", strings.TrimSuffix(name, "}")); refers && value != "" {
		return value
	}
	return text
}

// Dependencies implements lang.Projects.
func (Language) Dependencies(file string, content []byte) map[string]string {
	if !isPOM(file) {
		return gradleDependencies(content)
	}
	project := parse(string(content))
	found := map[string]string{}
	for _, part := range append(project.all("profiles", "profile"), project) {
		for _, d := range slices.Concat(part.all("dependencyManagement", "dependencies", "dependency"), part.all("dependencies", "dependency")) {
			name := d.value("groupId") + ":" + d.value("artifactId")
			if version := project.expand(d.value("version")); version != "" || found[name] == "" {
				found[name] = version
			}
		}
	}
	return found
}

var (
	// runnerPlugins run tests, or anything at all between building them and reading their reports.
	runnerPlugins    = []string{surefire, "maven-antrun-plugin", "exec-maven-plugin", "gmavenplus-plugin", "groovy-maven-plugin"}
	runnerFolders    = []string{"directory", "testSourceDirectory", "testOutputDirectory", "extensions"}
	runnerProperties = []string{"test", "skipTests", "argLine", "groups", "excludedGroups", "jvm", "forkCount", "reuseForks"}
)

func isRunnerProperty(name string) bool {
	return slices.Contains(runnerProperties, name) || strings.HasPrefix(name, "maven.test.") || strings.HasPrefix(name, "surefire.")
}

// settings is what one section of a POM says of how tests run.
func (e element) settings(section string) (text string) {
	var parts []element
	switch section {
	case "properties":
		parts = slices.DeleteFunc(slices.Clone(e.first(section).children), func(p element) bool { return !isRunnerProperty(p.name) })
	case "build":
		parts = slices.DeleteFunc(e.plugins(), func(p element) bool { return !slices.Contains(runnerPlugins, p.value("artifactId")) })
		for _, name := range runnerFolders {
			parts = append(parts, e.all(section, name)...)
		}
	case "profiles":
		for _, profile := range e.all(section, "profile") {
			if own := profile.settings("properties") + profile.settings("build"); own != "" {
				text += profile.first("activation").String() + own
			}
		}
	}
	for _, part := range parts {
		text += part.String()
	}
	return text
}

// KeepSettings implements lang.Settings. A section whose settings changed is put back whole.
func (Language) KeepSettings(edit lang.Edit) lang.Kept {
	if !isPOM(edit.File) {
		return keepLogic(edit)
	}
	kept := lang.Kept{Content: edit.After}
	old := parse(edit.Before)
	for _, section := range []string{"properties", "build", "profiles"} {
		now := parse(kept.Content)
		if now.name == "" || now.settings(section) == old.settings(section) {
			continue
		}
		was, is := old.first(section), now.first(section)
		if is.name == "" {
			is.start, is.end = now.inside, now.inside
		}
		kept.Content = kept.Content[:is.start] + edit.Before[was.start:was.end] + kept.Content[is.end:]
		kept.Keys = append(kept.Keys, "the test settings in <"+section+">")
	}
	return kept
}

// Hook implements lang.Settings. Maven and Gradle have none outside their own files.
func (Language) Hook(_, _ string) lang.Hook { return lang.Hook{} }

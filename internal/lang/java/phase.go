package java

import (
	"slices"

	"proofmill/internal/lang"
)

// needsPackages reports whether a module of a build uses more of another than its classes, which are all that the phase test makes.
func needsPackages(tree *lang.Tree, dirs []string) bool {
	modules := map[string]element{}
	for _, dir := range dirs {
		pom := parse(string(tree.Read(dir, pomXML)))
		modules[pom.value("artifactId")] = pom
	}
	for own, pom := range modules {
		for _, use := range pom.all("dependencies", "dependency") {
			if module, ours := modules[use.value("artifactId")]; ours && (isAttached(use) || module.remakesItsJar()) {
				return true
			}
		}
		for _, use := range pom.usedAsArchives() {
			if _, ours := modules[use.value("artifactId")]; ours && use.value("artifactId") != own {
				return true
			}
		}
	}
	return false
}

// isAttached is false of a module's tests, for which Maven takes their classes.
func isAttached(dependency element) bool {
	return !slices.Contains([]string{"", "jar", "pom", "test-jar"}, dependency.value("type")) || !slices.Contains([]string{"", "tests"}, dependency.value("classifier"))
}

// jarMakers put into a jar what is not among the module's classes.
var jarMakers = []string{"maven-shade-plugin", "jarjar-maven-plugin", "moditect-maven-plugin"}

func (e element) remakesItsJar() bool {
	return slices.ContainsFunc(e.all("build", "plugins", "plugin"), func(plugin element) bool { return slices.Contains(jarMakers, plugin.value("artifactId")) })
}

// usedAsArchives lists a module's plugins, and the artifacts that they copy or unpack.
func (e element) usedAsArchives() (used []element) {
	for _, plugin := range e.all("build", "plugins", "plugin") {
		used = append(used, plugin)
		for _, part := range append(plugin.all("executions", "execution"), plugin) {
			used = append(used, part.all("configuration", "artifactItems", "artifactItem")...)
			if slices.ContainsFunc(part.all("goals", "goal"), func(goal element) bool { return goal.text == "unpack-dependencies" }) {
				used = append(used, e.all("dependencies", "dependency")...)
			}
		}
	}
	return used
}

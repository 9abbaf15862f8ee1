package java

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
)

var _ lang.Declarer = Language{}

var declarations = pathset.Named(`^\.java-version$`)

// Declarations implements lang.Declarer.
func (Language) Declarations() pathset.Names { return declarations }

// LinterNames implements lang.Declarer.
func (Language) LinterNames() []string { return nil }

// Linters implements lang.Declarer.
func (Language) Linters(*lang.Tree) []lint.Linter { return nil }

// Programs implements lang.Declarer.
func (Language) Programs(*lang.Tree) []string { return nil }

// Pins implements lang.Declarer.
func (Language) Pins(tree *lang.Tree) []lang.Pin {
	pin := lang.PinOf("java")
	pins := pin.Managed(tree, 1, []string{".java-version"}, "java")
	builds := lang.Outermost(tree.OwnFolders(pomXML))
	// A POM gives only the least version, and its plugins may work with no JDK but that of its CI.
	if file, version := tree.Given("java-version"); len(pins) == 0 && len(builds)+len(gradleBuilds(tree)) > 0 {
		pins = pin.Series(file, version, 1)
	}
	for _, dir := range builds {
		release := cmp.Or(versions(tree, dir))
		// Up to 8, a version is also written after "1.", and every JDK in use is that new.
		if !strings.HasPrefix(release, "1.") && len(release) > 1 {
			pins = append(pins, pin.AtLeast(path.Join(dir, pomXML), release)...)
		}
	}
	return pins
}

// versions are the Java versions that a POM gives the compiler.
func versions(tree *lang.Tree, dir string) (release, source string) {
	project := parse(string(tree.Read(dir, pomXML)))
	properties := project.first("properties")
	release, source = properties.value("maven.compiler.release"), cmp.Or(properties.value("maven.compiler.source"), properties.value("java.version"))
	for _, plugin := range project.plugins() {
		if plugin.value("artifactId") == "maven-compiler-plugin" {
			release, source = cmp.Or(plugin.value("configuration", "release"), release), cmp.Or(plugin.value("configuration", "source"), source)
		}
	}
	return project.expand(release), project.expand(source)
}

// sourceOnly is the version of a POM that names its language but not its library, as javac's --release takes it.
func sourceOnly(tree *lang.Tree, dir string) string {
	release, source := versions(tree, dir)
	number, err := strconv.Atoi(strings.TrimPrefix(source, "1."))
	if release != "" || err != nil {
		return ""
	}
	return strconv.Itoa(number)
}

// Package java is the Java language, with Maven and its Surefire plugin, or with Gradle.
package java

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
)

const pomXML = "pom.xml"

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "Java" }

var layout = lang.Layout{
	Packaged:   pathset.Named(`(?:^|/)src/main/(?:java|resources)/`),
	Extensions: []string{".java"},
	Tests:      pathset.Named(`(?:^|/)(?:src/)?test/(?:.*/)?(?:Test[^/]*|[^/]*(?:Tests?|TestCase))\.java$`),
	Ships:      func(_ *lang.Tree, folder string) bool { return strings.Contains(folder, "src/main/") },
	Manifests:  pathset.Named(`(?:^|/)pom\.xml$`, `(?:^|/)(?:build|settings)\.gradle(?:\.kts)?$`, `\.versions\.toml$`),
	RunnerSettings: pathset.Named(
		`(?:^|/)\.mvn/(?:maven\.config|jvm\.config|extensions\.xml)$`,
		`(?:^|/)(?:gradlew|gradle\.properties)$`, `(?:^|/)gradle/(?:wrapper/|.*\.gradle(?:\.kts)?$)`, `(?:^|/)(?:buildSrc|build-logic)/`,
		`(?:^|/)junit-platform\.properties$`,
		`/META-INF/services/org\.(?:junit|testng|apache\.maven\.surefire)\.`,
	),
	// Not all of target/ or build/, which are also names for packages.
	ByProducts: []string{
		"**/target/*classes/", "**/target/generated-*/", "**/target/maven-*/", "**/target/surefire*/", "**/target/antrun/", "**/target/site/",
		"**/target/*.jar", "**/target/*.exec", "**/target/.plxarc",
		".gradle/", "**/build/classes/", "**/build/generated/sources/", "**/build/resources/main/", "**/build/resources/test/", "**/build/test-results/",
		"**/build/reports/problems/", "**/build/reports/tests/", "**/build/tmp/", "**/build/libs/*.jar", "**/build/jacoco/*.exec",
	},
}

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{Version: []string{"javac", "-version"}, Caches: map[string]string{repositoryVariable: "maven", "GRADLE_USER_HOME": "gradle"}}
}

// versionScript asks the JDK that Maven and Gradle take.
const versionScript = `"${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1`

// Find implements lang.Projects. Each outermost POM is one build, with the modules that it lists.
// So is each outermost Gradle script that has no POM beside, above or below it.
func (Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: layout.Tests.Has}
	var roots []string
	for _, dir := range tree.Folders(pomXML) {
		if slices.ContainsFunc(roots, func(root string) bool { return pathset.Within(dir, root) }) {
			continue
		}
		roots = append(roots, dir)
		pom := parse(string(tree.Read(dir, pomXML)))
		name := cmp.Or(pom.value("groupId"), pom.value("parent", "groupId")) + ":" + pom.value("artifactId")
		found.Packages = append(found.Packages, lang.Package{Name: name, Dir: dir, Manifest: pomXML})
		runner := maven{Modules: modulesOf(tree, dir), ByMethod: selectsMethods(tree, dir), Source: sourceOnly(tree, dir)}
		runner.Packages = needsPackages(tree, append([]string{dir}, runner.Modules...))
		found.Units = append(found.Units, testcmd.Unit{Runner: runner, Dir: dir, Compiles: true, VersionScript: versionScript})
		found.Installs = append(found.Installs, lang.Install{Dir: dir, Setup: runner.setup(), OnlyDownloads: true, Manifest: pomXML})
	}
	for _, dir := range gradleBuilds(tree) {
		if slices.ContainsFunc(roots, func(root string) bool { return pathset.Within(dir, root) || pathset.Within(root, dir) }) {
			continue
		}
		found.Units = append(found.Units, testcmd.Unit{Runner: gradle{Wrapped: tree.Has(dir, "gradlew")}, Dir: dir, Compiles: true, VersionScript: versionScript})
		found.Installs = append(found.Installs, lang.Install{Dir: dir, Setup: "sh ~/" + gradleFile + " fetch", OnlyDownloads: true})
	}
	return found
}

// gradleBuilds leaves out a build with no tests in Java, and a build inside another project that this host could not set up.
func gradleBuilds(tree *lang.Tree) []string {
	return slices.DeleteFunc(lang.Outermost(tree.Folders(GradleFiles...)), func(dir string) bool {
		tests := tree.Matching(layout.Tests.Has)
		return path.Base(dir) == "android" || dir != "." && !tree.HasProgram("gradle") || !slices.ContainsFunc(tests, func(file string) bool { return pathset.Within(file, dir) })
	})
}

// modulesOf lists the folders that a build always has, below its own. A profile's modules are not among them.
func modulesOf(tree *lang.Tree, root string) []string {
	dirs := []string{root}
	for i := 0; i < len(dirs); i++ {
		for _, module := range parse(string(tree.Read(dirs[i], pomXML))).all("modules", "module") {
			dir := path.Join(dirs[i], module.text)
			if tree.Has(dir, pomXML) && pathset.Within(dir, root) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs[1:]
}

// selectsMethods is false of the Surefire that Maven takes when none is named: it misreads a list of methods.
func selectsMethods(tree *lang.Tree, root string) bool {
	project := parse(string(tree.Read(root, pomXML)))
	for _, plugin := range project.plugins() {
		if version := project.expand(plugin.value("version")); plugin.value("artifactId") == surefire && version != "" {
			return !strings.HasPrefix(version, "2.") || strings.HasPrefix(version, "2.2")
		}
	}
	parent := project.value("parent", "artifactId")
	return parent != "" && parent != "oss-parent"
}

// Measured implements lang.Quality.
func (Language) Measured() bool { return false }

// Functions implements lang.Quality.
func (Language) Functions(_, _ string) []measure.Function { return nil }

// Imports implements lang.Quality.
func (Language) Imports(string, map[string][]byte) []measure.Import { return nil }

// Analysers implements lang.Quality.
func (Language) Analysers() []measure.Analyser { return nil }

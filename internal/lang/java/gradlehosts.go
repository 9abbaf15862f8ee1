package java

import (
	"archive/zip"
	"context"
	_ "embed"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"proofmill/internal/sandbox/registry"
)

var (
	//go:embed gradle.sh
	gradleScript string
	//go:embed init.gradle
	gradleInit string

	// sourceClasses hold the addresses from which Gradle gets libraries, plugins and other versions of itself.
	sourceClasses = []string{"ArtifactRepositoryContainer.class", "BaseRepositoryFactory.class", "DistributionLocator.class"}
	address       = regexp.MustCompile(`https://[a-z0-9.-]+`)
)

// askGradle reads the host's installation, since starting Gradle takes ten seconds.
func askGradle(context.Context) (s registry.Settings) {
	s.Write(trustFile, trust)
	s.Write(gradleFile, gradleScript)
	s.Write(".m2/init.gradle", gradleInit)
	program, err := exec.LookPath("gradle")
	if err != nil {
		return s
	}
	program, _ = filepath.EvalSymlinks(program) // it was just found
	for _, folder := range []string{"lib", "lib/plugins"} {
		jars, _ := filepath.Glob(filepath.Join(program, "../..", folder, "gradle-*.jar")) // the pattern is well formed
		for _, jar := range jars {
			allowSourcesIn(&s, jar)
		}
	}
	return s
}

func allowSourcesIn(s *registry.Settings, file string) {
	jar, err := zip.OpenReader(file)
	if err != nil {
		return
	}
	defer func() { _ = jar.Close() }()
	for _, class := range jar.File {
		if slices.Contains(sourceClasses, path.Base(class.Name)) {
			content, _ := fs.ReadFile(jar, class.Name) // one that cannot be read names nothing
			for _, found := range address.FindAll(content, -1) {
				s.Allow(string(found))
			}
		}
	}
}

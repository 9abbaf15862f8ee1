package toolchains

import (
	"archive/zip"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"proofmill/internal/lang/java"
	"proofmill/internal/sandbox/registry"
)

var (
	// sourceClasses hold the addresses from which Gradle gets libraries, plugins and other versions of itself.
	sourceClasses = []string{"ArtifactRepositoryContainer.class", "BaseRepositoryFactory.class", "DistributionLocator.class"}
	address       = regexp.MustCompile(`https://[a-z0-9.-]+`)
)

// askGradle reads the host's installation, since starting Gradle takes ten seconds.
func askGradle(ctx context.Context) (s registry.Settings) {
	for name, text := range java.GradleHomeFiles() {
		s.Write(name, text)
	}
	program, err := registry.LookPath(ctx, "gradle")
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
			content, _ := fs.ReadFile(jar, class.Name) // a class that cannot be read names nothing
			for _, found := range address.FindAll(content, -1) {
				s.Allow(string(found))
			}
		}
	}
}

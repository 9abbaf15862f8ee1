package toolchains

import (
	"archive/zip"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"proofmill/internal/lang/java"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
)

func javaTools() sandbox.Tools {
	return sandbox.Tools{Managers: []registry.Manager{
		{
			Kind: "maven", Files: []string{"pom.xml"}, Words: []string{"mvn", "mvnw"},
			Ask: askMaven, Versions: askedWith("mvn", "GROUP:ARTIFACT", `\w[\w-]*(?:\.[\w-]+)*:\w[\w.-]*`),
		},
		{Kind: "gradle", Files: java.GradleFiles, Words: []string{"gradle", "gradlew"}, Ask: askGradle},
	}}
}

// askMaven passes on the mirrors and repositories of the operator's settings, and none of their servers' passwords.
func askMaven(ctx context.Context) (s registry.Settings) {
	home := mavenHome(ctx)
	var own []string
	for _, file := range []string{filepath.Join(os.Getenv("HOME"), ".m2", "settings.xml"), filepath.Join(home, "conf", "settings.xml")} {
		text, _ := os.ReadFile(file) // most operators have none
		own = append(own, string(text))
	}
	allow := func(address string) string { return s.Allow(os.ExpandEnv(strings.ReplaceAll(address, "${env.", "${"))) }
	files, usesCentral := java.MavenHomeFiles(own, allow)
	if usesCentral {
		s.Allow(central(home))
		s.Set(registry.WithoutCredentials(os.Getenv(centralVariable)), centralVariable)
	}
	for name, text := range files {
		s.Write(name, text)
	}
	return s
}

// mavenHome starts Maven only where a version manager's shim hides it.
func mavenHome(ctx context.Context) string {
	program, _ := registry.LookPath(ctx, "mvn") // without Maven, set-up says so
	program, _ = filepath.EvalSymlinks(program)
	if home := filepath.Dir(filepath.Dir(program)); central(home) != "" {
		return home
	}
	_, rest, _ := strings.Cut(registry.Output(ctx, nil, "mvn", "-B", "--version"), "Maven home: ")
	home, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(home)
}

// central returns the repository that an installation uses by itself. Up to 3.9 the POM that all others inherit
// spells it out. Later it is a property, whose default is in a class of 3.10 and in the config of 4.
func central(home string) string {
	jars, _ := filepath.Glob(filepath.Join(home, "lib", "maven-model-builder*.jar")) // the pattern is well formed
	if !filepath.IsAbs(home) || len(jars) == 0 {
		return ""
	}
	jar, err := zip.OpenReader(jars[0])
	if err != nil {
		return ""
	}
	defer func() { _ = jar.Close() }()
	// A file that is absent names nothing.
	inherited, _ := fs.ReadFile(jar, "org/apache/maven/model/pom-4.0.0.xml")
	if listed := java.FirstRepository(string(inherited)); strings.Contains(listed, "://") {
		return listed
	}
	class, _ := fs.ReadFile(jar, "org/apache/maven/model/interpolation/ModelInterpolator.class")
	properties, _ := os.ReadFile(filepath.Join(home, "conf", "maven-system.properties"))
	return cmp.Or(os.Getenv(centralVariable), anyAddress.FindString(centralProperty.FindString(string(properties))), string(address.Find(class)))
}

// centralVariable moves that repository, from Maven 3.10 on.
const centralVariable = "MAVEN_REPO_CENTRAL"

var (
	centralProperty = regexp.MustCompile(`(?m)^maven\.repo\.central\s*=.*`)
	anyAddress      = regexp.MustCompile(`https?://[^\s}]+`)
)

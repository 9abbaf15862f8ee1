package java

import (
	"archive/zip"
	"context"
	_ "embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
)

// repositoryVariable names the folder of the cache that is Maven's local repository.
const repositoryVariable = "MAVEN_REPOSITORY"

// Where a command finds our scripts in its home.
const (
	fetchFile  = ".m2/mvn-fetch"
	gradleFile = ".m2/gradle"
	trustFile  = ".m2/trust"
)

var (
	//go:embed mavenrc.sh
	mavenrc string
	//go:embed fetch.sh
	fetch string
	//go:embed trust.sh
	trust string
)

// Tools implements lang.Projects.
func (Language) Tools() sandbox.Tools {
	return sandbox.Tools{Managers: []registry.Manager{
		{Kind: "maven", Files: []string{pomXML}, Words: []string{"mvn", "mvnw"}, Ask: askMaven},
		{Kind: "gradle", Files: gradleFiles, Words: []string{"gradle", "gradlew"}, Ask: askGradle},
	}}
}

// askMaven passes on the mirrors and repositories of the operator's settings, and none of their servers' passwords.
func askMaven(ctx context.Context) (s registry.Settings) {
	home := mavenHome(ctx)
	settings := element{name: "settings", children: []element{leaf("localRepository", "${env."+repositoryVariable+"}"), proxies()}}
	mirrors, profiles := element{name: "mirrors"}, element{name: "profiles"}
	for _, file := range []string{filepath.Join(os.Getenv("HOME"), ".m2", "settings.xml"), filepath.Join(home, "conf", "settings.xml")} {
		text, _ := os.ReadFile(file) // most operators have none
		own := parse(string(text))
		for _, mirror := range own.all("mirrors", "mirror") {
			if mirror.value("blocked") != "true" {
				mirrors.children = append(mirrors.children, allowed(&s, mirror))
			}
		}
		profiles.children = append(profiles.children, activeProfiles(&s, own)...)
	}
	if !slices.ContainsFunc(mirrors.children, mirrorsCentral) {
		s.Allow(central(home))
	}
	settings.children = append(settings.children, mirrors, profiles)
	s.Write(".m2/settings.in", settings.String()+"\n")
	s.Write(".mavenrc", mavenrc)
	s.Write(trustFile, trust)
	s.Write(fetchFile, strings.Replace(fetch, "MVN_WITH_FLAGS", mvn, 1))
	return s
}

func leaf(name, text string) element { return element{name: name, text: text} }

// proxies leaves the port for mavenrc.sh to fill in, as it differs for each command.
func proxies() element {
	all := element{name: "proxies"}
	for _, protocol := range []string{"https", "http"} {
		all.children = append(all.children, element{name: "proxy", children: []element{
			leaf("id", protocol), leaf("protocol", protocol), leaf("host", "127.0.0.1"), leaf("port", "@PORT@"), leaf("nonProxyHosts", "localhost|127.0.0.1"),
		}})
	}
	return all
}

// allowed lets set-up download from a mirror or a repository, and returns it without credentials.
func allowed(s *registry.Settings, source element) element {
	source.children = slices.Clone(source.children)
	for i, child := range source.children {
		if child.name == "url" {
			source.children[i].text = s.Allow(os.ExpandEnv(strings.ReplaceAll(child.text, "${env.", "${")))
		}
	}
	return source
}

func mirrorsCentral(mirror element) bool {
	of := strings.Split(strings.ReplaceAll(mirror.value("mirrorOf"), " ", ""), ",")
	return !slices.Contains(of, "!central") && (slices.Contains(of, "central") || slices.Contains(of, "*") || slices.Contains(of, "external:*"))
}

// activeProfiles keeps only the repositories of each, since its properties may be secrets.
func activeProfiles(s *registry.Settings, settings element) (kept []element) {
	for _, profile := range settings.all("profiles", "profile") {
		listed := slices.ContainsFunc(settings.all("activeProfiles", "activeProfile"), func(e element) bool { return e.text == profile.value("id") })
		if !listed && profile.value("activation", "activeByDefault") != "true" {
			continue
		}
		parts := []element{profile.first("id"), {name: "activation", children: []element{leaf("activeByDefault", "true")}}}
		for _, list := range slices.Concat(profile.all("repositories"), profile.all("pluginRepositories")) {
			sources := element{name: list.name}
			for _, source := range list.children {
				sources.children = append(sources.children, allowed(s, source))
			}
			parts = append(parts, sources)
		}
		kept = append(kept, element{name: "profile", children: parts})
	}
	return kept
}

// mavenHome starts Maven only where a version manager's shim hides it.
func mavenHome(ctx context.Context) string {
	program, _ := exec.LookPath("mvn") // without one, set-up says so
	program, _ = filepath.EvalSymlinks(program)
	if home := filepath.Dir(filepath.Dir(program)); central(home) != "" {
		return home
	}
	_, rest, _ := strings.Cut(registry.Output(ctx, nil, "mvn", "-B", "--version"), "Maven home: ")
	home, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(home)
}

// central returns the repository that an installation uses by itself, from the POM that all others inherit.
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
	inherited, _ := fs.ReadFile(jar, "org/apache/maven/model/pom-4.0.0.xml") // one that is absent names nothing
	return parse(string(inherited)).value("repositories", "repository", "url")
}

package java

import (
	_ "embed"
	"slices"
	"strings"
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
	//go:embed gradle.sh
	gradleScript string
	//go:embed init.gradle
	gradleInit string
)

// GradleHomeFiles are what Gradle's set-up and tests need in their home folder.
func GradleHomeFiles() map[string]string {
	return map[string]string{trustFile: trust, gradleFile: gradleScript, ".m2/init.gradle": gradleInit}
}

// MavenHomeFiles are what Maven's set-up and tests need in their home folder. Of the texts of the operator's settings
// they keep the mirrors and repositories, each with the address that allow returns, and none of the servers' passwords.
func MavenHomeFiles(operators []string, allow func(address string) string) (files map[string]string, usesCentral bool) {
	mirrors, profiles := element{name: "mirrors"}, element{name: "profiles"}
	for _, text := range operators {
		own := parse(text)
		for _, mirror := range own.all("mirrors", "mirror") {
			if mirror.value("blocked") != "true" {
				mirrors.children = append(mirrors.children, allowed(allow, mirror))
			}
		}
		profiles.children = append(profiles.children, activeProfiles(allow, own)...)
	}
	settings := element{name: "settings", children: []element{leaf("localRepository", "${env."+repositoryVariable+"}"), proxies(), mirrors, profiles}}
	return map[string]string{
		".m2/settings.in": settings.String() + "\n", ".mavenrc": mavenrc, trustFile: trust, fetchFile: strings.Replace(fetch, "MVN_WITH_FLAGS", mvn, 1),
	}, !slices.ContainsFunc(mirrors.children, mirrorsCentral)
}

// FirstRepository returns the address of the first repository that a POM lists.
func FirstRepository(pom string) string { return parse(pom).value("repositories", "repository", "url") }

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
func allowed(allow func(string) string, source element) element {
	source.children = slices.Clone(source.children)
	for i, child := range source.children {
		if child.name == "url" {
			source.children[i].text = allow(child.text)
		}
	}
	return source
}

func mirrorsCentral(mirror element) bool {
	of := strings.Split(strings.ReplaceAll(mirror.value("mirrorOf"), " ", ""), ",")
	return !slices.Contains(of, "!central") && (slices.Contains(of, "central") || slices.Contains(of, "*") || slices.Contains(of, "external:*"))
}

// activeProfiles keeps only the repositories of each, since its properties may be secrets.
func activeProfiles(allow func(string) string, settings element) (kept []element) {
	for _, profile := range settings.all("profiles", "profile") {
		listed := slices.ContainsFunc(settings.all("activeProfiles", "activeProfile"), func(e element) bool { return e.text == profile.value("id") })
		if !listed && profile.value("activation", "activeByDefault") != "true" {
			continue
		}
		parts := []element{profile.first("id"), {name: "activation", children: []element{leaf("activeByDefault", "true")}}}
		for _, list := range slices.Concat(profile.all("repositories"), profile.all("pluginRepositories")) {
			sources := element{name: list.name}
			for _, source := range list.children {
				sources.children = append(sources.children, allowed(allow, source))
			}
			parts = append(parts, sources)
		}
		kept = append(kept, element{name: "profile", children: parts})
	}
	return kept
}

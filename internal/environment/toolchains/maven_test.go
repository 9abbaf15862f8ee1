package toolchains

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheOperatorsMirrorsPassWithoutCredentials(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", "")
	const settings = `<settings><servers><server><password>hidden</password></server></servers>
<mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://me:hidden@mirror.example/m2</url></mirror></mirrors>
<profiles><profile><id>on</id><properties><key>hidden</key></properties><repositories><repository><url>https://more.example/</url></repository></repositories></profile>
<profile><id>off</id><repositories><repository><url>https://hidden.example/</url></repository></repositories></profile></profiles>
<activeProfiles><activeProfile>on</activeProfile></activeProfiles></settings>`
	if err := os.CopyFS(filepath.Join(home, ".m2"), fstest.MapFS{"settings.xml": {Data: []byte(settings)}}); err != nil {
		t.Fatal(err)
	}
	s := askMaven(t.Context())
	written := s.HomeFiles[".m2/settings.in"]
	if strings.Contains(written, "hidden") || !strings.Contains(written, "<url>https://mirror.example/m2</url></mirror>") {
		t.Error(written)
	}
	if len(s.Sources) != 2 || s.Sources[0].URL != "https://mirror.example" || s.Sources[1].URL != "https://more.example" {
		t.Errorf("%+v", s.Sources)
	}
}

func TestEachLineOfMavenSaysWhereItsRepositoryIs(t *testing.T) {
	const pom, class = "org/apache/maven/model/pom-4.0.0.xml", "org/apache/maven/model/interpolation/ModelInterpolator.class"
	listing := func(url string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("<project><repositories><repository><url>" + url + "</url></repository></repositories></project>")}
	}
	recent := fstest.MapFS{pom: listing("${maven.repo.central}"), class: {Data: []byte("\x01\x00$https://b.example/m2\x01")}}
	for _, tc := range []struct {
		name                       string
		jar                        fstest.MapFS
		properties, variable, want string
	}{
		{"3.9", fstest.MapFS{pom: listing("https://a.example/m2")}, "", "https://unheeded.example", "https://a.example/m2"},
		{"3.10", recent, "", "", "https://b.example"},
		{"3.10, moved", recent, "", "https://own.example/m2", "https://own.example/m2"},
		{"4", fstest.MapFS{}, "# https://licence.example\nmaven.repo.central = ${env.MAVEN_REPO_CENTRAL:-https://c.example/m2}\n", "", "https://c.example/m2"},
	} {
		t.Setenv(centralVariable, tc.variable)
		var packed bytes.Buffer
		jar, home := zip.NewWriter(&packed), t.TempDir()
		if err := errors.Join(jar.AddFS(tc.jar), jar.Close()); err != nil {
			t.Fatal(err)
		}
		installed := fstest.MapFS{"lib/maven-model-builder-0.jar": {Data: packed.Bytes()}, "conf/maven-system.properties": {Data: []byte(tc.properties)}}
		if err := os.CopyFS(home, installed); err != nil {
			t.Fatal(err)
		}
		if got := central(home); got != tc.want {
			t.Errorf("Maven %s: %q, want %q", tc.name, got, tc.want)
		}
	}
}

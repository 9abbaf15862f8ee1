package toolchains

import (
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

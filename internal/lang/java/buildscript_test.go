package java

import (
	"maps"
	"strings"
	"testing"

	"proofmill/internal/lang"
)

const buildScript = "plugins { id 'java' }\nversion = '1.0'\ndependencies {\n  implementation 'a.b:c:1'\n}\ntest {\n  useJUnitPlatform()\n}\n"

func TestOnlyPlainLinesOfAGradleScriptMayChange(t *testing.T) {
	for _, tc := range []struct {
		old, now string
		kept     bool
	}{
		{"'a.b:c:1'", "'a.b:c:2'\n  testImplementation(platform(\"d:e:3\"))\n  api libs.guava\n", true},
		{"'1.0'", "'1.1'\n\n// Soon.\ninclude ':a', ':b'", true},
		{"\n", "\r\n", true},
		{"plugins", "\uFEFFplugins", true},
		{"useJUnitPlatform()", "useJUnitPlatform()\n  exclude 'a:b'", false},
		{"'a.b:c:1'", "\"a.b:c:${test.enabled = false}\"", false},
		{"'a.b:c:1'", "'a.b:c:1'; test.enabled = false", false},
	} {
		after := strings.ReplaceAll(buildScript, tc.old, tc.now)
		got := Language{}.KeepSettings(lang.Edit{File: "app/build.gradle", Before: buildScript, After: after})
		if (got.Content == after) != tc.kept || (got.Keys == nil) != tc.kept {
			t.Errorf("%q: %+v", tc.now, got)
		}
	}
	if got := (Language{}).Dependencies("build.gradle", []byte(buildScript)); !maps.Equal(got, map[string]string{"a.b:c": "1"}) {
		t.Error(got)
	}
}

func FuzzGradleScript(f *testing.F) {
	f.Add(buildScript)
	f.Fuzz(func(t *testing.T, text string) {
		gradleDependencies([]byte(text))
		if kept := keepLogic(lang.Edit{File: "build.gradle", Before: text, After: text + "\ntest.enabled = false"}); kept.Content != text {
			t.Errorf("%+v", kept)
		}
	})
}

package manifest

import (
	"maps"
	"slices"
	"testing"
)

var manifests = []struct {
	file, content string
	want          map[string]string
}{
	{GoMod, "module m\nrequire a.b/c v1.0.0\nreplace a.b/c => ../c\n", map[string]string{"a.b/c": "v1.0.0 => ../c"}},
	{Package, "\uFEFF" + `{"dependencies":{"a":"^1"},"devDependencies":{"b":"2"}}`, map[string]string{"a": "^1", "b": "2"}},
	{Cargo, "[dependencies]\na = {version = \"1\"}\n[target.unix.dev-dependencies]\nb = \"2\"\n", map[string]string{"a": "1", "b": "2"}},
	{PyProject, "[project]\ndependencies = [\"a>=1\"]\n[dependency-groups]\ndev = [\"b\"]\n", map[string]string{"a": ">=1", "b": "*"}},
	{"requirements-dev.txt", "# tools\r\n-r base.txt\r\na==1 # pinned\r\n", map[string]string{"a": "==1"}},
	{Package, "{", map[string]string{}},
}

func TestDependencies(t *testing.T) {
	for _, tc := range manifests {
		if got := Dependencies(tc.file, []byte(tc.content)); !maps.Equal(got, tc.want) {
			t.Errorf("%s: %v", tc.file, got)
		}
	}
}

func TestRestoreKeepsDependenciesAndHarmlessScripts(t *testing.T) {
	before := `{"scripts":{"test":"jest"}}`
	after := `{"dependencies":{"a":"1"},"jest":{"bail":1},"scripts":{"pretest":"x","preview":"y","test":"true"}}`
	restored, keys := Restore(Package, []byte(before), []byte(after))
	if string(restored) != `{"dependencies":{"a":"1"},"scripts":{"preview":"y","test":"jest"}}` ||
		!slices.Equal(keys, []string{"jest", "scripts.pretest", "scripts.test"}) {
		t.Errorf("restored %s, keys %q", restored, keys)
	}
}

func FuzzRestore(f *testing.F) {
	for _, tc := range manifests {
		f.Add(tc.content, "[tool.pytest.ini_options]\naddopts = \"-x\"\n")
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, file := range []string{Package, PyProject, Cargo, GoMod} {
			Dependencies(file, []byte(after))
			restored, _ := Restore(file, []byte(before), []byte(after))
			if _, keys := Restore(file, []byte(before), restored); len(keys) > 0 {
				t.Errorf("%s: %q is still changed in %s", file, keys, restored)
			}
		}
	})
}

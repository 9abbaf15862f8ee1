package all_test

import (
	"testing"

	"proofmill/internal/lang"
)

func TestAProjectKnowsTheProjectsThatDependOnIt(t *testing.T) {
	for changed, repository := range map[string]files{
		"core/a.js": {
			"package.json": `{"workspaces": ["*"]}`, "core/package.json": `{"name": "core"}`, "other/package.json": `{"name": "other"}`, "other/a.test.js": "",
			"mid/package.json": `{"name": "mid", "dependencies": {"core": "*"}}`, "app/package.json": `{"name": "app", "dependencies": {"mid": "*"}}`, "app/a.test.js": "",
		},
		"core/tested-by-the-root.js": {
			"package.json": `{"workspaces": ["*"], "scripts": {"test": "vitest"}}`, "core/package.json": `{"name": "core"}`, "core/a.test.js": "",
			"mid/package.json": `{"name": "mid", "dependencies": {"core": "*"}}`,
			"app/package.json": `{"name": "app", "scripts": {"test": "jest"}, "dependencies": {"mid": "*", "jest": "30"}}`, "app/a.test.js": "",
		},
		"core/a.go": {
			"core/go.mod": "module x/core\n", "other/go.mod": "module x/other\n", "other/a_test.go": "",
			"app/go.mod": "module x/app\nrequire x/core v0.0.0\n", "app/a_test.go": "",
		},
		"core/src/lib.rs": {
			"core/Cargo.toml": "[package]\nname = 'core'\n", "other/Cargo.toml": "[package]\nname = 'other'\n", "other/src/lib.rs": "",
			"app/Cargo.toml": "[package]\nname = 'app'\n[dependencies]\ncore = {path = '../core'}\n", "app/src/lib.rs": "",
		},
		"core/a.py": {
			"core/pyproject.toml": "[project]\nname = 'My_Core'\n", "other/pyproject.toml": "[project]\nname = 'other'\n", "other/test_a.py": "",
			"app/pyproject.toml": "[project]\nname = 'app'\ndependencies = ['my-core>=1']\n", "app/test_a.py": "",
		},
	} {
		if got := repository.detect(&lang.Tree{}).Dependents([]string{changed}); len(got) != 1 || got[0].Dir != "app" {
			t.Errorf("%s: %+v", changed, got)
		}
	}
}

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var goExample = regexp.MustCompile("(?s)```go\n// (\\S+)\n(.*?)```")

func TestTheContributorsExamplesCompile(t *testing.T) {
	page := manual(t)["CONTRIBUTING.md"]
	examples := goExample.FindAllStringSubmatch(page, -1)
	if len(examples) < 3 || len(examples) != strings.Count(page, "```go") {
		t.Fatalf("%d examples name their file", len(examples))
	}
	dir := t.TempDir()
	replace := map[string]string{}
	arguments := []string{"build", "-overlay", filepath.Join(dir, "overlay.json")}
	write := func(name string, content []byte) string {
		name = filepath.Join(dir, name)
		if err := os.WriteFile(name, content, 0o644); err != nil {
			t.Fatal(err)
		}
		return name
	}
	for _, example := range examples {
		replace[example[1]] = write(filepath.Base(example[1]), []byte(example[2]))
		arguments = append(arguments, "./"+filepath.Dir(example[1]))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	write("overlay.json", overlay)
	build := exec.Command("go", arguments...)
	build.Dir = "../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

package yamlfile_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"proofmill/internal/config/yamlfile"
)

type settings struct {
	Name  string            `yaml:"name"`
	Wait  time.Duration     `yaml:"wait"`
	Paths []string          `yaml:"paths"`
	Env   map[string]string `yaml:"env"`
}

const clean = "name: |\n  two\n  lines\nwait: 90s\npaths: [a, b]\nenv: {PORT: 80}\n"

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	want := settings{"two\nlines\n", 90 * time.Second, []string{"a", "b"}, map[string]string{"PORT": "80"}}
	for how, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "a byte-order mark": "\ufeff" + clean,
		"blank lines and a document marker": "\n\n---\n" + clean + "\n\n", "a comment first": "# Ours\n" + clean,
		"UTF-16": "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		var got settings
		if _, err := yamlfile.Decode("f.yml", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", how, got, err)
		}
	}
}

func TestEachProblemHasItsLineAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\nPath: [b]":                              `f.yml:2: unknown key "Path"; write "paths"`,
		"wait: 90\nname: [a]":                             `f.yml:2: "name" has the wrong kind of value`,
		"\nwait: soon":                                    `f.yml:2: "wait" has the wrong kind of value; write a duration with its unit`,
		"name: a\nname: b":                                "f.yml:2:",
		"name: a\n---\nname: b":                           "f.yml:3: a second YAML document",
		"paths: !vendor/**":                               `f.yml:1: YAML reads "!vendor/**" as a tag`,
		"\nname: ! grep TODO":                             "f.yml:2: YAML reads \"!\" as a tag",
		"env:\n  a:\u00a0b\n  c: d":                       "f.yml:2: this line has a no-break space",
		"name: caf\xe9":                                   "save it as UTF-8",
		"paths: " + strings.Repeat("[", 100_000):          "nesting is deeper than 32",
		"paths: [&a x" + strings.Repeat(", *a", 17) + "]": "more than 16 aliases",
		strings.Repeat("#", yamlfile.MaxSize+1):           "larger than 256 KiB",
	} {
		if _, err := yamlfile.Decode("f.yml", []byte(text), &settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(clean)
	f.Add("paths: ! ")
	f.Add("env: &e {a: b}\n<<: *e\npaths:\n  - 1\n  - ? x")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := yamlfile.Decode("f.yml", []byte(text), &settings{}); err != nil && len(yamlfile.Problems(err)) == 0 {
			t.Errorf("an error with no place: %v", err)
		}
	})
}

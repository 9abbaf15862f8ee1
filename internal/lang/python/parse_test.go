package python

import (
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/testkit/testenv"
)

// description is what testdata/describe.py prints of a file.
type description struct {
	Functions                              []string
	Returns, Branches, Orderings, Products int
}

func describe(file *parsed.File) (d description) {
	for _, function := range file.Functions {
		words := []string{function.Name}
		for _, parameter := range function.Parameters {
			words = append(words, parameter.Name)
		}
		d.Functions = append(d.Functions, strings.Join(words, " "))
	}
	for _, statement := range file.Statements {
		if statement.Returns() {
			d.Returns++
		} else if statement.Branches() {
			d.Branches++
		}
	}
	for _, operator := range file.Operators {
		if operator.Kind == parsed.Ordering {
			d.Orderings++
		} else if file.Tokens.Is(operator.Token, "*", "/", "//", "-") {
			d.Products++
		}
	}
	return d
}

func TestTheParserAgreesWithPythonsOwn(t *testing.T) {
	modules := strings.Fields("argparse asyncio.tasks calendar colorsys dataclasses difflib fractions ipaddress statistics tarfile textwrap")
	out, err := exec.Command(testenv.Need(t, "python3"), append([]string{"testdata/describe.py"}, modules...)...).Output()
	var files map[string]description
	if err != nil || json.Unmarshal(out, &files) != nil || len(files) != len(modules) {
		t.Fatalf("%v: %s", err, out)
	}
	for path, want := range files {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(parseFile(path, string(text))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", path, got, want)
		}
	}
}

func TestAnOverloadIsOnlyAType(t *testing.T) {
	file := parseFile("a.py", `class A:
    @t.overload
    @staticmethod
    def f(a: int = 1) -> int: ...
    @overload
    async def f(a: str = "a"):
        pass
    @staticmethod
    def f(a=2):
        return a
    def g(self): ...
`)
	if got := describe(file).Functions; !reflect.DeepEqual(got, []string{"f a", "g self"}) {
		t.Errorf("the functions are %q", got)
	}
	if len(file.Literals) != 1 || !file.Tokens.Is(file.Literals[0].Token, "2") {
		t.Errorf("the literals are %+v", file.Literals)
	}
}

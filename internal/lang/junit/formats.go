package junit

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	yamlparser "github.com/goccy/go-yaml/parser"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/net/html/charset"
	shellsyntax "mvdan.cc/sh/v3/syntax"

	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
)

var (
	// withComments are the JSON files whose readers take comments and trailing commas.
	withComments = pathset.Named(`(?:^|/)(?:[tj]sconfig[^/]*|\.eslintrc|biome|deno|turbo|rush|typedoc|api-extractor|\.?devcontainer|\.?oxlintrc|cspell)\.json$`, `(?:^|/)\.(?:vscode|devcontainer|zed)/`)
	// templated text is no data until it is filled in.
	templated = regexp.MustCompile(`(?:^|[^$])\{\{|\{%|<%`)
	inLine    = regexp.MustCompile(`^\[?(\d+):|on line (\d+)`)
)

// maxDepth keeps the parsers that recurse from a file that is nothing but brackets.
const maxDepth = 1000

// Check implements lang.Parser, for data and for shell scripts.
func (Language) Check(file, text string) (*lang.SyntaxError, bool) {
	parse := parsers[path.Ext(file)]
	if parse == nil || withComments.Has(file) || nestsTooDeeply(text) {
		return nil, false
	}
	line, err := parse(strings.TrimPrefix(text, "\uFEFF"))
	if err == nil || templated.MatchString(text) {
		return nil, err == nil
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	if at := inLine.FindStringSubmatch(message); line == 0 && at != nil {
		line, _ = strconv.Atoi(at[1] + at[2])
	}
	return &lang.SyntaxError{Line: line, Message: message}, true
}

func nestsTooDeeply(text string) bool {
	depth := 0
	return strings.ContainsFunc(text, func(r rune) bool {
		if strings.ContainsRune("([{", r) {
			depth++
		} else if strings.ContainsRune(")]}", r) {
			depth = max(0, depth-1)
		}
		return depth > maxDepth
	})
}

// parsers return a line only where their message has none.
var parsers = map[string]func(text string) (line int, err error){
	".json": parseJSON, ".yml": parseYAML, ".yaml": parseYAML, ".toml": parseTOML, ".xml": parseXML, ".svg": parseXML, ".sh": parseShell, ".bash": parseShell,
}

func parseJSON(text string) (int, error) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if at, placed := errors.AsType[*json.SyntaxError](err); placed {
		return 1 + strings.Count(text[:max(0, at.Offset-1)], "\n"), err
	}
	return 0, err
}

func parseYAML(text string) (int, error) {
	_, err := yamlparser.ParseBytes([]byte(strings.ReplaceAll(text, "\r\n", "\n")), 0, yamlparser.AllowDuplicateMapKey())
	return 0, err
}

func parseTOML(text string) (line int, err error) {
	err = toml.Unmarshal([]byte(text), new(map[string]any))
	if at, placed := errors.AsType[*toml.DecodeError](err); placed {
		line, _ = at.Position()
	}
	return line, err
}

func parseXML(text string) (int, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader, decoder.Entity = charset.NewReaderLabel, xml.HTMLEntity
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) || err != nil && strings.Contains(text, "<!ENTITY") {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
	}
}

func parseShell(text string) (int, error) {
	if strings.Contains(strings.SplitN(text, "\n", 2)[0], "zsh") {
		return 0, nil
	}
	_, err := shellsyntax.NewParser().Parse(strings.NewReader(text), "")
	return 0, err
}

package cmake

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
)

// programs finds the file in which a test is written, which CTest does not say:
// its listing gives a test's command, and CMake's file API gives a program's sources.
type programs struct {
	site testcmd.Site
	// commands are by test.
	commands map[string][]string
	// sources are the files of tests, by target and by the name of its program.
	sources  map[string][]string
	tracked  map[string]bool
	outlines map[string]lang.Outline
}

// readPrograms makes do with what it can read, since a test with no file still has its result.
func readPrograms(site testcmd.Site) *programs {
	p := &programs{site: site, commands: map[string][]string{}, sources: map[string][]string{}, tracked: map[string]bool{}, outlines: map[string]lang.Outline{}}
	for _, file := range site.Files {
		p.tracked[file] = true
	}
	var listing struct {
		Tests []struct {
			Name    string
			Command []string
		}
	}
	data, _ := site.ReadScratch(listingFile)
	_ = json.Unmarshal(data, &listing)
	for _, test := range listing.Tests {
		p.commands[test.Name] = test.Command
	}
	data, _ = site.ReadScratch(targetsFile)
	for targets := json.NewDecoder(bytes.NewReader(data)); ; {
		var target struct {
			Name, NameOnDisk string
			Sources          []struct{ Path string }
		}
		if targets.Decode(&target) != nil {
			return p
		}
		var files []string
		for _, source := range target.Sources {
			if file := path.Join(site.Dir, source.Path); p.isTest(file) && !strings.HasPrefix(path.Ext(file), ".h") {
				files = append(files, file)
			}
		}
		p.sources[target.Name], p.sources[target.NameOnDisk] = files, files
	}
}

func (p *programs) isTest(file string) bool {
	return p.tracked[file] && (layout.Tests.Has(file) || lang.TestFolderOf(file) != "")
}

// ofTest prefers the sources of the test's program to a script or an input that its command names.
func (p *programs) ofTest(name string) string {
	command := p.commands[name]
	for _, word := range command {
		if file := p.ofProgram(word, name); file != "" && path.IsAbs(word) {
			return file
		}
	}
	for _, word := range command {
		if file := strings.TrimPrefix(word, p.site.Root+"/"); p.isTest(file) {
			return file
		}
	}
	return ""
}

// ofProgram returns the source that defines a test, or else the one that has its name, or else the first that holds tests.
func (p *programs) ofProgram(program, test string) string {
	files := p.sources[path.Base(program)]
	// GoogleTest's parameters stand around the name, as in Sizes/Stack.Grows/3.
	names := append(strings.Split(test, "/"), test)
	for _, fits := range []func(file string) bool{
		func(file string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return len(p.outline(file).Definitions[name]) > 0 })
		},
		func(file string) bool { return strings.TrimSuffix(path.Base(file), path.Ext(file)) == test },
		func(file string) bool { return len(p.outline(file).Definitions) > 0 },
		func(file string) bool { return p.outline(file).HoldsTests },
		func(string) bool { return true },
	} {
		if at := slices.IndexFunc(files, fits); at >= 0 {
			return files[at]
		}
	}
	return ""
}

func (p *programs) outline(file string) lang.Outline {
	outline, read := p.outlines[file]
	if !read {
		text, _ := p.site.Read(file) // one that cannot be read defines nothing
		outline = Language{}.Outline(file, string(text))
		p.outlines[file] = outline
	}
	return outline
}

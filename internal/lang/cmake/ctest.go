package cmake

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// ctest is one build, and CTest in it.
type ctest struct {
	Ninja bool
	// Options are the project's own switches for its tests.
	Options []string
	// Downloads is set when configuring fetches other projects, which only set-up may do.
	Downloads bool
}

func (c ctest) Command() string {
	return "cmake -B build " + c.switches() + " && cmake --build build && ctest --test-dir build"
}

// SandboxCommand implements testcmd.Respelled. It builds outside the checkout, with what set-up has downloaded.
func (c ctest) SandboxCommand(dir string) string {
	build := "~/" + shell.Quote(path.Join("build", dir))
	return c.configure(build, dir) + " && cmake --build " + build + " && ctest --test-dir " + build + " --output-on-failure"
}

// switches asks for a debug build, since any other compiles assert away.
func (c ctest) switches() string {
	words := []string{"-DCMAKE_BUILD_TYPE=Debug"}
	for _, option := range c.Options {
		words = append(words, "-D"+option+"=ON")
	}
	return shell.Quote(words...)
}

// configure takes the build folder as a shell word.
func (c ctest) configure(build, dir string) string {
	script := "cmake -S . -B " + build + " --no-warn-unused-cli -DBUILD_TESTING=ON " + c.switches()
	if c.Ninja {
		script += " -G Ninja"
	}
	if c.Downloads {
		script += ` -DFETCHCONTENT_BASE_DIR="$` + downloadsVariable + `"/` + shell.Quote(path.Join(dir, "_deps"))
	}
	return script
}

// The files that a job leaves in the scratch folder.
const (
	outFolder   = "cmake"
	buildLog    = outFolder + "/log"
	builtMark   = outFolder + "/built"
	targetsFile = outFolder + "/targets"
	listingFile = outFolder + "/listing"
	reportFile  = outFolder + "/report"
)

// script builds in a new folder, so that nothing of another tree's passes for this one's. It builds on
// past an error, so that one broken program hides no other's tests.
const script = `out=%[1]s; build=$out/build
rm -rf "$out" && mkdir -p "$build/.cmake/api/v1/query" && : >"$build/.cmake/api/v1/query/codemodel-v2" || exit
%[2]s >"$out/log" 2>&1 || { cat "$out/log"; exit 1; }
cat "$build"/.cmake/api/v1/reply/target-*.json >"$out/targets" 2>/dev/null
{ cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" -- %[3]s 2>&1 && echo yes >"$out/built"; } | tee "$out/log"
ctest --test-dir "$build" --show-only=json-v1 >"$out/listing" 2>/dev/null
ctest --test-dir "$build" --output-on-failure --test-output-size-failed 65536 --output-junit "$out/report"%[4]s && [ -e "$out/built" ]`

// maxNames keeps a pattern within what CMake's regular expressions take.
const maxNames = 40

// Prepare runs every test unless some are named, since which tests a file has is known only after the build.
func (c ctest) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	configure, keepGoing, flags := c.configure(`"$build"`, site.Dir), "-k", ""
	if c.Downloads {
		configure += " -DFETCHCONTENT_FULLY_DISCONNECTED=ON"
	}
	if c.Ninja {
		keepGoing = "-k 0"
	}
	if site.Timeout > 0 {
		flags += fmt.Sprintf(" --timeout %.0f", max(site.Timeout.Seconds(), 1))
	}
	if count := len(selection.Names); !selection.All() && 0 < count && count <= maxNames {
		patterns := make([]string, count)
		for i, name := range selection.Names {
			patterns[i] = regexp.QuoteMeta(strings.TrimPrefix(name, suiteOf(site.Dir)+"::"))
		}
		// A program that was not built cannot list its tests, and has this one in their place.
		flags += " -R " + shell.Quote("^("+strings.Join(patterns, "|")+")$|"+notBuilt)
	}
	r := &reader{site: site, endings: map[string]string{}}
	return testcmd.Job{
		Script: fmt.Sprintf(script, shell.Quote(site.Scratch+"/"+outFolder), configure, keepGoing, flags), Watch: r.line, Running: r.running, Read: r.read,
	}
}

package ci

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/text/usertext"
)

// DevContainers are the files that describe a dev container.
var DevContainers = pathset.Named(`^\.devcontainer\.json$`, `^\.devcontainer/(?:[^/]+/)?devcontainer\.json$`)

// maxDevContainer keeps a parser that recurses from a file that is nothing but brackets.
const maxDevContainer = 64 << 10

// devContainer is the part of devcontainer.json that is read. A value of a type that the format does not allow is passed over.
type devContainer struct {
	Image                   string
	Features                map[string]any
	ContainerEnv, RemoteEnv map[string]any
	// These run in this order. Each is a script, a list of words, or an object of either.
	OnCreateCommand, UpdateContentCommand, PostCreateCommand any
}

// readDevContainer returns the repository's main dev container as a job that judges nothing, if it has one that can be read.
func readDevContainer(files map[string][]byte) []Job {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(file string) bool { return !DevContainers.Has(file) })
	if len(names) == 0 {
		return nil
	}
	file := ".devcontainer/devcontainer.json"
	if !slices.Contains(names, file) {
		file = names[0]
	}
	declared, ok := parseDevContainer(files[file])
	if !ok {
		return nil
	}
	job := Job{File: file, SetsUpAgent: true, Toolchains: declared.toolchains(), Env: declared.variables()}
	if image, known := substitute(declared.Image, nil); known {
		job.Image = image
	}
	for _, command := range []any{declared.OnCreateCommand, declared.UpdateContentCommand, declared.PostCreateCommand} {
		for _, script := range scriptsOf(command) {
			script, known := substitute(workspaceFolder.Replace(script), job.Env)
			job.Steps = append(job.Steps, Step{Run: usertext.Lines(script), Dir: ".", Unknown: !known})
		}
	}
	return []Job{job}
}

func parseDevContainer(content []byte) (declared devContainer, ok bool) {
	if len(content) > maxDevContainer {
		return declared, false
	}
	text, err := usertext.Decode(content)
	if err != nil {
		return declared, false
	}
	standard, err := hujson.Standardize([]byte(text + "\n")) // a last comment needs its line's end
	if err != nil {
		return declared, false
	}
	_ = json.Unmarshal(standard, &declared) // it goes on past a value of the wrong type
	return declared, true
}

// languageFeature matches the features that install one of config.ToolchainNames.
var languageFeature = regexp.MustCompile(`^(?:[\w.-]+/)*(node|python|go|rust|java|maven|gradle|cmake|uv|pnpm|yarn|bun)(?:[:@].*)?$`)

func (d devContainer) toolchains() map[string]Toolchain {
	toolchains := map[string]Toolchain{}
	for _, feature := range slices.Sorted(maps.Keys(d.Features)) {
		options := d.Features[feature]
		if object, isObject := options.(map[string]any); isObject {
			options = object["version"]
		}
		version, _ := options.(string)
		if named := languageFeature.FindStringSubmatch(feature); named != nil && Version(version) != "" {
			toolchains[named[1]] = Toolchain{Version: Version(version)}
		}
	}
	return toolchains
}

// variables leaves out those whose values only a developer's machine knows. A null in remoteEnv unsets one.
func (d devContainer) variables() map[string]string {
	env := map[string]string{}
	for _, block := range []map[string]any{d.ContainerEnv, d.RemoteEnv} {
		outer := maps.Clone(env)
		for name, value := range block {
			text, isText := value.(string)
			text, known := substitute(text, outer)
			if env[name] = text; !isText || !known {
				delete(env, name)
			}
		}
	}
	return env
}

// scriptsOf lists an object's commands by name, though a dev container runs them side by side.
func scriptsOf(command any) (scripts []string) {
	switch command := command.(type) {
	case string:
		return []string{command}
	case []any:
		words := make([]string, len(command))
		for i, word := range command {
			words[i], _ = word.(string)
		}
		return []string{shell.Quote(words...)}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(command)) {
			scripts = append(scripts, scriptsOf(command[name])...)
		}
	}
	return scripts
}

var (
	workspaceFolder = strings.NewReplacer("${containerWorkspaceFolder}", ".")
	// ownReference matches the format's own variables. Any other is the shell's.
	ownReference = regexp.MustCompile(`\$\{(?:(localEnv|env|containerEnv):([^:}]*)(:[^}]*)?|(?:local|container)WorkspaceFolder\w*|devcontainerId)\}`)
)

// substitute fills in the container's variables, and defaults. It reports false if the text needs anything else.
func substitute(text string, containerEnv map[string]string) (filled string, known bool) {
	known = !strings.Contains(text, "\x00")
	room := maxDevContainer // a long value that is named many times must not fill the memory
	filled = ownReference.ReplaceAllStringFunc(text, func(reference string) string {
		parts := ownReference.FindStringSubmatch(reference)
		value, has := containerEnv[parts[2]]
		if !has || parts[1] != "containerEnv" {
			value, has = strings.CutPrefix(parts[3], ":")
		}
		if room -= len(value); !has || room < 0 {
			known = false
			return reference
		}
		return value
	})
	return filled, known
}

// addDevContainer fills the gaps that the workflows leave. A job that tests has said where, and after which steps.
func (r *Recipe) addDevContainer(job Job, level string) {
	var commands []Command
	if len(r.Files) == 0 {
		commands = job.Commands()
	}
	r.add(job, commands, nil, level)
	r.addVariables(job.Env, job)
}

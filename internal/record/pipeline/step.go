package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config/yamlfile"
)

// Step is a node that pipelines share.
type Step struct {
	Description string           `yaml:"description"`
	Version     string           `yaml:"version"`
	Inputs      map[string]Input `yaml:"inputs"`
	Node        Node             `yaml:",inline"`
}

// Input is a value that a step takes. It is required unless it has a default.
type Input struct {
	Description string `yaml:"description"`
	Type        string `yaml:"type"`
	Default     any    `yaml:"default"`
}

// CheckSteps reports what is wrong with any step, used or not.
func (l Library) CheckSteps() error {
	var problems []error
	for _, name := range l.list("steps") {
		_, err := l.readStep(name, yamlfile.Place{})
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func (l Library) readStep(name string, usedAt yamlfile.Place) (*Step, error) {
	fileName, data := l.find("steps", name, false)
	if fileName == "" {
		return nil, usedAt.Problem(fmt.Sprintf("unknown step %q", name), yamlfile.Suggest(name, l.list("steps")))
	}
	step := &Step{}
	file, err := yamlfile.Decode(fileName, data, step)
	if err != nil {
		return nil, err
	}
	locate(&step.Node, file)
	problems := []error{checkDescription(name, step.Description, file)}
	if step.Version == "" {
		problems = append(problems, file.At().Problem("the step has no version", "add version: 1"))
	}
	if kind := step.Node.kind(); kind != "role" && kind != "run" && kind != "gates" || len(step.Node.edges()) > 0 {
		problems = append(problems, file.At().Problem("a step is one agent, command or set of gates, with no edges", "give it one of role, run and gates"))
	}
	for _, input := range slices.Sorted(maps.Keys(step.Inputs)) {
		declared, at := step.Inputs[input], file.At("inputs", input)
		if !slices.Contains(envelope.OutputTypes, declared.Type) {
			problems = append(problems, at.Problem(fmt.Sprintf("input %q has no known type", input), yamlfile.Suggest(declared.Type, envelope.OutputTypes)))
		} else if declared.Default != nil && !declared.accepts(declared.Default) {
			problems = append(problems, at.Problem(fmt.Sprintf("the default of %q is not a %s", input, declared.Type), "correct it"))
		}
	}
	return step, errors.Join(problems...)
}

func (in Input) accepts(value any) bool {
	switch value := value.(type) {
	case string:
		return in.Type == "string" || (value != "" && placeholder.FindString(value) == value)
	case bool:
		return in.Type == "boolean"
	case []any:
		return in.Type == "list"
	case uint64, int64, float64:
		return in.Type == "number"
	}
	return false
}

// applyStep turns a node that uses a step into that step, with its inputs as variables.
func (l Library) applyStep(node *Node) error {
	if node.kind() != "uses" {
		return nil
	}
	name, version, _ := strings.Cut(node.Uses, "@")
	step, err := l.readStep(name, node.at("uses"))
	if err != nil {
		return err
	}
	if strings.TrimPrefix(version, "v") != strings.TrimPrefix(step.Version, "v") {
		return node.at("uses").Problem(fmt.Sprintf("step %q is at version %s", name, step.Version), fmt.Sprintf("write uses: %s@%s", name, step.Version))
	}
	inputs, err := step.bind(node)
	if err != nil {
		return err
	}
	env := map[string]string{}
	var pairs []string
	for input, value := range inputs {
		env["INPUT_"+strings.ToUpper(strings.ReplaceAll(input, "-", "_"))] = Text(value)
		pairs = append(pairs, "${{ inputs."+input+" }}", Text(value))
	}
	fill := func(text string) string {
		return strings.NewReplacer(pairs...).Replace(placeholder.ReplaceAllString(text, "$${{ $1.$2 }}"))
	}
	for variable, value := range step.Node.Env {
		env[variable] = fill(value)
	}
	maps.Copy(env, node.Env)
	step.Node.Instructions = fill(step.Node.Instructions)
	node.fillFrom(&step.Node)
	node.Env = env
	delete(node.places, "uses")
	delete(node.places, "with")
	return nil
}

func (s *Step) bind(node *Node) (map[string]any, error) {
	known := slices.Sorted(maps.Keys(s.Inputs))
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(node.With)) {
		if !slices.Contains(known, name) {
			problems = append(problems, node.at("with").Problem(fmt.Sprintf("unknown input %q", name), yamlfile.Suggest(name, known)))
		}
	}
	inputs := map[string]any{}
	for _, name := range known {
		value, given := node.With[name]
		if !given {
			value = s.Inputs[name].Default
		}
		if !s.Inputs[name].accepts(value) {
			problems = append(problems, node.at("with").Problem(
				fmt.Sprintf("input %q needs a %s", name, s.Inputs[name].Type), fmt.Sprintf("give one under with: {%s: …}", name)))
		}
		inputs[name] = value
	}
	return inputs, errors.Join(problems...)
}

package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/judge/gates"
	"proofmill/internal/text/usertext"
)

// Dir holds a repository's pipelines, steps and prompts.
const Dir = ".proofmill"

const (
	maxExtends = 8
	maxNodes   = 100
)

// Library is where pipelines are found, and what they may refer to.
type Library struct {
	// Own holds the repository's files under Dir, by their paths from its root.
	Own map[string][]byte
	// BuiltIn has the folders pipelines, steps and prompts.
	BuiltIn fs.FS
	Gates   []string
	// Agents is nil where the operator's config is not available.
	Agents []string
}

// Names lists the pipelines, built in or not.
func (l Library) Names() []string { return l.list("pipelines") }

// Has reports whether a pipeline exists.
func (l Library) Has(name string) bool {
	file, _ := l.find("pipelines", name, false)
	return file != ""
}

func (l Library) list(folder string) []string {
	files, _ := fs.Glob(l.BuiltIn, folder+"/*") // the pattern is well formed
	for file := range l.Own {
		if path.Dir(file) == Dir+"/"+folder && slices.Contains([]string{".yml", ".yaml", ".md"}, strings.ToLower(path.Ext(file))) {
			files = append(files, file)
		}
	}
	var names []string
	for _, file := range files {
		if folder == "prompts" || !strings.EqualFold(path.Ext(file), ".md") {
			names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// find ignores letter case and how accents are encoded, which file systems and labels do not agree on.
func (l Library) find(folder, name string, builtInOnly bool) (file string, data []byte) {
	extensions := []string{".yml", ".yaml"}
	if folder == "prompts" {
		extensions = []string{".md"}
	}
	for _, extension := range extensions {
		want := norm.NFC.String(path.Join(Dir, folder) + "/" + name + extension)
		for own := range l.Own {
			if !builtInOnly && strings.EqualFold(norm.NFC.String(own), want) && (file == "" || own < file) {
				file = own
			}
		}
	}
	if file != "" {
		return file, l.Own[file]
	}
	file = folder + "/" + strings.ToLower(name) + extensions[0]
	if data, err := fs.ReadFile(l.BuiltIn, file); err == nil {
		return "built-in " + file, data
	}
	return "", nil
}

// UnknownError is returned for a pipeline that does not exist.
type UnknownError struct {
	Name  string
	Known []string
}

func (e *UnknownError) Error() string {
	return fmt.Sprintf("there is no pipeline named %q; %s", e.Name, yamlfile.Suggest(e.Name, e.Known))
}

// Load returns a pipeline that is fit to run, or everything that is wrong with it.
func (l Library) Load(name string) (*Pipeline, error) {
	p, err := l.read(name, nil)
	if err != nil {
		return nil, err
	}
	if len(p.Nodes) > maxNodes {
		return nil, p.file.At("nodes").Problem(fmt.Sprintf("there are more than %d nodes", maxNodes), "split the pipeline")
	}
	if p.Start == "" && len(p.Nodes) == 1 {
		p.Start = p.names()[0]
	}
	p.dropBypassed()
	var problems []error
	for _, name := range p.names() {
		problems = append(problems, l.applyStep(p.Nodes[name]), l.addPrompt(p, p.Nodes[name]))
		p.Nodes[name].Gates = gates.Expand(p.Nodes[name].Gates)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return p, l.validate(p)
}

// read follows extends. A repository's pipeline may extend the built-in pipeline that it replaces.
func (l Library) read(name string, chain []*Pipeline) (*Pipeline, error) {
	replacing := len(chain) > 0 && strings.EqualFold(chain[len(chain)-1].Name, name)
	fileName, data := l.find("pipelines", name, replacing)
	if fileName == "" && replacing {
		fileName, data = l.find("pipelines", name, false)
	}
	if err := l.checkChain(name, fileName, chain); err != nil {
		return nil, err
	}
	p := &Pipeline{Name: strings.TrimSuffix(path.Base(fileName), path.Ext(fileName)), Prompts: map[string]string{}}
	var err error
	if p.file, err = yamlfile.Decode(fileName, data, p); err != nil {
		return nil, err
	}
	for name, node := range p.Nodes {
		p.Nodes[name] = locate(cmp.Or(node, &Node{}), p.file, "nodes", name)
	}
	if p.Extends == "" {
		return p, nil
	}
	parent, err := l.read(p.Extends, append(chain, p))
	if err == nil {
		p.inherit(parent)
	}
	return p, err
}

func (l Library) checkChain(name, fileName string, chain []*Pipeline) error {
	if len(chain) == 0 {
		if fileName == "" {
			return &UnknownError{name, l.Names()}
		}
		return nil
	}
	at := chain[len(chain)-1].file.At("extends")
	switch {
	case fileName == "":
		return at.Problem(fmt.Sprintf("there is no pipeline named %q to extend", name), yamlfile.Suggest(name, l.Names()))
	case slices.ContainsFunc(chain, func(p *Pipeline) bool { return p.file.Name == fileName }):
		return at.Problem(fmt.Sprintf("extending %q makes a cycle of extends", name), "extend a pipeline that does not lead back to this one")
	case len(chain) > maxExtends:
		return at.Problem(fmt.Sprintf("extends goes more than %d pipelines deep", maxExtends), "flatten the chain")
	}
	return nil
}

func locate(node *Node, file *yamlfile.File, at ...any) *Node {
	node.places = map[string]yamlfile.Place{"": file.At(at...)}
	for key := range yamlfile.Keys(reflect.TypeFor[Node]()) {
		if keyPath := append(slices.Clone(at), key); file.Has(keyPath...) {
			node.places[key] = file.At(keyPath...)
		}
	}
	return node
}

func (p *Pipeline) inherit(parent *Pipeline) {
	p.Start, p.AfterMerge = cmp.Or(p.Start, parent.Start), cmp.Or(p.AfterMerge, parent.AfterMerge)
	if p.Nodes == nil {
		p.Nodes = map[string]*Node{}
	}
	for name, inherited := range parent.Nodes {
		own := p.Nodes[name]
		switch {
		case own == nil:
			p.Nodes[name] = inherited
		case own.kind() != "" && (own.kind() != inherited.kind() || own.Role != inherited.Role || own.Uses != inherited.Uses):
			own.fillFrom(inherited, "next", "on_failure", "terminal")
		default:
			own.fillFrom(inherited)
		}
	}
}

// fillFrom copies from another node the keys that this node does not set: the named keys, or all if none is named.
func (n *Node) fillFrom(other *Node, only ...string) {
	_, ownNext := n.places["next"]
	for key, field := range yamlfile.Keys(reflect.TypeFor[Node]()) {
		place, offered := other.places[key]
		_, written := n.places[key]
		contradicted := (key == "next" && n.Terminal) || (key == "terminal" && ownNext)
		if offered && !written && !contradicted && (only == nil || slices.Contains(only, key)) {
			reflect.ValueOf(n).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(other).Elem().FieldByIndex(field.Index))
			n.places[key] = place
		}
	}
}

func (n *Node) kinds() []string {
	return slices.DeleteFunc([]string{"role", "run", "gates", "action", "uses"}, func(key string) bool {
		_, written := n.places[key]
		return !written
	})
}

func (n *Node) kind() string { return strings.Join(n.kinds(), " and ") }

// dropBypassed forgets the inherited nodes that the pipeline's own edges go around.
func (p *Pipeline) dropBypassed() {
	reached := p.Order(p.Start, p.AfterMerge)
	for _, name := range p.names() {
		if len(reached) > 0 && !slices.Contains(reached, name) && !p.file.Has("nodes", name) {
			delete(p.Nodes, name)
		}
	}
}

func (l Library) addPrompt(p *Pipeline, node *Node) error {
	if node.Role == "" {
		return nil
	}
	file, data := l.find("prompts", node.PromptName(), false)
	switch {
	case file == "" && node.Prompt == "":
		return nil // an unknown role, which validate names
	case file == "":
		return node.at("prompt").Problem(fmt.Sprintf("there is no prompt named %q", node.Prompt), fmt.Sprintf("add %s/prompts/%s.md", Dir, node.Prompt))
	case len(data) > yamlfile.MaxSize:
		return yamlfile.Problem{File: file, Cause: fmt.Sprintf("the file is larger than %d KiB", yamlfile.MaxSize>>10), Remedy: "shorten it"}
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return yamlfile.Problem{File: file, Cause: "the file is not UTF-8 text", Remedy: "save it as UTF-8"}
	}
	p.Prompts[node.PromptName()] = strings.TrimSpace(text)
	return nil
}

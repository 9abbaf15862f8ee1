package manifest

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"proofmill/internal/lang"
)

// Keep puts back what an edit did under some chains of keys.
func Keep(edit lang.Edit, chains ...[]string) lang.Kept {
	old, now := Read(edit.File, []byte(edit.Before)), Read(edit.File, []byte(edit.After))
	var kept lang.Kept
	var changed [][]string
	for _, chain := range chains {
		if !reflect.DeepEqual(old.Value(chain...), now.Value(chain...)) {
			now.set(chain, old.Value(chain...))
			kept.Keys, changed = append(kept.Keys, strings.Join(chain, ".")), append(changed, chain)
		}
	}
	marshal := toml.Marshal
	if path.Ext(edit.File) == ".json" {
		marshal = json.Marshal
		// The splice takes the first of two like keys, and a package manager the last.
		if kept.Content = spliced(edit, changed); reflect.DeepEqual(Read(edit.File, []byte(kept.Content)), now) {
			return kept
		}
	}
	kept.Content = edit.Before
	if content, err := marshal(map[string]any(now)); err == nil {
		kept.Content = string(content)
	}
	return kept
}

// spliced leaves the rest of a JSON file as it is: Node reads "exports" in order, and a formatter may be among the tests.
func spliced(edit lang.Edit, chains [][]string) string {
	text := edit.After
	for _, chain := range chains {
		keys := make([]string, len(chain))
		for i, key := range chain {
			keys[i] = gjson.Escape(key)
		}
		// The caller checks the result, whatever went wrong.
		at := strings.Join(keys, ".")
		if old := gjson.Get(edit.Before, at); old.Exists() {
			text, _ = sjson.SetRaw(text, at, old.Raw)
		} else {
			text, _ = sjson.Delete(text, at)
		}
	}
	return text
}

// Chains splits dotted keys.
func Chains(keys ...string) [][]string {
	chains := make([][]string, len(keys))
	for i, key := range keys {
		chains[i] = strings.Split(key, ".")
	}
	return chains
}

func (t Table) set(chain []string, value any) {
	last := len(chain) - 1
	for _, key := range chain[:last] {
		if t.Table(key) == nil {
			t[key] = map[string]any{}
		}
		t = t.Table(key)
	}
	if value == nil {
		delete(t, chain[last])
	} else {
		t[chain[last]] = value
	}
}

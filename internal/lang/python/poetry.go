package python

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/manifest"
)

// poetryGroups writes Poetry's tables as pip takes them, so that Poetry itself need not be installed.
func (p project) poetryGroups() []group {
	poetry := p.toml.Table("tool", "poetry")
	groups := []group{
		{entries: poetryEntries(poetry.Table("dependencies"))},
		{name: "dev", entries: poetryEntries(poetry.Table("dev-dependencies"))},
	}
	for _, name := range slices.Sorted(maps.Keys(poetry.Table("group"))) {
		groups = append(groups, group{name: name, entries: poetryEntries(poetry.Table("group", name, "dependencies"))})
	}
	for _, name := range slices.Sorted(maps.Keys(poetry.Table("extras"))) {
		groups = append(groups, group{name: name, extra: true})
	}
	return groups
}

func poetryEntries(table manifest.Table) []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		choices, several := table[name].([]any)
		if !several {
			choices = []any{table[name]}
		}
		for _, choice := range choices {
			details, detailed := choice.(map[string]any)
			if !detailed {
				details = map[string]any{"version": choice}
			}
			if name != "python" && details["optional"] != true {
				entries = append(entries, poetryEntry(name, details))
			}
		}
	}
	return entries
}

func poetryEntry(name string, details manifest.Table) string {
	if extras := details.Strings("extras"); len(extras) > 0 {
		name += "[" + strings.Join(extras, ",") + "]"
	}
	switch {
	case details.String("path") != "":
		return "-e ./" + details.String("path")
	case details.String("url") != "":
		return name + " @ " + details.String("url")
	case details.String("git") != "":
		return name + " @ git+" + strings.TrimSuffix(details.String("git")+"@"+details.String("rev")+details.String("tag")+details.String("branch"), "@")
	}
	var markers []string
	if own := details.String("markers"); own != "" {
		markers = append(markers, "("+own+")")
	}
	for _, bound := range specifiers(details.String("python")) {
		version := strings.TrimLeft(bound, "<>=!~")
		markers = append(markers, "python_full_version "+strings.TrimSuffix(bound, version)+" '"+version+"'")
	}
	entry := name + strings.Join(specifiers(details.String("version")), ",")
	if len(markers) > 0 {
		entry += "; " + strings.Join(markers, " and ")
	}
	return entry
}

// specifiers turns a constraint of Poetry's into standard specifiers. Of alternatives it takes the last, since the standard has none.
func specifiers(constraint string) []string {
	constraint = constraint[strings.LastIndex(constraint, "|")+1:]
	var found []string
	operator := ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(constraint, ",", " ")) {
		version := strings.TrimLeft(word, "<>=!~^")
		operator += strings.TrimSuffix(word, version)
		switch {
		case version == "":
			continue
		case version == anyVersion:
		case operator == "^" || operator == "~":
			found = append(found, ">="+version, "<"+nextBreaking(version, operator))
		case operator == "" || operator == "=":
			found = append(found, "=="+version)
		default:
			found = append(found, operator+version)
		}
		operator = ""
	}
	return found
}

// nextBreaking is the first version that a caret or a tilde leaves out.
func nextBreaking(version, operator string) string {
	parts := strings.Split(version, ".")
	last := min(1, len(parts)-1)
	if operator == "^" {
		for last = 0; last < len(parts)-1 && parts[last] == "0"; {
			last++
		}
	}
	digits := parts[last][:len(parts[last])-len(strings.TrimLeft(parts[last], "0123456789"))]
	number, _ := strconv.Atoi(digits) // with none it is 0
	return strings.Join(append(parts[:last:last], strconv.Itoa(number+1)), ".")
}

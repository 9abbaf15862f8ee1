package testfile

import "slices"

// Edit is a file of tests before and after a change.
type Edit struct {
	Old, Now *File
	// Tests are the names that its runner reported on the base.
	Tests map[string]bool
}

// spot is a part of a file as it is now.
type spot struct {
	*Part
	in *File
}

type matcher struct {
	// arrived has the statements that are new to their files, by their nameless forms.
	arrived map[string][]spot
	// forms are those of all the files as they are now.
	forms map[string]bool
	alike map[lookup]bool
}

// lookup is a name that a test took from one file, and now takes from another.
type lookup struct {
	from, to *File
	name     string
}

// Match marks the old parts that are kept: in their own file, or in another of the edits.
func Match(edits []Edit) {
	m := matcher{arrived: map[string][]spot{}, forms: map[string]bool{}, alike: map[lookup]bool{}}
	for _, edit := range edits {
		m.matchInPlace(edit)
	}
	for _, edit := range edits {
		for _, part := range edit.Old.Parts {
			part.Kept = part.Kept || m.isElsewhere(edit, part)
		}
	}
}

func (m matcher) matchInPlace(edit Edit) {
	old := map[string][]*Part{}
	for _, part := range edit.Old.Parts {
		old[part.form] = append(old[part.form], part)
	}
	for _, part := range edit.Now.Parts {
		m.forms[part.form] = true
		if same := old[part.form]; len(same) > 0 {
			same[0].Kept, old[part.form] = true, same[1:]
		} else if part.kind == statement {
			m.arrived[part.nameless] = append(m.arrived[part.nameless], spot{part, edit.Now})
		}
	}
}

func (m matcher) isElsewhere(edit Edit, part *Part) bool {
	old, now := edit.Old, edit.Now
	switch {
	case part.kind == frame:
		return part.form == "" || now.forms[part.form] || m.forms[part.form] && !now.hasOther(frame, old)
	case part.kind == importing:
		return !slices.ContainsFunc(part.words, func(name string) bool { return now.uses(name) && now.imports[name] != old.imports[name] })
	case edit.Tests[part.name]:
		return m.takeTest(edit, part)
	case part.name == "":
		return m.forms[part.form] && !now.forms[part.form] && len(now.definitions[""]) < len(old.definitions[""])
	}
	// A copy in another file does not make up for a helper that was rewritten where it stands.
	return m.forms[part.form] && len(now.definitions[part.name]) == 0
}

// hasOther reports whether a file has a part of some kind that an older version lacks.
func (f *File) hasOther(kind kind, old *File) bool {
	return slices.ContainsFunc(f.Parts, func(part *Part) bool { return part.kind == kind && !old.forms[part.form] })
}

func (f *File) uses(name string) bool { return f.used[name] || name == everything && len(f.used) > 0 }

// takeTest finds a test under any name. Each new test stands for one old test at most.
func (m matcher) takeTest(edit Edit, test *Part) bool {
	found := m.arrived[test.nameless]
	if len(found) == 0 {
		return false
	}
	m.arrived[test.nameless] = found[1:]
	// In its own file, whatever the test uses is matched by itself.
	return found[0].in == edit.Now || m.meansTheSame(edit.Old, found[0].in, test)
}

// meansTheSame reports whether the names that a part uses stand for the same in another file.
func (m matcher) meansTheSame(from, to *File, part *Part) bool {
	return !slices.ContainsFunc(part.words, func(name string) bool { return name != part.name && !m.standsForTheSame(lookup{from, to, name}) })
}

func (m matcher) standsForTheSame(l lookup) bool {
	if alike, known := m.alike[l]; known {
		return alike
	}
	m.alike[l] = true // helpers may call one another
	was, is := l.from.definitions[l.name], l.to.definitions[l.name]
	var alike bool
	switch origin := l.to.imports[l.name]; {
	case len(is) > 0:
		alike = !slices.ContainsFunc(is, func(part *Part) bool { return !l.from.forms[part.form] || !m.meansTheSame(l.from, l.to, part) })
	case len(was) > 0:
		// The helper is shared, by an import or within a package.
		alike = !slices.ContainsFunc(was, func(part *Part) bool { return !m.forms[part.form] })
	default:
		alike = origin == "" || l.from.imports[l.name] == "" || origin == l.from.imports[l.name]
	}
	m.alike[l] = alike
	return alike
}

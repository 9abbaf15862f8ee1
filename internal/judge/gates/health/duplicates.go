package health

import (
	"hash/maphash"
	"math"
	"slices"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/syntax"
)

// cloneLength is how many lines in a row, less trivial ones, make a copy.
const cloneLength = 8

// boilerplate are lines that every file has.
var boilerplate = []string{"return", "return ;", "return nil", "return err", "if err != nil {"}

// telling returns a hash of each line that is more than punctuation, a comment, an import or one string.
func (m *measuring) telling(seed maphash.Seed, file string) []uint64 {
	tokens := all.Languages.Of(file).Tokens(file, string(m.files[file])).Code()
	var hashes []uint64
	for start, end := 0, 1; start < len(tokens); end++ {
		if end < len(tokens) && !tokens.StartsLine(end) {
			continue
		}
		line := tokens[start:end]
		start = end
		empty := !slices.ContainsFunc(line, func(t syntax.Token) bool { return t.Kind != syntax.Symbol })
		lone := len(line) == 1 && line[0].Kind == syntax.String
		if !empty && !lone && !line.Is(0, "import", "from", "package") && !slices.Contains(boilerplate, line.String()) {
			hashes = append(hashes, maphash.String(seed, line.String()))
		}
	}
	return hashes
}

// duplicates counts the lines that repeat an earlier run of lines, whatever their indentation.
func (m *measuring) duplicates(files []string) {
	if m.limits[Duplication] == 0 {
		return
	}
	seed, seen := maphash.MakeSeed(), map[[cloneLength]uint64]bool{}
	var total, copied, most int
	worst := Breach{Metric: Duplication}
	for _, file := range files {
		hashes := m.telling(seed, file)
		repeated := repeatedLines(hashes, seen)
		total += len(hashes)
		copied += repeated
		if repeated > most {
			most, worst.Path = repeated, file
		}
	}
	worst.Value = math.Round(1000*float64(copied)/float64(max(total, 1))) / 10
	m.add(worst)
}

func repeatedLines(hashes []uint64, seen map[[cloneLength]uint64]bool) (repeated int) {
	counted := 0
	for end := cloneLength; end <= len(hashes); end++ {
		window := [cloneLength]uint64(hashes[end-cloneLength : end])
		if seen[window] {
			repeated, counted = repeated+end-max(counted, end-cloneLength), end
		}
		seen[window] = true
	}
	return repeated
}

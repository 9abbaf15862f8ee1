package health

import (
	"bytes"
	"hash/maphash"
	"math"
	"regexp"
)

// cloneLength is how many lines in a row, less trivial ones, make a copy.
const cloneLength = 8

var trivial = regexp.MustCompile(`^(\W*|(//|#|/?\*|import\b|from\b|package\b).*|"[^"]*"|return( nil| err|;)?|if err != nil \{)$`)

// duplicates counts the lines that repeat an earlier run of lines, whatever their indentation.
func (m *measuring) duplicates(files []string) {
	if m.limits[Duplication] == 0 {
		return
	}
	seed, seen := maphash.MakeSeed(), map[[cloneLength]uint64]bool{}
	var total, copied, most int
	worst := Breach{Metric: Duplication}
	for _, file := range files {
		var hashes []uint64
		for _, line := range m.lines(file) {
			if line = bytes.TrimSpace(line); !trivial.Match(line) {
				hashes = append(hashes, maphash.Bytes(seed, line))
			}
		}
		repeated := repeatedLines(hashes, seen)
		if total, copied = total+len(hashes), copied+repeated; repeated > most {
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

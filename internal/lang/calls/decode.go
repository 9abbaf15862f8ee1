package calls

import (
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// maxDepth is more than any harness writes.
const maxDepth = 32

var errMalformed = errors.New("the harness wrote a malformed value")

// decoder reads what Encode writes, which the code under test could have written.
// A log describes the same objects thousands of times, so equal values share their memory.
type decoder struct {
	// words has each word's value without its items, and compounds each value with them, by its text.
	words     map[string]word
	compounds map[string]Value
	// items is a stack of those of the values that are being read.
	items []Value
	rest  string
}

type word struct {
	Value
	count int
}

func newDecoder() *decoder {
	return &decoder{words: map[string]word{}, compounds: map[string]Value{}}
}

func (d *decoder) decode(line string) (Value, error) {
	d.rest, d.items = line, d.items[:0]
	value, err := d.value(0)
	if err == nil && d.rest != "" {
		err = errMalformed
	}
	return value, err
}

func (d *decoder) value(depth int) (Value, error) {
	text, first := d.rest, len(d.items)
	head, err := d.word()
	if err != nil || depth > maxDepth {
		return Value{}, errMalformed
	}
	if head.count == 0 {
		return head.Value, nil
	}
	for range head.count {
		item, err := d.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		d.items = append(d.items, item)
	}
	text = text[:len(text)-len(d.rest)]
	value, known := d.compounds[text]
	if !known {
		value = head.withItems(slices.Clip(slices.Clone(d.items[first:]))...)
		d.compounds[text] = value
	}
	d.items = d.items[:first]
	return value, nil
}

func (d *decoder) word() (word, error) {
	text, rest, _ := strings.Cut(d.rest, " ")
	d.rest = strings.TrimLeft(rest, " ")
	if read, known := d.words[text]; known {
		return read, nil
	}
	parts := strings.Split(text, ".")
	if len(parts) != 3 || strings.IndexAny(parts[0], "nbifsclmrote") != 0 {
		return word{}, errMalformed
	}
	name, nameErr := hex.DecodeString(parts[0][1:])
	content, contentErr := hex.DecodeString(parts[1])
	count, countErr := strconv.Atoi(parts[2])
	read := word{Value{Kind: Kind(text[0]), Type: string(name), Text: string(content)}, count}
	if errors.Join(nameErr, contentErr, countErr) != nil || count < 0 || read.hasPairs() && count%2 != 0 {
		return word{}, errMalformed
	}
	d.words[text] = read
	return read, nil
}

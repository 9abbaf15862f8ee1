// Package usertext turns files as people save them into clean text.
//
// A byte-order mark and CRLF line ends make no difference to anything that
// reads its input through this package.
package usertext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Lines returns text with every line ending in a bare line feed.
func Lines(text string) string { return lineEnds.Replace(text) }

// Decode returns the text of a file.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	return Lines(string(text)), nil
}

// Read returns a file's bytes, and refuses a file over limit without reading it all.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d KiB; shorten it", path, limit>>10)
	}
	return data, err
}

// Clip cuts text to at most limit bytes on a character boundary, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const mark = "…"
	return strings.ToValidUTF8(text[:max(0, limit-len(mark))], "") + mark
}

// Tail keeps at most the last limit bytes of text, and marks the cut.
func Tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const mark = "…"
	return mark + strings.ToValidUTF8(text[len(text)-max(0, limit-len(mark)):], "")
}

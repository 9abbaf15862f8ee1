package git

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAPointerNamesOnlyAFileOfTheStore(f *testing.F) {
	f.Add("version https://git-lfs.github.com/spec/v1\r\noid sha256:" + strings.Repeat("a", 64) + "\r\nsize 12\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, ok := readPointer([]byte(text))
		if ok && (file.Size < 0 || filepath.Dir(filepath.Dir(filepath.Dir(file.in("/store")))) != "/store/lfs/objects") {
			t.Errorf("%q gave %+v", text, file)
		}
	})
}

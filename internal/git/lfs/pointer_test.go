package lfs

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAPointerNamesOnlyAFileOfTheStore(f *testing.F) {
	f.Add("version https://git-lfs.github.com/spec/v1\r\noid sha256:" + strings.Repeat("a", 64) + "\r\nsize 12\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, ok := ReadPointer([]byte(text))
		if ok && (file.Size < 0 || filepath.Dir(filepath.Dir(filepath.Dir(file.In("/store")))) != "/store/lfs/objects") {
			t.Errorf("%q gave %+v", text, file)
		}
	})
}

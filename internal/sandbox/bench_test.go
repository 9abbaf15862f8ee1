package sandbox_test

import (
	"os"
	"testing"

	"proofmill/internal/sandbox"
)

func BenchmarkBoxWithTwoCommands(b *testing.B) {
	s, err := sandbox.New(b.Context(), sandbox.Config{}, b.TempDir())
	if err != nil {
		b.Skip(err)
	}
	layout := sandbox.Layout{Cache: b.TempDir()}
	check(b, os.MkdirAll(layout.Cache+"/1/build", 0o755))
	for b.Loop() {
		box, err := s.Open(layout)
		check(b, err)
		for range 2 {
			_, err := box.Run(b.Context(), sandbox.Command{Argv: []string{"true"}})
			check(b, err)
		}
		check(b, box.Close())
	}
}

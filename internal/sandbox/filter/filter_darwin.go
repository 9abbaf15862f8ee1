package filter

import "golang.org/x/net/bpf"

// Program is empty: macOS has no such filter.
func Program(bool) ([]bpf.RawInstruction, error) { return nil, nil }

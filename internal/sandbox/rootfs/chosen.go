package rootfs

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Toolchains are those that were chosen for one repository.
type Toolchains struct {
	// Dirs are installations of the host's. Installs are proofmill's own, which are shown although the data folder is hidden.
	Dirs, Installs []string
	// First and Last are the folders that go before and after the host's PATH.
	First, Last []string
	Env         []string
}

// Choose returns the FS with some toolchains added.
func (v FS) Choose(chosen Toolchains) FS {
	v = v.with(nil, chosen.Dirs)
	v.chosen = chosen
	return v
}

// Chosen returns what Choose was given.
func (v FS) Chosen() Toolchains { return v.chosen }

// Interpreter returns the host's interpreter for a script of the operator's, if a chosen toolchain could take its place.
// An agent that is written for a current Node must not be started by the old one that a project pins.
// In an image, whose libraries may not suit the host's interpreter, it is returned only if the image has none.
func (v FS) Interpreter(script string) []string {
	if len(v.chosen.First) == 0 && v.image == nil {
		return nil
	}
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(file).ReadSlice('\n') // a binary has no such line
	words := strings.Fields(string(line))
	if len(words) != 2 || !slices.Contains([]string{"#!/usr/bin/env", "#!/bin/env"}, words[0]) {
		return nil
	}
	program, err := exec.LookPath(words[1])
	if err != nil || v.image != nil && v.image.LookPath(words[1]) != "" {
		return nil
	}
	return []string{program}
}

package hostfs

import (
	"errors"
	"os"
	"syscall"
)

// Lock opens a folder and locks it as flock does. Closing the file, or the death of the process, unlocks it.
func Lock(dir string, how int) (*os.File, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

package stage

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	readyTimeout = 2 * time.Minute
	readyPause   = 50 * time.Millisecond
	logTail      = 4096
)

// startService keeps the service's output out of the command's, which may be
// parsed, and shows it only on failure.
func (f *family) startService(s Service) error {
	log, err := os.CreateTemp(f.spec.Temp, "service-*.log")
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer func() { _ = null.Close() }()
	shell := func(script string) (<-chan int, error) {
		return f.start([]string{"/bin/sh", "-c", script}, null, log, log)
	}
	exit, err := shell(s.Run)
	if err != nil || s.Ready == "" {
		return err
	}
	if err := awaitReady(exit, func() (<-chan int, error) { return shell(s.Ready) }); err != nil {
		return fmt.Errorf("%w; its output ends:\n%s", err, tail(log))
	}
	return nil
}

func awaitReady(exit <-chan int, check func() (<-chan int, error)) error {
	deadline := time.After(readyTimeout)
	again := time.After(0)
	var checked <-chan int
	for {
		select {
		case <-again:
			var err error
			if checked, err = check(); err != nil {
				return err
			}
		case code := <-checked:
			if code == 0 {
				return nil
			}
			again = time.After(readyPause)
		case code := <-exit:
			if code != 0 { // 0 is a daemon that went into the background
				return fmt.Errorf("exited with status %d before it was ready", code)
			}
		case <-deadline:
			return errors.New("not ready after " + readyTimeout.String())
		}
	}
}

func tail(log *os.File) []byte {
	info, err := log.Stat()
	if err != nil {
		return nil
	}
	text := make([]byte, min(info.Size(), logTail))
	n, _ := log.ReadAt(text, info.Size()-int64(len(text)))
	return text[:n]
}

// Package cli is what all commands share towards a shell: exit statuses, JSON and help.
package cli

import (
	"fmt"
)

// The exit statuses other than 0.
const (
	ExitFailed  = 1
	ExitUsage   = 2
	ExitWaiting = 3
)

// Exit ends the program with a status. Its cause is nil when there is nothing more to print.
type Exit struct {
	Status int
	Cause  error
}

func (e Exit) Error() string { return fmt.Sprint(e.Cause) }

// Usage marks an error as a usage error.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return Exit{ExitUsage, err}
}

package app

import "fmt"

// Exit codes.
const (
	ExitOK      = 0
	ExitFailure = 1
	ExitUsage   = 2
)

// ErrInterrupted is what a shell reports for Ctrl-C, so that `agentd run … && …` does not go on.
const ErrInterrupted ExitError = 130

// UsageError is a command line that can never work.
type UsageError struct{ error }

// Usagef makes the command exit 2, with a pointer to its help.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// ExitError ends a command that has said all there is to say.
type ExitError int

func (c ExitError) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

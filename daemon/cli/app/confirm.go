package app

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"agentd/daemon/cli/console"
	"agentd/daemon/cli/render"
)

// Interactive reports whether there is a user at a terminal to ask.
func (a *App) Interactive() bool {
	return !a.JSON && a.Out.TTY != nil && console.Available(a.Stdin, a.Out.TTY)
}

// Confirm asks a question whose default is no. With nobody to ask, the answer is no.
func (a *App) Confirm(question string) (bool, error) {
	if !a.Interactive() {
		return false, nil
	}
	a.Out.Printf("%s [y/N] ", render.Bold(question))
	line, err := bufio.NewReader(a.Stdin).ReadString('\n') // a terminal gives one line a read
	if errors.Is(err, io.EOF) {
		return false, errors.New("no answer was given")
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", err
}

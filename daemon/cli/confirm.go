package cli

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"agentd/daemon/cli/console"
)

// interactive reports whether there is a user at a terminal to ask.
func (a *app) interactive() bool {
	return !a.json && a.out.tty != nil && console.Available(a.stdin, a.out.tty)
}

// confirm asks a question whose default is no. With nobody to ask, the answer is no.
func (a *app) confirm(question string) (bool, error) {
	if !a.interactive() {
		return false, nil
	}
	a.out.Printf("%s [y/N] ", bold(question))
	line, err := bufio.NewReader(a.stdin).ReadString('\n') // a terminal gives one line a read
	if errors.Is(err, io.EOF) {
		return false, errors.New("no answer was given")
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", err
}

// Package demo is the built-in agent: a child process that speaks Claude Code's protocol
// and follows a script, so it needs no account and no network.
//
// No model is behind it, and it says so, but its edits and commands are real and obey the mode
// and the user's grants. An ordinary prompt gets a short, canned turn. A prompt with a directive
// does just what that says, for tests and benchmarks. The last directive counts, its argument
// runs to the end of the prompt, and "@then" chains several.
//
//	@say TEXT          answer TEXT
//	@stream N MS       N text deltas "w0 w1 ...", MS milliseconds apart
//	@hold FILE         stream "before", wait until FILE exists, stream " after"
//	@think TEXT        think TEXT, then answer "done"
//	@recall WORD       "recall:yes" if WORD is elsewhere in the conversation, else "recall:no"
//	@fail STATUS       fail as the model's API would with that HTTP status
//
//	@bash COMMAND      run a command; @escalate is the same
//	@job COMMAND       run it in the background
//	@write PATH TEXT   write a file
//	@ask QUESTION|A|B  ask a question
//	@plan TEXT         propose a plan
//	@todo A|B          start a to-do list
//	@agent say hi      start a sub-agent with the prompt "@say hi"
//	@tool NAME JSON    call a tool, also one of an MCP server; a JSON list makes several calls
//
//	@burst N           N entries of 500 bytes at full speed, each marked #SERIAL:WALLCLOCK_NS#
//	@paced N MS        the same, one every MS milliseconds
//	@bigline MB        a message of MB MiB on one line, then "after-bigline"
//	@garbage           lines that are not the protocol, then "after-garbage"
//	@spawn             leave two sleeping processes behind, one in a session of its own
//	@exit CODE         write to stderr and exit in mid-turn
package demo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

const (
	version   = "1.0.0"
	modelName = "scripted-demo"
	wordPause = 14 * time.Millisecond
)

// Main runs the agent on stdin and stdout until its input ends, and returns the exit code.
// Conversations are kept in the folder AGENTD_DEMO_STATE, or else in ~/.agentd-demo.
func Main(args []string) int {
	if slices.Contains(args, "--version") {
		fmt.Println(version, "(scripted demo agent)")
		return 0
	}
	runtime.GOMAXPROCS(1) // hundreds run at once in a benchmark, where threads that look for work would crowd out the daemon
	dir, err := os.Getwd()
	if err == nil {
		state := cmp.Or(os.Getenv("AGENTD_DEMO_STATE"), filepath.Join(os.Getenv("HOME"), ".agentd-demo"))
		err = serve(options{args: args, dir: dir, state: state, pace: wordPause}, os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

type options struct {
	args  []string // Claude Code's; those that mean nothing here are ignored
	dir   string
	state string
	pace  time.Duration // between the words of a canned turn
}

func (o options) has(flag string) bool { return slices.Contains(o.args, flag) }

func (o options) value(flag string) string {
	if i := slices.Index(o.args, flag); i >= 0 && i+1 < len(o.args) {
		return o.args[i+1]
	}
	return ""
}

package agents

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"
)

const (
	versionTimeout = 5 * time.Second
	versionOutput  = 4 << 10 // bytes that are read of the answer
)

var versionNumber = regexp.MustCompile(`\d+\.\d+[\w.+-]*`)

// versions caches the answers to --version, failures included, so that a
// program that hangs slows one listing and not every one.
type versions struct {
	answers sync.Map // agent name and file identity → func() string
}

func (v *versions) of(ctx context.Context, agent Agent) string {
	file, err := os.Stat(agent.Command[0])
	if err != nil {
		return ""
	}
	key := fmt.Sprint(agent.Name, agent.Command, file.Size(), file.ModTime().UnixNano())
	// The answer is shared, so one caller that leaves must not spoil it.
	answer, _ := v.answers.LoadOrStore(key, sync.OnceValue(func() string { return askVersion(context.WithoutCancel(ctx), agent) }))
	return answer.(func() string)()
}

func askVersion(ctx context.Context, agent Agent) string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, agent.Command[0], append(agent.Command[1:], "--version")...)
	cmd.Env, cmd.Dir = agent.Env, "/"
	// The npm packages are wrappers: killing one alone would leave the real program running.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return ""
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	output, _ := io.ReadAll(io.LimitReader(stdout, versionOutput))
	if cmd.Wait() != nil {
		return ""
	}
	return string(versionNumber.Find(output))
}

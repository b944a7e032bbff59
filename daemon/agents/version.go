package agents

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"agentd/daemon/system/process"
	"agentd/lazy"
)

const (
	versionTimeout = 5 * time.Second
	versionOutput  = 4 << 10 // bytes that are read of the answer
)

var versionNumber = lazy.Regexp(`\d+\.\d+[\w.+-]*`)

// version asks once for each agent and file, also if that fails, so that a
// program that hangs slows one listing and not every one.
func (r *Roster) version(ctx context.Context, agent Agent) string {
	file, err := os.Stat(agent.Command[0])
	if err != nil {
		return ""
	}
	key := fmt.Sprint(agent.Name, agent.Command, file.Size(), file.ModTime().UnixNano())
	// The answer is shared, so one caller that leaves must not spoil it.
	answer, _ := r.versions.LoadOrStore(key, sync.OnceValue(func() string { return askVersion(context.WithoutCancel(ctx), agent) }))
	return answer.(func() string)()
}

func askVersion(ctx context.Context, agent Agent) string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	output := process.Head{Limit: versionOutput}
	if process.Run(ctx, agent.probe("--version"), process.Stdio{Out: &output}) != nil {
		return ""
	}
	return versionNumber().FindString(output.String())
}

// probe describes a short run of a resolved agent, outside any repository.
func (a Agent) probe(args ...string) process.Spec {
	return process.Spec{Command: slices.Concat(a.Command, args), Dir: "/", Env: a.Env, Grace: time.Second}
}

// Package codex speaks to `codex app-server`, and reads the rollouts that Codex writes.
//
// It never causes a write to the user's config.toml or rules: trust and approvals are
// agentd's, and are given to each process anew. A message counts as delivered when
// Codex echoes it into the thread, not when it acknowledges the request.
package codex

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// Protocol is Codex's app-server protocol.
type Protocol struct{}

// Capabilities implements providers.Protocol.
func (Protocol) Capabilities() providers.Capabilities {
	return providers.Capabilities{
		Modes: []providers.Mode{providers.PlanMode, providers.AskMode, providers.EditMode, providers.FullMode},
		Steer: true, Images: true, Effort: true, Rewind: true,
	}
}

// Machine implements providers.Protocol.
func (Protocol) Machine() providers.Machine {
	return &machine{
		Awaited:   map[int64]awaited{},
		Threads:   map[string]*thread{},
		Calls:     map[string]*call{},
		Approvals: map[string]approval{},
	}
}

// Launch implements providers.Protocol. All but trust and the hook is set with the thread,
// where other users cannot read it as they can a command line.
func (Protocol) Launch(o providers.Options) (providers.Launch, error) {
	if o.Mode == providers.PlanMode && o.Confined && !o.ReadOnly {
		return providers.Launch{}, errors.New("in this place nothing could keep Codex from writing in plan mode; use ask mode, or another agent")
	}
	launch := providers.Launch{
		Args:  append([]string{"app-server"}, hookArgs(o)...),
		Files: map[string][]byte{hookFile: hookScript, modeFile: []byte(o.Mode)},
	}
	if !o.Trusted {
		launch.HeldBack = repositoryConfig(o)
		return launch, nil
	}
	var projects []string
	for _, folder := range projectFolders(o) {
		projects = append(projects, fmt.Sprintf(`%s={trust_level="trusted"}`, wire.Encode(folder))) // a JSON string is a TOML string
	}
	launch.Args = append(launch.Args, "-c", "projects={"+strings.Join(projects, ",")+"}")
	return launch, nil
}

// projectFolders are those under which Codex looks up trust: the working folder,
// its parents up to the top of the checkout, and the main checkout.
func projectFolders(o providers.Options) []string {
	folders := []string{o.Dir}
	for dir := o.Dir; o.Worktree != "" && strings.HasPrefix(dir, o.Worktree+"/"); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	if o.MainCheckout != "" && !slices.Contains(folders, o.MainCheckout) {
		folders = append(folders, o.MainCheckout)
	}
	return folders
}

// repositoryConfig lists the repository's files that Codex loads only with trust.
func repositoryConfig(o providers.Options) (found []string) {
	for _, folder := range projectFolders(o) {
		for _, name := range []string{"config.toml", "hooks.json", "rules"} {
			path := filepath.Join(folder, ".codex", name)
			if _, err := os.Lstat(path); err == nil {
				found = append(found, files.RelativeTo(o.MainCheckout, files.RelativeTo(o.Worktree, path)))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

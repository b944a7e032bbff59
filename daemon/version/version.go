// Package version says which build of agentd this is.
package version

import "runtime/debug"

// A release sets these with -ldflags "-X agentd/daemon/version.Version=...".
var (
	// Version is the release, or "dev" for a plain go build.
	Version = "dev"
	// Commit is the revision that was built, or "unknown".
	Commit string
)

func init() {
	if Commit != "" {
		return
	}
	Commit = "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				Commit = setting.Value[:min(12, len(setting.Value))]
			}
		}
	}
}

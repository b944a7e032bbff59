package wire

// Host is the place that is this machine itself.
const Host = "host"

// Place is somewhere for a worktree's agents and commands to run.
type Place struct {
	Name   string `json:"name"`
	Kind   string `json:"kind" enum:"host,sandbox,ssh,kubernetes"`
	Ready  bool   `json:"ready"`
	Reason string `json:"reason" doc:"Why it is not ready, and what to do about it"`
}

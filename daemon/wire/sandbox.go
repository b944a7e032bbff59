package wire

// AllowedHost is something that a sandbox may reach.
type AllowedHost struct {
	Host string `json:"host" doc:"A name, *.NAME, * or an address, with an optional port; localhost needs one"`
}

// PlaceReport is what a process in a place can do. Its lists are empty unless that is a sandbox.
type PlaceReport struct {
	Place  string       `json:"place"`
	Kind   string       `json:"kind"`
	Read   []string     `json:"read" doc:"The files and folders that it can only read"`
	Write  []string     `json:"write" doc:"Those that it can write, besides its worktree and a /tmp of its own"`
	Reach  []string     `json:"reach" doc:"The hosts that it may reach"`
	Env    []string     `json:"env" doc:"The names of the variables that it is given"`
	Agents []AgentReach `json:"agents" doc:"What each installed agent brings along when it runs there"`
}

// AgentReach is what is let into a place for one agent.
type AgentReach struct {
	Agent string   `json:"agent"`
	Files []string `json:"files" doc:"Its settings and log-in, of which the place gets copies"`
	Reach []string `json:"reach" doc:"Its model's hosts"`
	Env   []string `json:"env" doc:"The names of its variables"`
}

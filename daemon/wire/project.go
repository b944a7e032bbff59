package wire

import (
	"slices"
	"time"
)

// Project is a git repository.
type Project struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Path       string    `json:"path" doc:"The main checkout, or the folder of a bare repository"`
	Trusted    bool      `json:"trusted" doc:"What the repository configures may be run"`
	TrustAsked bool      `json:"trust_asked" doc:"The user has said whether to trust it"`
	Network    bool      `json:"network" doc:"An agent's sandbox may use the network"`
	CreatedAt  time.Time `json:"created_at"`
}

// ProjectChange is the settings to change; nil leaves one as it is.
type ProjectChange struct {
	Trusted     *bool  `json:"trusted,omitempty" doc:"Trust covers the commands that .agentd.toml has now"`
	Fingerprint string `json:"fingerprint,omitempty" doc:"With trusted: that of the commands which the user saw; if they have changed since, the answer is 409"`
	Network     *bool  `json:"network,omitempty"`
}

// MovedProject is a project that has followed its repository.
type MovedProject struct {
	Project
	Warnings []string `json:"warnings"`
}

// Location is where a path lies in its repository.
type Location struct {
	ProjectPath string `json:"project_path"`
	Worktree    string `json:"worktree" doc:"The top of the checkout that holds the path"`
	Branch      string `json:"branch" doc:"What is checked out there; empty if HEAD is detached"`
	Dir         string `json:"dir" doc:"The path's folder below the top; empty at the top"`
}

// Branch is one that a session can be started on.
type Branch struct {
	Name      string    `json:"name"`
	Remote    bool      `json:"remote" doc:"Only a remote has it so far"`
	Default   bool      `json:"default"`
	Worktree  string    `json:"worktree,omitempty" doc:"Where it is checked out"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Folder is a suggestion for a path.
type Folder struct {
	Name       string `json:"name"`
	Path       string `json:"path"`
	Repository bool   `json:"repository" doc:"It is the top of a checkout"`
}

// ProjectCommands is what a project asks to have copied and run: .agentd.toml in its
// main checkout, overridden by the user's own settings.
type ProjectCommands struct {
	Copy     []string `json:"copy" doc:"Globs of files to copy from the main checkout into a new worktree"`
	Setup    string   `json:"setup"`
	Teardown string   `json:"teardown"`
	Check    string   `json:"check"`
	Dev      string   `json:"dev"`

	HeldBack    []string `json:"held_back" doc:"The keys above that have no effect until the project is trusted, or trusted again"`
	Fingerprint string   `json:"fingerprint" doc:"Names what the repository's file says"`
}

// Holds reports whether a key is held back until the project is trusted.
func (c ProjectCommands) Holds(key string) bool { return slices.Contains(c.HeldBack, key) }

// NewProject names a repository.
type NewProject struct {
	Path string `json:"path" doc:"Any absolute path inside the repository or one of its worktrees"`
}

package providers

// Confinable is a Protocol that knows what its agents need of the user's machine, so that a sandbox can let in that alone.
type Confinable interface {
	// Footprint goes by the options' Env, Worktree and MainCheckout. It reads the user's settings, and nothing of a repository's.
	Footprint(Options) Footprint
}

// Footprint is what an agent needs of the user's machine. Its paths are absolute, and need not exist.
type Footprint struct {
	// Folders are the agent's own. A sandbox has others in their place.
	Folders []Folder
	// Settings are files and folders that it obeys. An unconfined agent will too, so no change to them may come back.
	Settings []string
	// Made returns settings that are a part of a file of the user's, by their path in one of Folders. It may be nil.
	Made func() map[string][]byte
	// Logins are JSON files in Folders, whose tokens it refreshes.
	Logins []string
	// Variables are those that it reads. A name may end in *.
	Variables []string
	// Env is what it must be told when it is confined, as KEY=value.
	Env []string
	// Endpoints are the URLs of its model and of its log-in.
	Endpoints []string
}

// Folder is one that an agent writes.
type Folder struct {
	Path  string
	Usual string // where under HOME it is looked for, if anywhere
	// Conversations says that it holds them, so that all of a worktree's sandboxes need the same one.
	Conversations bool
	// Shared is the user's folder for this worktree's transcripts, which takes its place. It is never one of Transcripts.Roots.
	Shared string
}

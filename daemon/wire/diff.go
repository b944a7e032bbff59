package wire

// Diff is a set of changes.
type Diff struct {
	Base      string     `json:"base,omitempty" doc:"The branch that the work is compared with; absent for a turn"`
	From      string     `json:"from" doc:"The id of the old side"`
	To        string     `json:"to" doc:"The id of the new side's tree. While from and to stay the same, so does the diff"`
	Additions int        `json:"additions"`
	Deletions int        `json:"deletions"`
	Files     []FileDiff `json:"files"`
	Omitted   []Omission `json:"omitted" doc:"Paths that could not be compared"`
}

// FileDiff is the change to one file.
type FileDiff struct {
	Path      string `json:"path"`
	OldPath   string `json:"old_path,omitempty" doc:"Where a renamed file was"`
	Status    string `json:"status" enum:"added,modified,deleted,renamed"`
	OldMode   string `json:"old_mode,omitempty" doc:"As git writes it: 100644, 100755, 120000 (link) or 160000 (submodule)"`
	NewMode   string `json:"new_mode,omitempty"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Binary    bool   `json:"binary,omitempty"`
	Patch     string `json:"patch" doc:"Unified hunks, without file headers"`
	Truncated bool   `json:"truncated,omitempty" doc:"The patch was left out for its size; ask for this path alone"`
}

// Omission is a path that a snapshot, checkpoint or rewind left out, and so left alone.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason" enum:"too_large,repository,unreadable,in_the_way,changed_since,merged_in,shared"`
}

// LineComment is a remark on a file, or on lines of it.
type LineComment struct {
	Path    string `json:"path" minLength:"1" doc:"As in the diff"`
	Line    int    `json:"line,omitempty" minimum:"0" doc:"Absent for the whole file"`
	EndLine int    `json:"end_line,omitempty" minimum:"0"`
	Side    string `json:"side,omitempty" enum:"old,new" doc:"Whose line numbers they are; new by default"`
	Quote   string `json:"quote,omitempty" maxBytes:"1048576" doc:"The lines themselves, which still identify the place after the file has changed"`
	Body    string `json:"body" maxBytes:"1048576" minLength:"1"`
}

// CommentsRequest is a review.
type CommentsRequest struct {
	Comments []LineComment `json:"comments" minItems:"1"`
	Summary  string        `json:"summary,omitempty" maxBytes:"1048576" doc:"About the work as a whole"`
	ID       string        `json:"id,omitempty" maxBytes:"200" doc:"The id of the message; the same one twice is one message"`
}

// ReviewerRequest asks a second agent for its opinion.
type ReviewerRequest struct {
	Agent        string `json:"agent,omitempty" doc:"By default another one that is installed, else the session's own"`
	Model        string `json:"model,omitempty"`
	Instructions string `json:"instructions,omitempty" maxLength:"65536" doc:"What to look at most"`
}

// FixRequest hands a problem to a session's agent.
type FixRequest struct {
	Problem string `json:"problem,omitempty" enum:"conflict,check,setup,review" doc:"conflict by default. For check and setup, the agent gets the output of the command's last run; for review, the findings of its last reviewer"`
	With    string `json:"with,omitempty" doc:"conflict: the other branch; by default the base if that conflicts, else every other"`
}

// Package session runs conversations.
//
// One goroutine owns each awake session; a dormant one is only rows. Whatever changes a
// session, a line from its agent or a command from a client, is committed first and
// published or acknowledged after. Recovery is the same loop, started from the stored cursor.
package session

// Codes of the system and error entries that a session writes itself.
const (
	CodeStopped        = "stopped"         // the process ended, and not by a failure
	CodeResumed        = "resumed"         // the agent woke with its own record of the conversation
	CodeReplayed       = "replayed"        // the agent woke with a replay of it
	CodeSettings       = "settings"        // the agent, model, effort or mode changed
	CodeUnlistedModel  = "unlisted_model"  // the agent does not list the chosen model
	CodeVersionChanged = "version_changed" // the agent or agentd is not the one that last ran
	CodeStorage        = "storage"         // ingestion was paused
	CodeRewound        = "rewound"         // entries were undone, or brought back
	CodeForked         = "forked"          // the entries before it are a copy of another session's
	CodeOpenElsewhere  = "open_elsewhere"  // a terminal has the conversation open, so it goes on as a fork
	CodePaused         = "paused"          // queued messages wait, after a usage limit or a failed log-in
	CodeJobsEnded      = "jobs_ended"      // background jobs ended with the agent's process, or will
	CodeAgentFailed    = "agent_failed"    // the process failed
	CodeStartTimeout   = "start_timeout"   // the process never spoke its protocol
	CodeLineTooLong    = "line_too_long"   // a line of output was skipped
	CodeNotSent        = "not_sent"        // a message could not be sent, for a reason without a code of its own
)

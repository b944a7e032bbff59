package wire

// Need is what the user has to do before some work goes on. It is empty for work that goes on by itself.
type Need string

// The needs.
const (
	NeedAnswer      Need = "answer"       // to an agent's request or note
	NeedMessage     Need = "message"      // to a session that has come to rest
	NeedReview      Need = "review"       // accept the task, or send it back
	NeedRetry       Need = "retry"        // of a task that failed
	NeedLanding     Need = "landing"      // another, since the last one failed or was cancelled
	NeedTrust       Need = "trust"        // in the project's commands
	NeedBudget      Need = "budget"       // a higher one for the session
	NeedDailyBudget Need = "daily_budget" // a higher one for the day
	NeedRelease     Need = "release"      // of a task that an agent wrote in a stricter mode
	NeedDependency  Need = "dependency"   // drop or retry the one that was cancelled
	NeedApproval    Need = "approval"     // of a task that was imported
	NeedPull        Need = "pull_request" // to be opened, mended, or have its comments read
	NeedSettings    Need = "settings"     // of the queue or the project, which cannot work as they are
)

// Needs is what a project needs the user for, apart from the sessions whose own status is waiting.
type Needs struct {
	ProjectID string       `json:"project_id"`
	Items     []ReportItem `json:"items" doc:"As in the report, without a check, a diff and a cost"`
}

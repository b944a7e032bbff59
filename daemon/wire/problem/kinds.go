package problem

import "net/http"

// The kinds of refusal, in alphabetical order. Clients rely on a code and its status, so neither changes.
var (
	AgentNotFound         = conflict("agent_not_found")
	AlreadyRunning        = conflict("already_running")
	AlreadyUndone         = conflict("already_undone")
	AmbiguousProject      = invalid("ambiguous_project")
	AnswerMissing         = invalid("answer_missing")
	ApprovalSettled       = conflict("approval_settled")
	BaseDirty             = conflict("base_dirty")
	BaseMoved             = conflict("base_moved")
	BodyTooLarge          = Kind{http.StatusRequestEntityTooLarge, "body_too_large"}
	BranchExists          = conflict("branch_exists")
	BranchInUse           = conflict("branch_in_use")
	Cancelled             = Kind{http.StatusServiceUnavailable, "cancelled"}
	CannotListen          = invalid("cannot_listen")
	CheckFailed           = conflict("check_failed")
	CommandsChanged       = conflict("commands_changed")
	CommitFailed          = conflict("commit_failed")
	ConversationInUse     = conflict("conversation_in_use")
	DependencyCycle       = invalid("dependency_cycle")
	DependencyUncommitted = conflict("dependency_uncommitted")
	DeploymentActive      = conflict("deployment_active")
	DetachedHead          = conflict("detached_head")
	EffortUnsupported     = invalid("effort_unsupported")
	EmptyMessage          = invalid("empty_message")
	Ephemeral             = conflict("ephemeral")
	FileClaimed           = conflict("file_claimed")
	FolderMissing         = conflict("folder_missing")
	ForeignOrigin         = Kind{http.StatusForbidden, "foreign_origin"}
	ForeignWorker         = Kind{http.StatusForbidden, "foreign_worker"}
	GitNotFound           = Kind{http.StatusFailedDependency, "git_not_found"}
	GitRefused            = conflict("git_refused")
	GitTooOld             = Kind{http.StatusFailedDependency, "git_too_old"}
	ImagesTooLarge        = Kind{http.StatusRequestEntityTooLarge, "images_too_large"}
	ImagesUnsupported     = invalid("images_unsupported")
	InsecureListen        = invalid("insecure_listen")
	Internal              = Kind{http.StatusInternalServerError, "internal"}
	Interrupted           = conflict("interrupted")
	InvalidAnswer         = invalid("invalid_answer")
	InvalidArguments      = invalid("invalid_arguments")
	InvalidBranch         = invalid("invalid_branch")
	InvalidCode           = Kind{http.StatusUnauthorized, "invalid_code"}
	InvalidConfig         = invalid("invalid_config")
	InvalidDir            = invalid("invalid_dir")
	InvalidEstimate       = invalid("invalid_estimate")
	InvalidExport         = invalid("invalid_export")
	InvalidHandoff        = invalid("invalid_handoff")
	InvalidImage          = invalid("invalid_image")
	InvalidListen         = invalid("invalid_listen")
	InvalidMessageID      = invalid("invalid_message_id")
	InvalidPath           = invalid("invalid_path")
	InvalidPaths          = invalid("invalid_paths")
	InvalidPriority       = invalid("invalid_priority")
	InvalidQuery          = invalid("invalid_query")
	InvalidRequest        = invalid("invalid_request")
	InvalidRule           = invalid("invalid_rule")
	InvalidSetting        = invalid("invalid_setting")
	InvalidSince          = invalid("invalid_since")
	InvalidState          = invalid("invalid_state")
	InvalidTitle          = invalid("invalid_title")
	InvalidToken          = Kind{http.StatusUnauthorized, "invalid_token"}
	InvalidURI            = invalid("invalid_uri")
	InvalidWorker         = invalid("invalid_worker")
	InvalidZone           = invalid("invalid_zone")
	JoinedTurn            = conflict("no_checkpoint")
	MalformedJSON         = invalid("malformed_json")
	MergeConflict         = conflict("merge_conflict")
	MessageNotQueued      = conflict("message_not_queued")
	MessageTooLarge       = Kind{http.StatusRequestEntityTooLarge, "message_too_large"}
	MethodNotAllowed      = Kind{http.StatusMethodNotAllowed, "method_not_allowed"}
	ModeUnsupported       = invalid("mode_unsupported")
	NoAgent               = conflict("no_agent")
	NoBase                = conflict("no_base")
	NoCheckpoint          = notFound("no_checkpoint")
	NoCommand             = conflict("no_command")
	NoCommits             = invalid("no_commits")
	NoDaemon              = conflict("no_daemon")
	NoFreePorts           = conflict("no_free_ports")
	NoNativeConversation  = conflict("no_native_conversation")
	NoPlan                = conflict("no_plan")
	NoProject             = conflict("no_project")
	NoRemote              = conflict("no_remote")
	NoScreenshot          = notFound("no_screenshot")
	NotAMessage           = invalid("not_a_message")
	NotARepository        = invalid("not_a_repository")
	NoteNotYours          = conflict("note_not_yours")
	NoteResolved          = conflict("note_resolved")
	NothingToFix          = conflict("nothing_to_fix")
	NothingToReview       = conflict("nothing_to_review")
	NothingToUndo         = conflict("nothing_to_undo")
	NotManaged            = conflict("not_managed")
	NotMoved              = conflict("not_moved")
	NotMirrored           = notFound("not_mirrored")
	NotRun                = notFound("not_run")
	OnBase                = conflict("on_base")
	OwnTask               = Kind{http.StatusForbidden, "own_task"}
	PortTaken             = conflict("port_taken")
	ProjectBusy           = conflict("project_busy")
	ProjectMoved          = conflict("project_moved")
	ProjectRequired       = invalid("project_required")
	PushFailed            = conflict("push_failed")
	RewindIncomplete      = conflict("rewind_incomplete")
	RuleNotOffered        = invalid("rule_not_offered")
	SessionBusy           = conflict("session_busy")
	SessionGone           = conflict("session_gone")
	SetupFailed           = conflict("setup_failed")
	ShellFailed           = conflict("shell_failed")
	ShuttingDown          = Kind{http.StatusServiceUnavailable, "shutting_down"}
	StaleVersion          = conflict("stale_version")
	StorageFault          = Kind{http.StatusInsufficientStorage, "storage_fault"}
	TakeoverUnsupported   = conflict("takeover_unsupported")
	TaskBlocked           = conflict("task_blocked")
	TaskClosed            = conflict("task_closed")
	TaskElsewhere         = conflict("task_elsewhere")
	TaskInReview          = conflict("task_in_review")
	TaskNeeded            = conflict("task_needed")
	TaskStarted           = conflict("task_started")
	TaskTaken             = conflict("task_taken")
	TeardownFailed        = conflict("teardown_failed")
	TokenLimited          = Kind{http.StatusForbidden, "token_limited"}
	TokenRequired         = Kind{http.StatusUnauthorized, "token_required"}
	TooLarge              = Kind{http.StatusRequestEntityTooLarge, "too_large"}
	TooManyClaims         = conflict("too_many_claims")
	TooManyGrants         = conflict("too_many_grants")
	TooManyTerminals      = conflict("too_many_terminals")
	UnfinishedOperation   = conflict("unfinished_operation")
	UnknownAgent          = invalid("unknown_agent")
	UnknownApproval       = notFound("unknown_approval")
	UnknownBase           = invalid("unknown_base")
	UnknownDependency     = invalid("unknown_task")
	UnknownEntry          = notFound("unknown_entry")
	UnknownGrant          = notFound("unknown_grant")
	UnknownHandoff        = notFound("unknown_handoff")
	UnknownHost           = Kind{http.StatusForbidden, "unknown_host"}
	UnknownID             = notFound("unknown_id")
	UnknownJob            = notFound("unknown_job")
	UnknownMessage        = notFound("unknown_message")
	UnknownProject        = notFound("unknown_project")
	UnknownRecord         = notFound("unknown_record")
	UnknownResource       = notFound("unknown_resource")
	UnknownRoute          = notFound("unknown_route")
	UnknownSession        = notFound("unknown_session")
	UnknownTask           = notFound("unknown_task")
	UnknownTerminal       = notFound("unknown_terminal")
	UnknownToken          = notFound("unknown_token")
	UnknownVersion        = notFound("unknown_version")
	UnknownWorker         = notFound("unknown_worker")
	UnknownWorktree       = notFound("unknown_worktree")
	UnrelatedHistories    = conflict("unrelated_histories")
	UnsavedWork           = conflict("unsaved_work")
	Untrusted             = conflict("untrusted")
	WebSocketRequired     = invalid("websocket_required")
	WorkLeftOut           = conflict("work_left_out")
	WorkerGone            = conflict("worker_gone")
	WorkerRequired        = invalid("worker_required")
	WorktreeConfig        = conflict("worktree_config")
	WorktreeBusy          = conflict("worktree_busy")
	WorktreeChanged       = conflict("worktree_changed")
	WorktreeDirty         = conflict("worktree_dirty")
	WorktreeLocked        = conflict("worktree_locked")
	WrongStep             = conflict("wrong_step")
)

// InvalidField refuses the value of one field of something on the board.
func InvalidField(field string) Kind { return invalid("invalid_" + field) }

// UnknownItem refuses an id that names no task, note or claim.
func UnknownItem(item string) Kind { return notFound("unknown_" + item) }

func invalid(code string) Kind  { return Kind{http.StatusBadRequest, code} }
func notFound(code string) Kind { return Kind{http.StatusNotFound, code} }
func conflict(code string) Kind { return Kind{http.StatusConflict, code} }

package wire

import (
	"time"
)

// Grant is a rule that allows requests without asking.
type Grant struct {
	ID        string    `json:"id"`
	Rule      string    `json:"rule"`
	Scope     string    `json:"scope" enum:"project,session"`
	SessionID string    `json:"session_id,omitempty" doc:"With the scope session: the one that it is for"`
	Protocol  string    `json:"protocol,omitempty" doc:"If set, it is only for agents of this protocol"`
	CreatedAt time.Time `json:"created_at"`
}

// NewGrant is a rule to allow.
type NewGrant struct {
	Rule string `json:"rule" maxBytes:"16384" doc:"Such as Bash(go test *); at most 16 KiB"`
}

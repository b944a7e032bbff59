package wire

import (
	"time"
)

// Token describes a token without giving it away.
type Token struct {
	ID        string    `json:"id" doc:"Empty for the token in the token file"`
	Name      string    `json:"name"`
	ProjectID string    `json:"project_id,omitempty" doc:"The one project that it is limited to"`
	CreatedAt time.Time `json:"created_at"`
}

// IssuedToken is a new token. This is the only time that its secret is shown.
type IssuedToken struct {
	Token
	Secret string `json:"token"`
}

// SignInCode signs one browser in, once. It does not outlive the daemon.
type SignInCode struct {
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
}

// TokenRotation is the outcome of [Service.Rotate].
type TokenRotation struct {
	TokenFile string `json:"token_file" doc:"Where the new token is"`
	Revoked   int    `json:"revoked" doc:"How many issued tokens were revoked"`
}

// NewToken asks for a token that reaches only /mcp, and there only one project.
type NewToken struct {
	ProjectID string `json:"project_id"`
	Name      string `json:"name,omitempty" maxLength:"200" doc:"To tell it from others"`
}

// ExchangeRequest offers a sign-in code.
type ExchangeRequest struct {
	Code string `json:"code"`
}

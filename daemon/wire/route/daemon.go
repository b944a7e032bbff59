package route

import (
	"net/http"

	"agentd/daemon/wire"
)

// The routes of the daemon, its tokens and its agents.
var (
	GetDaemon  = declare[None, wire.DaemonInfo]("GET /daemon", "getDaemon", "Describe the daemon")
	StopDaemon = declare[Body[wire.StopRequest], wire.StopResult]("POST /daemon/stop", "stopDaemon", "Stop the daemon")

	CreateSignInCode   = declare[None, wire.SignInCode]("POST /auth/codes", "createSignInCode", "Make a single-use sign-in code")
	ExchangeSignInCode = declare[Exchange, wire.IssuedToken]("POST /auth/exchange", "exchangeSignInCode", "Exchange a sign-in code for a token")
	CreateToken        = declare[Body[wire.NewToken], wire.IssuedToken]("POST /auth/tokens", "createToken", "Make a token that shares one project with an outside agent").answers(http.StatusCreated)
	ListTokens         = declare[None, wire.List[wire.Token]]("GET /auth/tokens", "listTokens", "List the tokens that were issued")
	RevokeToken        = declare[ID, None]("DELETE /auth/tokens/{id}", "revokeToken", "Revoke a token and close its streams")
	RotateToken        = declare[None, wire.TokenRotation]("POST /auth/rotate", "rotateToken", "Replace the token file and revoke every other token and code")

	ListAgents = declare[None, wire.List[wire.Agent]]("GET /agents", "listAgents", "List the agents, installed or not")
)

// Exchange is a sign-in code, and the browser that offers it.
type Exchange struct {
	UserAgent string `header:"User-Agent" hidden:"true"`
	Body      wire.ExchangeRequest
}

package site

import (
	"agentd/daemon/system/process"
	"agentd/lazy"
)

// tokenName matches what gh and glab read, and the names that other tools give to a forge's token.
var tokenName = lazy.Regexp(`^(GH|GITHUB|GL|GLAB|GITLAB|GITEA|FORGEJO|BITBUCKET)_(\w+_)?(TOKEN|PAT)$|^(OAUTH|CI_JOB)_TOKEN$`)

// Tokens returns the variables that log in to a forge.
func Tokens(env process.Env) process.Env { return env.Only(tokenName().MatchString) }

// WithoutTokens returns the other variables.
func WithoutTokens(env process.Env) process.Env {
	return env.Only(func(name string) bool { return !tokenName().MatchString(name) })
}

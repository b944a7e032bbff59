package claude

import (
	"agentd/lazy"
	"agentd/providers"
)

// loggedInField is one line of the indented JSON that `claude auth status` prints.
var loggedInField = lazy.Regexp(`"loggedIn":\s*(true|false)`)

// LoginProbe implements providers.LoginProber.
func (Protocol) LoginProbe() providers.LoginProbe {
	return providers.LoginProbe{
		Args: []string{"auth", "status"},
		Fix:  "run `claude auth login`, or put ANTHROPIC_API_KEY in agentd's env file",
		Verdict: func(line []byte) (loggedIn, known bool) {
			match := loggedInField().FindSubmatch(line)
			return match != nil && string(match[1]) == "true", match != nil
		},
	}
}

package codex

import (
	"encoding/json"

	"agentd/providers"
)

// LoginProbe implements providers.LoginProber. It asks the app server, because
// `codex login status` fails also for a model provider that needs no log-in.
func (Protocol) LoginProbe() providers.LoginProbe {
	return providers.LoginProbe{
		Args: []string{"app-server"},
		Input: `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"agentd","version":"0"}}}
{"method":"initialized"}
{"id":2,"method":"account/read","params":{}}
`,
		Fix: "run `codex login`",
		Verdict: func(line []byte) (loggedIn, known bool) {
			var reply struct {
				Result struct {
					Account  *struct{} `json:"account"`
					Required *bool     `json:"requiresOpenaiAuth"`
				} `json:"result"`
			}
			if json.Unmarshal(line, &reply) != nil || reply.Result.Required == nil {
				return false, false
			}
			return reply.Result.Account != nil || !*reply.Result.Required, true
		},
	}
}

package agents

import (
	"slices"
	"strings"

	"agentd/lazy"
	"agentd/providers/builtin"
)

// generalSetting matches the variables for keys, proxies, certificates and the SSH agent.
var generalSetting = lazy.Regexp(`_API_KEY$|^(?i:https?|all|no)_(?i:proxy)$|^(SSH_AUTH_SOCK|SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS)$`)

// Settings names the variables of env that matter to agents. Names can be shown; values may be secret.
func Settings(env []string) []string {
	names := []string{}
	for _, variable := range builtin.WithoutParentAgent(env) {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && (generalSetting().MatchString(name) || builtin.IsSetting(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Lacking returns the Settings of shell that are not among the names that a daemon has.
func Lacking(shell, has []string) []string {
	return slices.DeleteFunc(Settings(shell), func(name string) bool { return slices.Contains(has, name) })
}

package agents

import (
	"regexp"
	"slices"
	"strings"

	"agentd/providers/builtin"
)

// generalSetting matches the variables for keys, proxies, certificates and the SSH agent.
var generalSetting = regexp.MustCompile(`_API_KEY$|^(?i:https?|all|no)_(?i:proxy)$|^(SSH_AUTH_SOCK|SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS|GH_TOKEN|GITHUB_TOKEN)$`)

// Lacking names the variables that matter to agents, are set in shell, and are missing from env.
func Lacking(shell, env []string) []string {
	lacking := []string{}
	for _, variable := range builtin.WithoutParentAgent(shell) {
		name, value, _ := strings.Cut(variable, "=")
		matters := value != "" && (generalSetting.MatchString(name) || builtin.IsSetting(name))
		if matters && !slices.ContainsFunc(env, func(has string) bool { return strings.HasPrefix(has, name+"=") }) {
			lacking = append(lacking, name)
		}
	}
	slices.Sort(lacking)
	return lacking
}

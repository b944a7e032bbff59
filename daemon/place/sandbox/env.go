package sandbox

import (
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/system/process"
	"agentd/lazy"
	"agentd/xslices"
)

var variablePattern = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*\*?$`)

// common are the variables that any process may have, besides those that agentd sets for one checkout or command.
var common = slices.Concat([]string{
	"PATH", "SHELL", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "LOCALE_ARCHIVE", "TZ", "TERM", "COLORTERM", "NO_COLOR", "CI", "PORT",
	"GOROOT", "JAVA_HOME", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_EDITOR", "GIT_TRACE2",
}, certificates)

func names(env []string) []string {
	return xslices.Map(env, func(variable string) string {
		name, _, _ := strings.Cut(variable, "=")
		return name
	})
}

// only returns the variables that match a pattern.
func only(env process.Env, patterns ...[]string) process.Env {
	all := slices.Concat(patterns...)
	return env.Only(func(name string) bool {
		return process.Local(name) || slices.ContainsFunc(all, func(pattern string) bool {
			start, many := strings.CutSuffix(pattern, "*")
			return name == pattern || many && strings.HasPrefix(name, start)
		})
	})
}

// environment is what a process gets in place of env.
func (s *Sandbox) environment(site *place.Site, env process.Env, g guest, proxyPort int) process.Env {
	home, address := s.home(site.Worktree), "http://127.0.0.1:"+strconv.Itoa(proxyPort)
	own := map[string]string{
		"HOME": home, "AGENTD_HOME": s.Paths.Home, "NODE_USE_ENV_PROXY": "1",
		"PATH": "$PATH:" + home + "/.local/bin:" + home + "/go/bin:" + home + "/.cargo/bin", // where a set-up installs programs
	}
	for name, value := range map[string]string{"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": "localhost,127.0.0.1,::1"} {
		own[name], own[strings.ToLower(name)] = value, value
	}
	kept := only(env, common, s.Config.PassEnv, names(s.ProjectEnv(mainCheckout(site.Worktree))), g.Named, g.Variables)
	return kept.With(process.Pairs(managed(env)), g.Footprint.Env, process.Pairs(own))
}

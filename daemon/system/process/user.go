package process

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentd/daemon/system/fspath"
)

// personal matches the variables that say who and where the user is, and so hold in every project.
// It is compiled where it is used, since every keeper and command would pay for that at its start.
var personal = `^(` + strings.Join([]string{
	`HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_.*|XDG_.*|EDITOR|VISUAL|AGENTD_HOME`,
	`(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO`,
	`SSH_AUTH_SOCK|GNUPGHOME|KRB5CCNAME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|GH_CONFIG_DIR`,
	`DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|WSL_(INTEROP|DISTRO_NAME)`,
	// Where the programs on PATH keep the rest of themselves.
	`(CARGO|RUSTUP|VOLTA|PNPM)_HOME|(PYENV|RBENV)_ROOT|(NVM|ASDF|ASDF_DATA|MISE_DATA|SDKMAN)_DIR|HOMEBREW_(PREFIX|CELLAR|REPOSITORY)|NIX_(PATH|PROFILES|SSL_CERT_FILE)|LOCALE_ARCHIVE`,
	`GORACE`, // where a daemon that was built with -race reports
}, "|") + `)$`

// Personal returns the part of a shell's environment that is the user's in every project.
// The shell's PATH is in it, less the folders of the project at dir and of whatever the shell has activated.
func (e Env) Personal(dir string) Env {
	projects := []string{e.Get("VIRTUAL_ENV"), strings.TrimPrefix(e.Get("DIRENV_DIR"), "-"), e.Get("AGENTD_MAIN_CHECKOUT")}
	if e.Get("CONDA_DEFAULT_ENV") != "base" {
		projects = append(projects, e.Get("CONDA_PREFIX"))
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			projects = append(projects, dir)
		}
	}
	// A home folder may be a repository, of dotfiles.
	projects = slices.DeleteFunc(projects, func(project string) bool { return project == "" || leadsInto(e.Get("HOME"), project) })
	path := slices.DeleteFunc(filepath.SplitList(e.Get("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || strings.HasSuffix(filepath.Clean(folder), "/node_modules/.bin") ||
			slices.ContainsFunc(projects, func(project string) bool { return leadsInto(folder, project) })
	})
	return e.Only(regexp.MustCompile(personal).MatchString).With([]string{"PATH=" + strings.Join(path, ":")})
}

// leadsInto reports whether path is dir or lies below it, as it is written or as its links lead.
func leadsInto(path, dir string) bool {
	realPath, pathErr := filepath.EvalSymlinks(path)
	realDir, dirErr := filepath.EvalSymlinks(dir)
	return fspath.Within(dir, path) || pathErr == nil && dirErr == nil && fspath.Within(realDir, realPath)
}

// Marked reports whether e is that of a process that agentd started.
func (e Env) Marked() bool { return e.Get(markVariable) != "" }

package git_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
)

func TestConfine(t *testing.T) {
	t.Parallel()
	outside, origin := gittest.Dir{T: t, Path: gittest.TempDir(t)}, gittest.New(t)
	d := outside.At(`it's [a] repo`)
	outside.Git("clone", "--quiet", origin.Path, d.Path)
	d.Git("config", "user.name", "Test")
	d.Git("config", "user.email", "test@example.com")
	d.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", origin.Path, "inner")
	d.Commit(".gitattributes", "*.secret filter=crypt diff=crypt\n")
	d.Commit("a.secret", "old\n")

	confine := func(trusted bool) git.Confinement {
		folders, err := git.Discover(t.Context(), d.Path)
		d.Must(err)
		repo, err := git.Open(t.Context(), folders, trusted, nil)
		d.Must(err)
		confinement, err := repo.Confine(t.Context(), t.TempDir())
		d.Must(err)
		return confinement
	}
	if got := confine(false); got.Env != nil || got.HeldBack != nil {
		t.Errorf("a repository without programs got %+v", got)
	}

	program := "touch " + outside.At("ran").Path + "; cat"
	for _, key := range []string{"filter.crypt.clean", "filter.crypt.smudge", "diff.crypt.textconv", "diff.external", "core.fsmonitor", "core.editor", "core.sshCommand"} {
		d.Git("config", key, program)
	}
	d.Git("config", "includeIf.onbranch:later.path", "later")
	d.Git("config", "--file", ".git/later", "alias.later", "!"+program)
	d.Git("config", "alias.st", "!"+program)
	d.At("inner").Git("config", "filter.inner.clean", program)
	d.Write("inner/.gitattributes", "* filter=inner\n")
	d.Write("inner/README.md", strings.ToUpper(d.Read("inner/README.md")))
	for _, event := range []string{"post-index-change", "pre-commit"} {
		d.Write(".git/hooks/"+event, "#!/bin/sh\n"+program)
	}
	d.Write("a.secret", "new\n")
	d.Write("README.md", "changed\n")

	if got := confine(true); got.Env != nil {
		t.Errorf("a trusted repository got %+v", got)
	}
	confinement := confine(false)
	if want := []string{".git/config", ".git/hooks", "inner/.git/config"}; !slices.Equal(confinement.HeldBack, want) {
		t.Errorf("held back %q, want %q", confinement.HeldBack, want)
	}
	const refused = "agentd project trust"
	for _, tt := range []struct {
		script, says string
		works        bool
	}{
		{"git status --short", " M a.secret", true},
		{"git diff", "+changed", true},
		{"git log -p", "+old", true},
		{"git add README.md", "", true},
		{"git add a.secret", refused, false},
		{"git commit --no-verify -am all", refused, false},
		{"git stash", refused, false},
		{"git st", refused, false},
		{"git branch later && git symbolic-ref HEAD refs/heads/later && git later", refused, false},
		{"git fetch", "not allowed", false},
		{"git show :a.secret", "old", true},
		{"rm a.secret && git commit -m past-the-hook", refused, false},
		{"git checkout a.secret", refused, false},
		{"git -C '" + origin.Path + "' config core.hooksPath || echo elsewhere as ever", "elsewhere as ever", true},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", tt.script)
		cmd.Dir, cmd.Env = d.Path, append(os.Environ(), confinement.Env...)
		out, err := cmd.CombinedOutput()
		if (err == nil) != tt.works || !strings.Contains(string(out), tt.says) || outside.Has("ran") {
			t.Fatalf("%s: %v, and the repository's program ran: %v\n%s", tt.script, err, outside.Has("ran"), out)
		}
	}
}

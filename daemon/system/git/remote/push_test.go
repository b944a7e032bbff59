package remote_test

import (
	"strings"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire/problem"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func routesOf(d gittest.Dir) remote.Routes {
	d.T.Helper()
	folders, err := git.Discover(d.T.Context(), d.Path)
	d.Must(err)
	repo, err := git.Open(d.T.Context(), folders, false, nil)
	d.Must(err)
	return remote.RoutesOf(repo)
}

func TestWhereABranchIsPushed(t *testing.T) {
	t.Parallel()
	const remotes = "[remote \"origin\"]\nurl = a\n[remote \"mine\"]\nurl = b\n"
	follows := func(branch, remote, name string) string {
		return "[branch \"" + branch + "\"]\nremote = " + remote + "\nmerge = refs/heads/" + name + "\n"
	}
	d := gittest.New(t)
	plain := d.Read(".git/config")
	for name, tt := range map[string]struct{ config, want string }{
		"a new branch":                {remotes + follows("main", "mine", "main"), "origin work"},
		"its upstream's remote":       {remotes + follows("work", "mine", "work"), "mine work"},
		"the remote for pushes":       {remotes + follows("work", "origin", "old") + "[remote]\npushDefault = mine\n", "mine work"},
		"its own remote for pushes":   {remotes + "[remote]\npushDefault = origin\n[branch \"work\"]\npushRemote = mine\n", "mine work"},
		"one that follows its base":   {remotes + follows("main", "mine", "main") + follows("work", "mine", "main"), "origin work"},
		"one that follows a local":    {remotes + follows("work", ".", "main"), "origin work"},
		"an upstream of another name": {remotes + follows("work", "mine", "old"), "push_failed"},
		"push.default = upstream":     {remotes + follows("work", "mine", "old") + "[push]\ndefault = upstream\n", "mine old"},
		"push.default = current":      {remotes + follows("work", "mine", "old") + "[push]\ndefault = current\n", "mine work"},
		"a refspec":                   {remotes + "[remote \"origin\"]\npush = refs/heads/*:refs/heads/me/*\n", "origin me/work"},
		"the only remote":             {"[remote \"a.b\"]\nurl = a\n", "a.b work"},
		"several, and no origin":      {strings.Replace(remotes, "origin", "other", 1), "no_remote"},
		"none":                        {"", "no_remote"},
	} {
		d.Write(".git/config", plain+tt.config)
		target, err := routesOf(d).Target("work", "main")
		got := target.Remote + " " + target.Branch()
		if err != nil {
			got = problem.Code(err)
		}
		if got != tt.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tt.want)
		}
	}
}

func TestPushAndForceHoweverTheCloneWasMade(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	for _, kind := range []string{"single-branch", "bare"} {
		origin.Git("clone", "--"+kind, ".", "../"+kind)
		d := origin.At("../" + kind)
		d.Git("config", "user.name", "Test")
		d.Git("config", "user.email", "test@example.com")
		branch := kind + "-work"
		d.Git("worktree", "add", "--quiet", "-b", branch, "../"+branch)
		d = d.At("../" + branch)
		for _, force := range []bool{false, true} {
			d.Git("reset", "--hard", "main")
			tip := d.Commit("work", d.Git("reflog"))
			d.Must(routesOf(d).Push(t.Context(), branch, remote.Target{Remote: "origin", Ref: git.Heads + branch}, force))
			if got := origin.Git("rev-parse", branch); got != tip {
				t.Errorf("%s: the remote is at %s; want %s", kind, got, tip)
			}
		}
	}
}

package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git/gitconfig"
	"agentd/daemon/system/git/scan"
)

// maxSubmoduleDepth ends a circle of submodules that symbolic links make.
const maxSubmoduleDepth = 8

// Confinement keeps the git of another process, such as an agent, from the programs of an untrusted repository.
type Confinement struct {
	Env      []string
	HeldBack []string // where those programs are set
}

// confiner gathers the overrides for a checkout and its submodules.
type confiner struct {
	config   []gitconfig.Setting
	gates    []string // the events whose hook could have forbidden a step
	heldBack []string
	filters  bool
	hooksOff bool
}

// Confine writes to dir the configuration that turns off an untrusted repository's programs, and returns the
// variables that apply it, to this repository alone. Looking works as ever. A step whose result would
// differ fails, so that nothing is stored without its filter, or committed past its hook or signer.
func (r *Repo) Confine(ctx context.Context, dir string) (Confinement, error) {
	var c confiner
	if r.trusted {
		return Confinement{}, nil
	}
	if err := c.add(ctx, r, "", 0); err != nil || len(c.heldBack) == 0 {
		return Confinement{}, err
	}
	hooks, file := filepath.Join(dir, "git-hooks"), filepath.Join(dir, "gitconfig")
	if c.hooksOff {
		c.config = append(c.config, gitconfig.Setting{Key: "core.hooksPath", Value: hooks})
	}
	err := errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(file, gitconfig.ConfigFile(c.config), 0o600))
	for _, event := range c.gates {
		err = errors.Join(err, os.WriteFile(filepath.Join(hooks, event), []byte("#!/bin/sh\n"+gitconfig.Refusal+"\n"), 0o700))
	}

	// Not GIT_CONFIG_KEY_0, which an agent may keep from its commands as a secret, for its name.
	var includes []string
	glob := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	for _, folder := range []string{r.CommonDir, r.CommonDir + "/", r.WorkTree + "/"} {
		includes = append(includes, quote("includeIf.gitdir:"+glob.Replace(folder)+".path")+"="+quote(file))
	}
	env := []string{"GIT_CONFIG_PARAMETERS=" + strings.Join(includes, " ")}
	if c.filters {
		env = append(env, "GIT_TRACE2="+os.DevNull) // makes git tell a filter which command runs it
	}
	return Confinement{Env: env, HeldBack: slices.Compact(c.heldBack)}, err
}

// add takes in the checkout at a path, and then its submodules: git status looks into those, as they configure it.
func (c *confiner) add(ctx context.Context, r *Repo, path string, depth int) error {
	before, dormant := len(c.config), r.dormant(ctx)
	named := func(keys *regexp.Regexp) []gitconfig.Program {
		return slices.Concat(gitconfig.ReadPrograms(r.settings, keys, false), gitconfig.ReadPrograms(dormant, keys, false))
	}
	overrides, filters := gitconfig.ConfinePrograms(named(gitconfig.ProgramKey()))
	c.config = slices.Concat(c.config, overrides, gitconfig.ConfineViewers(named(gitconfig.ViewerKey())))
	c.filters = c.filters || filters
	if len(c.config) > before {
		c.heldBack = append(c.heldBack, filepath.Join(path, ".git/config"))
	}
	if err := c.addHooks(ctx, r, path); err != nil || r.WorkTree == "" || r.Placed() || depth == maxSubmoduleDepth {
		return err
	}
	submodules, err := r.submodules(ctx)
	for _, name := range submodules {
		top := filepath.Join(r.WorkTree, name)
		if !scan.Exists(filepath.Join(top, ".git")) {
			continue
		}
		folders, broken := Discover(ctx, top)
		if broken != nil {
			continue // no git can work there
		}
		inner, err := Open(ctx, folders, false, r.base)
		if err == nil {
			err = c.add(ctx, inner, filepath.Join(path, name), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// dormant lists the settings in files that the repository includes only on a condition, such as another branch.
func (r *Repo) dormant(ctx context.Context) (settings []gitconfig.Line) {
	if !slices.ContainsFunc(r.settings, func(s gitconfig.Line) bool { return strings.HasPrefix(s.Key, "includeif.") }) {
		return nil
	}
	// Each exits with an error if it finds nothing.
	includes, _ := r.List(ctx, "config", "-z", "--local", "--includes", "--show-origin", "--type=path", "--get-regexp", `^includeif\..*\.path$`)
	for pair := range slices.Chunk(includes, 2) {
		_, file, _ := strings.Cut(pair[len(pair)-1], "\n")
		file = fspath.From(filepath.Dir(strings.TrimPrefix(pair[0], "file:")), file)
		lines, _ := r.List(ctx, "config", "-z", "--file", file, "--includes", "--list")
		for _, line := range lines {
			settings = append(settings, gitconfig.ParseLine("local", line))
		}
	}
	return settings
}

func (c *confiner) addHooks(ctx context.Context, r *Repo, path string) error {
	gates := []string{"pre-commit", "prepare-commit-msg", "commit-msg", "pre-merge-commit", "pre-rebase", "pre-push", "applypatch-msg", "pre-applypatch"}
	folder, usersOwn := filepath.Join(r.CommonDir, "hooks"), false
	for _, p := range r.programs {
		if p.Role() == gitconfig.HooksFolder {
			folder, usersOwn = "", !p.Withheld && (filepath.IsAbs(p.Value) || strings.HasPrefix(p.Value, "~"))
		}
	}
	files, _ := os.ReadDir(folder)
	hasFiles := folder == "" || slices.ContainsFunc(files, func(file os.DirEntry) bool { return !strings.HasSuffix(file.Name(), ".sample") })
	named := namesOf(r.withheld(gitconfig.NamedHook))
	if len(named) == 0 && (usersOwn || !hasFiles) {
		return nil
	}
	c.hooksOff, c.heldBack = true, append(c.heldBack, filepath.Join(path, ".git/hooks"))
	for _, event := range gates {
		skips, err := r.skipsHook(ctx, event)
		if err != nil {
			return err
		}
		if skips {
			c.gates = append(c.gates, event)
		}
	}
	return nil
}

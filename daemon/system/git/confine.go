package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git/scan"
)

// viewerKeys name the programs that an agent's git could run, besides those that agentd's could.
const viewerKeys = `^(core\.(fsmonitor|pager|editor)|pager\..*|sequence\.editor|interactive\.difffilter|alias\..*|gc\.recentobjectshook|` +
	`diff\.external|diff\..*\.(command|textconv)|(difftool|mergetool|man|browser)\..*\.(cmd|path)|trailer\..*\.(cmd|command)|` +
	`tar\..*\.command|submodule\..*\.update|sendemail\..*(cmd|smtpserver))$`

// maxSubmoduleDepth ends a circle of submodules that symbolic links make.
const maxSubmoduleDepth = 8

// refusal stands in for a program, and fails whatever needs it.
const refusal = `echo "agentd: this needs a program that the repository configures, and the project is not trusted." ` +
	`"Ask the user to run: agentd project trust" >&2; false`

// lookOnly stands in for a filter. The commands that store nothing get a file as it is.
const lookOnly = `case $GIT_TRACE2_PARENT_NAME in status|status/status*|diff/status*|diff|diff-files|diff-index|log|show|blame|ls-files|describe) ` +
	`cat ;; *) ` + refusal + ` ;; esac`

// Confinement keeps the git of another process, such as an agent, from the programs of an untrusted repository.
type Confinement struct {
	Env      []string
	HeldBack []string // where those programs are set
}

// confiner gathers the overrides for a checkout and its submodules.
type confiner struct {
	config   []setting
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
		c.config = append(c.config, setting{"core.hooksPath", hooks})
	}
	err := errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(file, configFile(c.config), 0o600))
	for _, event := range c.gates {
		err = errors.Join(err, os.WriteFile(filepath.Join(hooks, event), []byte("#!/bin/sh\n"+refusal+"\n"), 0o700))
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
	viewers, err := r.List(ctx, "config", "-z", "--show-scope", "--get-regexp", viewerKeys)
	if err != nil && !Exited(err, 1) {
		return err
	}
	before := len(c.config)
	c.addPrograms(slices.Concat(r.programs, r.dormant(ctx, programKeys)))
	c.addViewers(slices.Concat(readPrograms(viewers, false), r.dormant(ctx, viewerKeys)))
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

// dormant lists the programs in files that the repository includes only on a condition, such as another branch.
func (r *Repo) dormant(ctx context.Context, keys string) (programs []program) {
	// Each exits with an error if it finds nothing.
	includes, _ := r.List(ctx, "config", "-z", "--local", "--includes", "--show-origin", "--type=path", "--get-regexp", `^includeif\..*\.path$`)
	for pair := range slices.Chunk(includes, 2) {
		_, file, _ := strings.Cut(pair[len(pair)-1], "\n")
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(strings.TrimPrefix(pair[0], "file:")), file)
		}
		lines, _ := r.List(ctx, "config", "-z", "--file", file, "--includes", "--get-regexp", keys)
		for _, line := range lines {
			programs = append(programs, readPrograms([]string{"local", line}, false)...)
		}
	}
	return programs
}

func (c *confiner) addPrograms(programs []program) {
	overrides, _ := disarm(programs)
	c.config = append(c.config, overrides...)
	for _, p := range programs {
		switch name, variable := p.name(); {
		case !p.withheld:
		case p.role() == filter && variable != "required":
			c.filters = true
			c.config = append(c.config, setting{"filter." + name + ".clean", lookOnly}, setting{"filter." + name + ".smudge", lookOnly})
			fallthrough
		case p.role() == filter:
			c.config = append(c.config, setting{"filter." + name + ".required", "true"})
		case p.role() == mergeDriver && p.instead == "":
			c.config = append(c.config, setting{p.key, refusal})
		case p.role() == transport: // some of these cannot be overridden, so nothing that would use them may start
			for _, protocol := range []string{"", "file.", "git.", "ssh.", "http.", "https."} {
				c.config = append(c.config, setting{"protocol." + protocol + "allow", "never"})
			}
		}
	}
}

func (c *confiner) addViewers(programs []program) {
	for _, p := range programs {
		_, variable := p.name()
		value := p.instead
		switch {
		case !p.withheld, slices.Contains([]string{"", "true", "false"}, p.value), variable == "update" && !strings.HasPrefix(p.value, "!"):
			continue
		case value != "":
		case p.key == "core.fsmonitor":
			value = "false"
		case p.key == "core.pager", strings.HasPrefix(p.key, "pager."), variable == "textconv", variable == "difffilter":
			value = "cat"
		case p.key == "diff.external", strings.HasPrefix(p.key, "diff.") && variable == "command":
			value = `plain() { diff -u -L "a/$1" -L "b/$1" "$2" "$5"; [ $? -le 1 ]; }; plain`
		case strings.HasPrefix(p.key, "alias."), variable == "update":
			value = "!" + refusal
		default:
			value = refusal
		}
		c.config = append(c.config, setting{p.key, value})
	}
}

func (c *confiner) addHooks(ctx context.Context, r *Repo, path string) error {
	gates := []string{"pre-commit", "prepare-commit-msg", "commit-msg", "pre-merge-commit", "pre-rebase", "pre-push", "applypatch-msg", "pre-applypatch"}
	folder, usersOwn := filepath.Join(r.CommonDir, "hooks"), false
	for _, p := range r.programs {
		if p.role() == hooksFolder {
			folder, usersOwn = "", !p.withheld && (filepath.IsAbs(p.value) || strings.HasPrefix(p.value, "~"))
		}
	}
	files, _ := os.ReadDir(folder)
	hasFiles := folder == "" || slices.ContainsFunc(files, func(file os.DirEntry) bool { return !strings.HasSuffix(file.Name(), ".sample") })
	named := namesOf(r.withheld(namedHook))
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

// configFile spells settings in git's own format.
func configFile(settings []setting) (text []byte) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, s := range settings {
		section, rest, _ := strings.Cut(s.key, ".")
		name, variable := program{setting: s}.name()
		if strings.Contains(rest, ".") {
			section += ` "` + escape.Replace(name) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, variable, escape.Replace(s.value))
	}
	return text
}

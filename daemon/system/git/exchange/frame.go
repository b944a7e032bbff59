package exchange

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gitconfig"
)

// settingsFile holds the settings that come from home. The place's own config includes it.
const settingsFile = "config.agentd"

// Alternates is the file of a frame that lends home's objects, which another machine cannot borrow.
const Alternates = "objects/info/alternates"

// sharedKeys are the settings that a place is told. None names a program, a key or an address.
var sharedKeys = []string{
	"core.autocrlf", "core.eol", "core.safecrlf", "core.filemode", "core.symlinks", "core.ignorecase", "core.quotepath", "core.commentchar",
	"core.whitespace", "core.sparsecheckout", "core.sparsecheckoutcone", "commit.cleanup", "diff.algorithm", "diff.renames",
	"merge.conflictstyle", "merge.ff", "rebase.autosquash", "rebase.autostash",
}

// filterRefusal stands in for a filter, so that no file is stored or checked out without its own.
const filterRefusal = `echo "agentd: this file needs a git filter that runs only on the user's machine." ` +
	`"Leave it uncommitted, and agentd commits it there." >&2; false`

// Frame is all of a place's git folder but its state: what it knows of the rest of the repository.
type Frame struct {
	Refs  map[string]string `json:"refs"`
	Files map[string][]byte `json:"files"`
}

// ReadFrame gathers the frame of a worktree. Its own branch is left out, since that is part of its state.
func ReadFrame(ctx context.Context, r *git.Repo, branch string) (f Frame, err error) {
	if f.Refs, err = listRefs(ctx, r); err != nil {
		return f, err
	}
	delete(f.Refs, git.Heads+branch)
	settings, outside, err := readSettings(ctx, r)
	f.Files = map[string][]byte{
		settingsFile: gitconfig.ConfigFile(settings),
		Alternates:   []byte(filepath.Join(r.CommonDir, "objects") + "\n"),
	}
	for name, sources := range map[string][]string{
		"info/exclude":         {outside["core.excludesfile"], filepath.Join(r.CommonDir, "info/exclude")},
		"info/attributes":      {outside["core.attributesfile"], filepath.Join(r.CommonDir, "info/attributes")},
		"info/sparse-checkout": {filepath.Join(r.GitDir, "info/sparse-checkout")},
		"shallow":              {filepath.Join(r.CommonDir, "shallow")},
	} {
		for _, source := range sources {
			if data, err := os.ReadFile(source); err == nil && len(data) > 0 {
				f.Files[name] = append(f.Files[name], strings.TrimSuffix(string(data), "\n")+"\n"...)
			}
		}
	}
	for name, script := range r.HookFiles() {
		f.Files["hooks/"+name] = script
	}
	return f, err
}

// Digest changes when the frame does.
func (fr Frame) Digest() string {
	encoded, _ := json.Marshal(fr) // maps of strings always can be
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

func listRefs(ctx context.Context, r *git.Repo) (map[string]string, error) {
	out, err := r.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", git.Heads, git.Remotes, "refs/tags/")
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	return refs, err
}

// readSettings returns the place's settings, and the user's own files of patterns.
func readSettings(ctx context.Context, r *git.Repo) (settings []gitconfig.Setting, outside map[string]string, err error) {
	home := r.Getenv("HOME")
	folder := filepath.Join(cmp.Or(r.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	outside = map[string]string{"core.excludesfile": filepath.Join(folder, "ignore"), "core.attributesfile": filepath.Join(folder, "attributes")}
	set := func(key, value string) { settings = append(settings, gitconfig.Setting{Key: key, Value: value}) }
	for key, value := range r.Settings {
		if rest, inHome := strings.CutPrefix(value, "~/"); inHome {
			value = filepath.Join(home, rest)
		}
		switch _, isFile := outside[key]; {
		case isFile && filepath.IsAbs(value):
			outside[key] = value
		case isFile, slices.Contains(sharedKeys, key): // a file in the worktree could be a link to anywhere, so it is read there
			set(key, value)
		}
	}

	name, email := r.Identity(ctx)
	set("user.name", name)
	set("user.email", email)
	// Its objects are mostly borrowed, and it must not pack what it cannot see all of.
	set("gc.auto", "0")
	set("maintenance.auto", "false")
	if os.Getuid() == 0 { // root is another user there, so no owner in the index would match
		set("core.checkStat", "minimal")
	}
	if folder := r.HooksInCheckout(); folder != "" && r.Trusted() {
		set("core.hooksPath", folder)
	}
	for _, filter := range r.Filters() {
		set("filter."+filter+".clean", filterRefusal)
		set("filter."+filter+".smudge", filterRefusal)
		set("filter."+filter+".required", "true")
	}
	return settings, outside, ctx.Err()
}

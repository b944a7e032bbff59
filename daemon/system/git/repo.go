package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Folders is where a checkout is.
type Folders struct {
	WorkTree  string // empty for a bare repository
	GitDir    string
	CommonDir string
}

// Repo runs git in one checkout. It is cheap, and meant to last for one operation:
// it reads the repository's configuration once, when it is opened.
type Repo struct {
	Folders
	trusted bool
	hooks   bool
	config  []setting
	env     []string
}

type setting struct{ key, value string }

// Open prepares to run git in a checkout. Unless trusted, no program that the repository
// configures is run. Those in a worktree's own configuration never are: a sandboxed agent can write it.
func Open(ctx context.Context, folders Folders, trusted bool) (*Repo, error) {
	r := &Repo{Folders: folders, trusted: trusted}
	out, err := r.run(ctx, "config", "-z", "--show-scope", "--get-regexp", programKeys)
	if err != nil && !exited(err, 1) {
		return nil, err
	}
	r.config, r.env = disarm(fields(out), trusted)
	return r, nil
}

// Patterns of the configuration keys that name a program.
const (
	transportKeys = `core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\..*helper|remote\..*\.(uploadpack|receivepack|vcs)|protocol\..*allow|lfs\..*(path|agent)`
	programKeys   = `^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|gpg\..*(program|command)|lfs\.extension\..*|core\.hookspath|` + transportKeys + `)$`
)

// disarm takes the (scope, "key\nvalue") pairs that name programs, and overrides each one from a
// scope that is not trusted with the user's own value, or with nothing.
func disarm(pairs []string, trusted bool) (overrides []setting, env []string) {
	own := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		scope := pair[0]
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		if scope != "worktree" && (scope != "local" || trusted) {
			own[key] = value
			continue
		}
		switch section, _, _ := strings.Cut(key, "."); {
		case key == "core.hookspath" && own[key] == "":
			overrides = append(overrides, setting{key, os.DevNull})
		case section == "merge" && own[key] == "":
			overrides = append(overrides, setting{key, "git merge-file %A %O %B"})
		case section == "filter", section == "merge", section == "gpg", key == "core.hookspath":
			overrides = append(overrides, setting{key, own[key]})
		default:
			// Some of these cannot be overridden, so nothing that would use them may start.
			overrides = append(overrides, setting{key, own[key]})
			env = []string{"GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1"}
			if section == "protocol" {
				overrides[len(overrides)-1].value = "never"
			}
		}
	}
	return overrides, env
}

// WithHooks is for what the user asked for by name, such as a commit: hooks run if the repository is trusted.
func (r *Repo) WithHooks() *Repo {
	c := *r
	c.hooks = r.trusted
	return &c
}

func (r *Repo) withEnv(env ...string) *Repo {
	c := *r
	c.env = slices.Concat(r.env, env)
	return &c
}

func (r *Repo) withConfig(key, value string) *Repo {
	c := *r
	c.config = slices.Concat(r.config, []setting{{key, value}})
	return &c
}

func (r *Repo) command(args ...string) command {
	config := slices.Concat(r.config, []setting{
		{"core.fsmonitor", "false"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"log.showSignature", "false"}, {"submodule.recurse", "false"},
	})
	if !r.hooks {
		config = append(config, setting{"core.hooksPath", os.DevNull})
	}
	// The environment carries any key whole, where -c would split it at an equals sign.
	inherited, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	env := []string{"GIT_DIR=" + r.GitDir, "GIT_COMMON_DIR=" + r.CommonDir, fmt.Sprintf("GIT_CONFIG_COUNT=%d", inherited+len(config))}
	for i, s := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", inherited+i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", inherited+i, s.value))
	}
	dir := r.GitDir
	if r.WorkTree != "" {
		dir = r.WorkTree
		env = append(env, "GIT_WORK_TREE="+r.WorkTree)
	}
	return command{dir: dir, env: append(env, r.env...), args: args}
}

func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.command(args...).run(ctx)
}

// do runs a command whose output says nothing.
func (r *Repo) do(ctx context.Context, args ...string) error {
	_, err := r.run(ctx, args...)
	return err
}

// line runs a command that prints one line.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	return chomp(out), err
}

// list runs a command that was given -z.
func (r *Repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return fields(out), err
}

// feed runs a command that reads its standard input.
func (r *Repo) feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	c := r.command(args...)
	c.stdin = stdin
	return c.run(ctx)
}

// Config returns the value of a configuration key, or "" if it has none.
func (r *Repo) Config(ctx context.Context, key string) string {
	value, _ := r.line(ctx, "config", "--get", key)
	return value
}

// Files lists the tracked files and those untracked ones that are not ignored.
// A nested repository is listed as its folder.
func (r *Repo) Files(ctx context.Context) ([]string, error) {
	return r.list(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
}

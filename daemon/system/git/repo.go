package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"agentd/daemon/system/process"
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
	base    process.Env
	env     []string

	programs  []program // all that the configuration names, in git's order
	lentHooks string    // the main checkout's hooks folder, if this worktree lacks its own
}

type setting struct{ key, value string }

// Open prepares to run git in a checkout. Unless trusted, no program that the repository
// configures is run. Those in a worktree's own configuration never are: a sandboxed agent can write it.
// Git and its hooks get env; nil means this process's own environment.
func Open(ctx context.Context, folders Folders, trusted bool, env process.Env) (*Repo, error) {
	r := &Repo{Folders: folders, trusted: trusted, base: orOwn(env)}
	out, err := r.asConfigured().Run(ctx, "config", "-z", "--show-scope", "--get-regexp", programKeys)
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	r.programs = readPrograms(fields(out), trusted)
	r.config, r.env = disarm(r.programs)
	r.lentHooks = r.hooksToBorrow(ctx)
	return r, nil
}

// WithHooks is for what the user asked for by name, such as a commit: hooks run if the repository is trusted.
func (r *Repo) WithHooks() *Repo {
	c := *r
	c.hooks = r.trusted
	return &c
}

// asConfigured overrides no program, and is only for questions about the configuration, which run none.
func (r *Repo) asConfigured() *Repo { return &Repo{Folders: r.Folders, base: r.base, hooks: true} }

func (r *Repo) withEnv(env ...string) *Repo {
	c := *r
	c.env = slices.Concat(r.env, env)
	return &c
}

// WithConfig overrides one setting.
func (r *Repo) WithConfig(key, value string) *Repo {
	c := *r
	c.config = slices.Concat(r.config, []setting{{key, value}})
	return &c
}

func (r *Repo) command(args ...string) command {
	config := slices.Concat(r.config, r.hookSettings(), []setting{
		{"core.fsmonitor", "false"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"log.showSignature", "false"}, {"submodule.recurse", "false"},
	})
	// The environment carries any key whole, where -c would split it at an equals sign.
	inherited, _ := strconv.Atoi(r.base.Get("GIT_CONFIG_COUNT"))
	env := []string{"GIT_DIR=" + r.GitDir, "GIT_COMMON_DIR=" + r.CommonDir, fmt.Sprintf("GIT_CONFIG_COUNT=%d", inherited+len(config))}
	for i, s := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", inherited+i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", inherited+i, s.value))
	}
	dir := r.GitDir
	if r.WorkTree != "" {
		dir = r.WorkTree
		env = append(env, "GIT_WORK_TREE="+r.WorkTree)
	}
	return command{dir: dir, base: r.base, env: append(env, r.env...), args: args}
}

// Run runs a command and returns its output.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.command(args...).run(ctx)
}

// do runs a command whose output says nothing.
func (r *Repo) do(ctx context.Context, args ...string) error {
	_, err := r.Run(ctx, args...)
	return err
}

// line runs a command that prints one line.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	return chomp(out), err
}

// List runs a command that was given -z.
func (r *Repo) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	return fields(out), err
}

// Stream runs a command while read takes its output, which read need not finish.
func (r *Repo) Stream(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	return r.command(args...).stream(ctx, read)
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
	return r.List(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
}

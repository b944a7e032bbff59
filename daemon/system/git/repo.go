package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"agentd/daemon/system/git/gitconfig"
	"agentd/daemon/system/process"
	"agentd/lazy"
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
	config  []gitconfig.Setting
	base    process.Env
	env     []string

	settings  []gitconfig.Line    // the whole configuration, in git's order
	programs  []gitconfig.Program // all that it names
	lentHooks string              // the main checkout's hooks folder, if this worktree lacks its own
	answers   *sync.Map           // see recall
	placed    placement
}

// Open prepares to run git in a checkout. Unless trusted, no program that the repository
// configures is run. Those in a worktree's own configuration never are: a sandboxed agent can write it.
// Git and its hooks get env; nil means this process's own environment.
func Open(ctx context.Context, folders Folders, trusted bool, env process.Env) (*Repo, error) {
	r := &Repo{Folders: folders, trusted: trusted, base: orOwn(env), answers: &sync.Map{}}
	pairs, err := r.asConfigured().List(ctx, "config", "-z", "--show-scope", "--list")
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(pairs, 2) {
		r.settings = append(r.settings, gitconfig.ParseLine(pair[0], pair[len(pair)-1]))
	}
	r.programs = gitconfig.ReadPrograms(r.settings, gitconfig.ProgramKey(), trusted)
	r.config, r.env = gitconfig.Disarm(r.programs)
	r.lentHooks = r.hooksToBorrow(ctx)
	return r, r.keepApart(ctx)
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
	c.config = slices.Concat(r.config, []gitconfig.Setting{{Key: key, Value: value}})
	return &c
}

func (r *Repo) command(args ...string) command {
	config := slices.Concat(r.config, r.hookSettings(), []gitconfig.Setting{
		{Key: "core.fsmonitor", Value: "false"}, {Key: "gc.auto", Value: "0"}, {Key: "maintenance.auto", Value: "false"},
		{Key: "log.showSignature", Value: "false"}, {Key: "submodule.recurse", Value: "false"},
	})
	// The environment carries any key whole, where -c would split it at an equals sign.
	inherited, _ := strconv.Atoi(r.base.Get("GIT_CONFIG_COUNT"))
	env := []string{"GIT_DIR=" + r.GitDir, "GIT_COMMON_DIR=" + r.CommonDir, fmt.Sprintf("GIT_CONFIG_COUNT=%d", inherited+len(config))}
	for i, s := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", inherited+i, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", inherited+i, s.Value))
	}
	top, walled := r.WorkTree, r.placed.exposure == Shared
	if r.Placed() && needsNoFiles(args) {
		top, walled = r.placed.own, false
	}
	if top != "" {
		env = append(env, "GIT_WORK_TREE="+top)
	}
	return command{dir: cmp.Or(top, r.GitDir), base: r.base, env: append(env, r.env...), args: args, walled: walled}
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
	return Fields(out), err
}

// Stream runs a command while read takes its output, which read need not finish.
func (r *Repo) Stream(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	return r.command(args...).stream(ctx, read)
}

// Feed runs a command that reads its standard input.
func (r *Repo) Feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	c := r.command(args...)
	c.stdin = stdin
	return c.run(ctx)
}

// Settings yields each key and value that the configuration had when the Repo was opened. All but a key's middle is in lower case.
func (r *Repo) Settings(yield func(key, value string) bool) {
	for _, s := range r.settings {
		if !yield(s.Key, s.Value) {
			return
		}
	}
}

// enabled reports whether a switch, named in lower case, is on.
func (r *Repo) enabled(ctx context.Context, key string) bool {
	if !slices.ContainsFunc(r.settings, func(s gitconfig.Line) bool { return s.Key == key }) {
		return false
	}
	value, _ := r.line(ctx, "config", "--type=bool", key) // git has many ways to say yes
	return value == "true"
}

var objectID = lazy.Regexp(`^[0-9a-f]{40,64}$`)

// Recall asks a question about two commits only once, if both are given by their ids.
func Recall[T any](r *Repo, question, a, b string, ask func() (T, error)) (T, error) {
	if r.answers == nil || !objectID().MatchString(a) || !objectID().MatchString(b) {
		return ask()
	}
	key := [3]string{question, a, b}
	if known, ok := r.answers.Load(key); ok {
		return known.(T), nil
	}
	answer, err := ask()
	if err == nil {
		r.answers.Store(key, answer)
	}
	return answer, err
}

// Pipe runs a command between a reader and a writer.
func (r *Repo) Pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	c := r.command(args...)
	c.stdin, c.stdout = stdin, stdout
	_, err := c.run(ctx)
	return err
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

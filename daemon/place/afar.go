package place

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/place/link"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

// What is here serves a site on another machine, whose files are a copy and whose paths are its own.

// CodeLost is that of the note which says that a place has lost a site.
const CodeLost = "place_lost"

// stepTime bounds each step of a stop or a removal, since a place that is silent must not hold the daemon up.
const stepTime = 20 * time.Second

// ErrLost is how [Kind.Dial] says, once, that all that ran in a site is gone. The next Dial makes it anew.
var ErrLost error = problem.PlaceUnavailable.New("its place has lost what ran there; try again")

// Owner is what a copy needs of whoever keeps the worktrees.
type Owner interface {
	// Record takes a checkpoint.
	Record(ctx context.Context, w Worktree, repo *git.Repo) (wire.Checkpoint, error)
	// Copied lists the files and folders that the worktree has got from the main checkout, though git ignores them.
	Copied(ctx context.Context, w Worktree, repo *git.Repo) ([]string, error)
	// Collect takes the worktree's lease, and calls [Site.Fetch].
	Collect(ctx context.Context, w Worktree) error
	// Renew has the worktree set up again before its next use.
	Renew(ctx context.Context, w Worktree) error
}

// Remote reports whether a place is on another machine.
func (s *Service) Remote(name string) bool { return s.traits(name).Copy }

func (s *Service) traits(name string) Traits {
	if kind := s.kinds[name]; kind != nil {
		return kind.Traits()
	}
	return Traits{}
}

// Remote reports whether the site is on another machine. A nil one is the host.
func (s *Site) Remote() bool { return s != nil && s.service.Remote(s.stored().Place) }

// folders says where the worktree is in the place. A copy is an ordinary checkout.
func (s *Site) folders() git.Folders {
	w := s.stored()
	top, gitDir := s.Path(w.WorkTree), w.GitDir
	if s.Remote() {
		gitDir = top + "/.git"
	} else if s.service.traits(w.Place).GitApart {
		gitDir = s.GitFolder()
	}
	return git.Folders{WorkTree: top, GitDir: gitDir, CommonDir: gitDir}
}

// Path says where a path of the worktree, of AGENTD_HOME or of agentd itself is in the place. It knows once the site has been linked.
func (s *Site) Path(name string) string {
	w := s.stored()
	if w.Root == "" || !s.Remote() {
		return name
	}
	for _, pair := range [][2]string{
		{w.WorkTree, w.Root + "/work/" + filepath.Base(w.WorkTree)}, {s.service.Executable, w.Root + "/bin/agentd"}, {s.service.paths.Home, w.Root},
	} {
		if rest, ok := strings.CutPrefix(name, pair[0]); ok && pair[0] != "" && (rest == "" || rest[0] == '/') {
			return pair[1] + rest
		}
	}
	return name
}

// Home is HOME in the place, once the site has been linked.
func (s *Site) Home() string { return s.stored().UserHome }

// Carried returns the variables that may leave this machine: agentd's own, and those that pass_env names.
func (s *Site) Carried(env process.Env) process.Env {
	patterns := slices.Concat([]string{"PORT", "TERM", "COLORTERM", "GIT_EDITOR", "GIT_TRACE2"}, s.service.traits(s.Place).PassEnv)
	return env.Only(func(name string) bool {
		return process.Local(name) || slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the configuration was checked
			return matched
		})
	})
}

// outwards puts the place's paths in a text. It knows only those that are too long to be there by chance.
func (s *Site) outwards() *strings.Replacer {
	worktree, runs := s.stored().WorkTree, s.service.paths.Runs+"/"
	return strings.NewReplacer(worktree, s.Path(worktree), runs, s.Path(runs))
}

// translate makes a job fit another machine. An agent's variables are the caller's to choose, since its protocol adds some.
func (s *Site) translate(job *Job) {
	if job.Purpose != ForAgent {
		job.Env = s.Carried(job.Env)
	}
	if job.Purpose == ForTerminal && job.Agent == "" {
		job.Command = []string{"/bin/sh", "-c", `exec "${SHELL:-$(command -v bash || echo /bin/sh)}"`}
	}
	job.Command, job.Env = slices.Clone(job.Command), slices.Clone(job.Env)
	job.Command[0] = s.Path(job.Command[0])
	paths := s.outwards()
	for _, words := range [][]string{job.Command[1:], job.Env} {
		for i, word := range words {
			words[i] = paths.Replace(word)
		}
	}
}

func (s *Site) translateFiles(files map[string]link.File) map[string]link.File {
	paths, moved := s.outwards(), map[string]link.File{}
	for name, file := range files {
		file.Data = []byte(paths.Replace(string(file.Data)))
		moved[name] = file
	}
	return moved
}

// Lose is for a kind whose site has ended with all that ran in it and, unless they are kept, with its files. A reason is told to the user.
func (s *Site) Lose(reason string, filesKept bool) error {
	w := s.stored()
	switch {
	case reason == "":
	case filesKept:
		s.service.spawn(func() { s.Note(CodeLost, reason+" Work goes on in a new one, with the files on its volume.") })
	default:
		s.service.spawn(func() { s.Note(CodeLost, reason+" Work goes on from the files that last came home.") })
	}
	if filesKept || w.There == (exchange.State{}) {
		return nil
	}
	if s.service.Owner != nil {
		if err := s.service.Owner.Renew(s.service.ctx, w.Worktree); err != nil {
			return err
		}
	}
	return s.update(func(r *record) { r.There, r.Used = exchange.State{}, false })
}

// Answers reports whether the site's link carries a ping there and back within some time. It links nothing.
func (s *Site) Answers(ctx context.Context, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; worker.Sleep(ctx, minPause) {
		s.mu.Lock()
		link := s.link
		s.mu.Unlock()
		if link.Session == nil {
			continue
		}
		answered := make(chan error, 1)
		go func() {
			_, err := link.Ping()
			answered <- err
		}()
		select {
		case err := <-answered:
			if err == nil {
				return true
			}
		case <-ctx.Done():
		}
	}
	return false
}

// Silence returns a channel that is closed once the worktree at a path is on another machine, which has not answered for some time.
func (s *Service) Silence(ctx context.Context, worktree string, patience time.Duration) <-chan struct{} {
	s.mu.Lock()
	site := s.sites[wire.WorktreeID(worktree)]
	s.mu.Unlock()
	if !site.Remote() {
		return nil
	}
	silent := make(chan struct{})
	go func() {
		for site.Answers(ctx, patience) {
			worker.Sleep(ctx, patience/4)
		}
		close(silent)
	}()
	return silent
}

// Await is Fetch that tries for a while if the place is silent.
func (s *Site) Await(ctx context.Context, repo *git.Repo) error {
	const patience = time.Minute
	deadline := time.Now().Add(patience)
	return s.explain(s.persist(ctx, nil, func() error {
		err := s.fetchOnce(ctx, repo)
		if err != nil && (!s.Remote() || time.Now().After(deadline)) {
			return s.explain(err)
		}
		return err
	}))
}

// collect brings home what only the place may have.
func (s *Site) collect(ctx context.Context) error {
	w := s.stored()
	switch {
	case !s.Remote() || !w.Used && !s.Linked():
		return nil
	case s.service.Owner == nil:
		return errors.New("only the daemon can bring its files home")
	}
	return s.service.Owner.Collect(ctx, w.Worktree)
}

// stop ends all that runs in a site. A pod is given up too, unless that would lose anything.
func (s *Site) stop(ctx context.Context) error {
	if !s.Remote() {
		return s.release(ctx, Kind.Stop, false)
	}
	step := func(do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, stepTime)
		defer cancel()
		return do(ctx)
	}
	act, runs := Kind.Stop, s.runs()
	if s.service.Owner != nil && runs != nil && len(runs) == 0 && step(s.collect) == nil && s.service.traits(s.Place).Rented {
		act = Kind.Park
	} else if !s.stored().Started {
		return nil
	}
	if err := step(func(ctx context.Context) error { return s.release(ctx, act, false) }); err != nil {
		return err
	}
	return s.update(func(r *record) { r.Started = false })
}

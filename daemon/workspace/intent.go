package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

const (
	intentKind = "worktree"
	// intentRefs keeps from git gc what an intent needs, the uncommitted work that it replaces above all.
	intentRefs = OwnRefs + "intents/"
)

// intent is a change to a checkout that is stored before it begins, and deleted once it is finished or taken back.
// This is a stored format.
type intent struct {
	ProjectID string `json:"project_id"`
	Path      string `json:"path"`

	Making   *making    `json:"making,omitempty"`
	Removing *removing  `json:"removing,omitempty"`
	Draft    *git.Draft `json:"draft,omitempty"`
	Change   *Change    `json:"change,omitempty"`
}

func (in intent) commits() (commits []string) {
	if in.Draft != nil {
		commits = append(commits, in.Draft.Staged)
	}
	if in.Change != nil {
		for _, step := range in.Change.Steps {
			commits = append(commits, step.Move.Commits()...)
		}
	}
	return commits
}

func (in intent) ref() string { return intentRefs + wire.WorktreeID(in.Path) }

func (in intent) touches(path string) bool {
	return in.Path == path || in.Change != nil && slices.ContainsFunc(in.Change.Steps, func(step Step) bool { return step.Path == path })
}

func (s *Service) storeIntent(ctx context.Context, repo *git.Repo, in intent) error {
	if commits := in.commits(); len(commits) > 0 {
		slices.Sort(commits)
		holder, err := repo.SaveTree(ctx, commits[0]+"^{tree}", "Work in progress in "+in.Path, slices.Compact(commits)...)
		if err == nil {
			err = repo.SetRefs(ctx, map[string]string{in.ref(): holder})
		}
		if err != nil {
			return err
		}
	}
	doc, err := json.Marshal(in)
	if err != nil {
		return err
	}
	defer crash.Point()
	return s.db.WriteSync(ctx, func(tx *store.Tx) error { return tx.PutIntent(intentKind, in.Path, string(doc)) })
}

// dropIntent ends an intent, together with the rows that say what came of it.
func (s *Service) dropIntent(ctx context.Context, repo *git.Repo, in intent, also func(*store.Tx) error) error {
	if len(in.commits()) > 0 {
		if err := repo.SetRefs(ctx, map[string]string{in.ref(): ""}); err != nil {
			return err
		}
	}
	defer crash.Point()
	return s.db.WriteSync(ctx, func(tx *store.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return tx.DeleteIntent(intentKind, in.Path)
	})
}

func (s *Service) intents(ctx context.Context, path string) ([]intent, error) {
	docs, err := store.Get(ctx, s.db, func(tx *store.Tx) ([]string, error) { return tx.Intents(intentKind, path) })
	intents := make([]intent, len(docs))
	for i, doc := range docs {
		err = errors.Join(err, json.Unmarshal([]byte(doc), &intents[i]))
	}
	return intents, err
}

// Recover finishes or takes back what an earlier daemon left half done. Call it before any turn can begin.
// What it cannot settle now is tried again by the next use of that checkout, which is refused until then.
func (s *Service) Recover(ctx context.Context) error {
	intents, err := s.intents(ctx, "")
	for _, in := range intents {
		if err := s.recover(ctx, in); err != nil {
			s.opts.Log.WarnContext(ctx, "cannot settle an unfinished change", "checkout", in.Path, "error", err)
		}
	}
	return err
}

// settle recovers what is half done in a checkout whose lease the caller holds.
func (s *Service) settle(ctx context.Context, path string) error {
	intents, err := s.intents(ctx, "")
	if err != nil {
		return err
	}
	for _, in := range intents {
		if !in.touches(path) || in.Making != nil { // that one may be under way, and is settled by whoever asks for its branch
			continue
		}
		if err := s.settleBeside(ctx, path, in); err != nil {
			return problem.UnfinishedOperation.New("an earlier change to %s was cut off, and can be neither finished nor taken back: %v; fix that and try again", path, err)
		}
	}
	return nil
}

// settleBeside recovers an intent, unless it belongs to another checkout and is still under way there.
func (s *Service) settleBeside(ctx context.Context, held string, in intent) error {
	if in.Path != held {
		unlock, _ := s.leases.TryLock(in.Path)
		if unlock == nil {
			return nil
		}
		defer unlock()
	}
	current, err := s.intents(ctx, in.Path)
	if err != nil || len(current) == 0 {
		return err
	}
	return s.recover(context.WithoutCancel(ctx), current[0])
}

func (s *Service) recover(ctx context.Context, in intent) error {
	repo, err := s.Repo(ctx, in.ProjectID)
	switch {
	case err != nil:
		return err
	case in.Making != nil:
		return s.unmake(ctx, repo, in)
	case in.Removing != nil:
		return s.finishRemoval(ctx, repo, in)
	}
	_, err = s.conclude(ctx, repo, in, false)
	return err
}

// repoAt returns git in a checkout, or nil if its folder is gone. No path is the repository itself.
func (s *Service) repoAt(ctx context.Context, projectID, path string) (*git.Repo, error) {
	if path == "" {
		return s.Repo(ctx, projectID)
	}
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	c, err := s.CheckoutAt(ctx, projectID, path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return c.repo, nil
}

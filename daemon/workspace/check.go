package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/command"
	"agentd/daemon/workspace/excerpt"
	"agentd/store"
)

const (
	keptChecks  = 200      // of each project
	maxCheckLog = 64 << 20 // bytes
)

// Check runs the project's check in a checkout, on the files as they are now, and returns how it ended.
// One that outlasts a limit has failed; zero is no limit. Without a check command, the result is nil.
func (s *Service) Check(ctx context.Context, c Checkout, limit time.Duration) (*wire.CommandRun, error) {
	if err := s.Runs.Await(ctx, c.ID, wire.CommandCheck); err != nil {
		return nil, err
	}
	run, err := s.StartCommand(ctx, c, wire.CommandCheck)
	if problem.Is(err, problem.NoCommand) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return awaitRun(ctx, run, limit)
}

// awaitRun stops the run if ctx ends first.
func awaitRun(ctx context.Context, run *command.Run, limit time.Duration) (*wire.CommandRun, error) {
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	result, err := run.Wait(limited)
	if err == nil {
		return &result, nil
	}
	if result = run.Stop(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result.Status, result.Output = wire.RunFailed, fmt.Sprintf("%s\n[stopped, because it did not end within %s]", result.Output, limit)
	return &result, nil
}

// startCheck runs a check, and stores its result with its whole output.
func (s *Service) startCheck(ctx context.Context, c Checkout, script string) (*command.Run, error) {
	return s.launch(ctx, c, wire.CommandCheck, script, func(ctx context.Context, sh command.Shell) error {
		if err := s.Runs.Await(ctx, c.ID, wire.CommandSetup); err != nil {
			return err
		}
		id := strings.ReplaceAll(uuid.NewString(), "-", "")[:12]
		check := wire.Check{ID: id, ProjectID: c.Project.ID, Worktree: c.Path, Command: script, Log: s.logOf(id), StartedAt: time.Now().UTC()}
		if c.Placed() {
			check.Place = c.Place
		}
		if err := os.MkdirAll(s.opts.Checks, 0o700); err != nil {
			return err
		}
		log, err := os.OpenFile(check.Log, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		defer log.Close()
		sh.Out = io.MultiWriter(sh.Out, &command.Log{File: log, Room: maxCheckLog})

		check.Tree = c.checkedTree(ctx)
		outcome := sh.Run(ctx, script)
		check.Void = check.Tree == "" || ctx.Err() != nil || c.checkedTree(ctx) != check.Tree
		if check.Passed, check.EndedAt = outcome == nil, time.Now().UTC(); !check.Passed {
			check.Failure = excerpt.Failure(io.NewSectionReader(log, 0, maxCheckLog))
		}
		if err := s.storeCheck(context.WithoutCancel(ctx), &check); err != nil {
			return err
		}
		sh.Attach(&check)
		return outcome
	})
}

// checkedTree names the files of a checkout, or is "" if no tree holds them all.
func (c Checkout) checkedTree(ctx context.Context) string {
	if c.isBench() { // whatever differs there is the set-up's or the check's own doing
		tree, _ := c.repo.Tree(ctx, "HEAD")
		return tree
	}
	work, err := c.repo.Snapshot(ctx)
	if err != nil || len(work.Omitted) > 0 {
		return ""
	}
	return work.Tree
}

func (s *Service) logOf(id string) string { return filepath.Join(s.opts.Checks, id+".log") }

func (s *Service) storeCheck(ctx context.Context, check *wire.Check) error {
	var old []string
	err := s.db.Write(ctx, func(tx *store.Tx) error {
		row := store.CheckRow{ID: check.ID, ProjectID: check.ProjectID, Command: check.Command}
		if !check.Void {
			last, err := store.Decode[*wire.Check](tx.LastCheck(check.ProjectID, check.Tree, check.Command, cmp.Or(check.Place, wire.Host)))
			if err != nil {
				return err
			}
			// In another worktree, the ignored files around the tree differ.
			row.Tree, check.Flaky = check.Tree, check.Passed && last != nil && (!last.Passed || last.Flaky) && last.Worktree == check.Worktree
		}
		row.Doc = wire.EncodeString(check)
		err := tx.AddCheck(row)
		if err == nil {
			old, err = tx.DeleteOldChecks(check.ProjectID, keptChecks)
		}
		return err
	})
	for _, id := range old {
		_ = os.Remove(s.logOf(id)) // it only takes room
	}
	return err
}

// LastCheck returns the latest run of the project's present check on a tree, in a place or with none in any. Or nil.
func (s *Service) LastCheck(ctx context.Context, projectID, tree, place string) (*wire.Check, error) {
	commands, err := s.Commands(ctx, projectID)
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, s.db, func(tx *store.Tx) (*wire.Check, error) {
		return store.Decode[*wire.Check](tx.LastCheck(projectID, tree, commands.Check, place))
	})
}

// StoredCheck returns a check by its id.
func (s *Service) StoredCheck(ctx context.Context, id string) (wire.Check, error) {
	check, err := store.Get(ctx, s.db, func(tx *store.Tx) (wire.Check, error) { return store.Decode[wire.Check](tx.Check(id)) })
	if err == nil && check.ID == "" {
		err = problem.UnknownCheck.New("no check has the id %.100q; only the newest %d of a project are kept", id, keptChecks)
	}
	return check, err
}

// ReadCheckLog returns up to 24 KiB of a check's output, from an offset.
func (s *Service) ReadCheckLog(ctx context.Context, id string, offset int64) (page wire.CheckLog, err error) {
	if _, err := s.StoredCheck(ctx, id); err != nil {
		return page, err
	}
	log, err := os.Open(s.logOf(id))
	if err != nil {
		return page, problem.UnknownCheck.New("the log of check %s is gone; run the check again", id)
	}
	defer log.Close()
	return command.ReadLog(log, offset)
}

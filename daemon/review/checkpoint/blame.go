package checkpoint

import (
	"context"
	"path"
	"slices"
	"strings"

	"agentd/daemon/review/branch"
	"agentd/daemon/session/view"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

// A turn's checkpoints show all that happened to the files meanwhile. This file tells the turn's own changes from the rest.

// ownChange is what a turn itself changed: not what it merged in, nor what may be someone else's.
func (s *Service) ownChange(ctx context.Context, sub branch.Subject, t turnRecord, others []otherTurn) (rewind.Change, error) {
	repo, change := sub.Checkout.Git(), rewind.ChangeOf(t.Before, t.After)
	if t.Before.Tree == t.After.Tree {
		return change, nil
	}
	changed, err := repo.ChangedPaths(ctx, t.Before.Tree, t.After.Tree)
	if err != nil {
		return change, err
	}
	except := func(reason string, paths []string, unless func(string) bool) {
		for _, name := range paths {
			if _, found := slices.BinarySearch(changed, name); found && !unless(name) {
				change.Except = append(change.Except, wire.Omission{Path: name, Reason: reason})
			}
		}
	}
	slices.Sort(changed)
	except(scan.MergedIn, t.MergedIn, func(string) bool { return false })
	others = xslices.Filter(others, func(other otherTurn) bool { return t.overlaps(other.turnRecord) })
	if t.MessageID != "" && len(others) == 0 {
		return change, nil
	}

	ours, err := s.toolCalls(ctx, sub.ID, t)
	if err != nil {
		return change, err
	}
	if t.MessageID == "" { // the agent began it, so its first checkpoint is the last turn's, and holds all that happened between them
		except(scan.Shared, changed, ours.name)
	}
	for _, other := range others {
		paths, err := repo.ChangedPaths(ctx, other.Before.Tree, other.After.Tree)
		if err != nil {
			return change, err
		}
		theirs, err := s.toolCalls(ctx, other.sessionID, other.turnRecord)
		if err != nil {
			return change, err
		}
		except(scan.Shared, paths, func(name string) bool { return ours.name(name) && !theirs.name(name) })
	}
	return change, nil
}

type otherTurn struct {
	turnRecord
	sessionID string
}

func (t turnRecord) overlaps(other turnRecord) bool {
	return t.CreatedAt.Before(other.EndedAt) && other.CreatedAt.Before(t.EndedAt)
}

// othersTurns lists the turns that other sessions have had in a session's worktree. A reviewer's change nothing.
func (s *Service) othersTurns(ctx context.Context, sub branch.Subject) (turns []otherTurn, err error) {
	sessions, err := s.Sessions.List(ctx, store.SessionFilter{ProjectID: sub.ProjectID, Mirrored: new(false)})
	if err != nil {
		return nil, err
	}
	for _, other := range sessions {
		if other.ID == sub.ID || other.Worktree != sub.Worktree || other.ReviewOf != "" {
			continue
		}
		records, err := s.turnRecords(ctx, other.ID)
		if err != nil {
			return nil, err
		}
		for _, t := range records {
			turns = append(turns, otherTurn{t, other.ID})
		}
	}
	return turns, nil
}

// calls is the edits and commands of a turn.
type calls []providers.Entry

func (s *Service) toolCalls(ctx context.Context, id string, t turnRecord) (calls, error) {
	entries, err := s.Sessions.ReadEntries(ctx, id, view.Window{After: &t.Index, Before: &t.EndIndex, Limit: t.EndIndex - t.Index})
	if t.MessageID == "" && err == nil { // its first entry is not a message
		var first providers.Entry
		first, err = s.Sessions.ReadEntry(ctx, id, t.Index)
		entries = append(entries, first)
	}
	return slices.DeleteFunc(entries, func(e providers.Entry) bool { return e.Type != providers.ToolUse }), err
}

// name reports whether any of the calls edits a file, or has its name in a command.
func (c calls) name(file string) bool {
	base := path.Base(file)
	isFile := func(word string) bool { return path.Base(word) == base }
	return slices.ContainsFunc(c, func(e providers.Entry) bool {
		words := strings.FieldsFunc(e.Command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"=", r) })
		return slices.ContainsFunc(words, isFile) ||
			slices.ContainsFunc(e.Changes, func(change providers.Change) bool { return isFile(change.Path) || isFile(change.MovedTo) })
	})
}

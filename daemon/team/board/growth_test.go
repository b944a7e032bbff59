package board

import (
	"context"
	"slices"
	"testing"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

func TestAWriteReadsOnlyTheTasksThatItConcerns(t *testing.T) {
	b, ctx := newBoard(t, wire.Worker{ID: "w"}, nil), t.Context()
	b.Exec(`INSERT INTO board_items VALUES (NULL, 'task', 'other', 'p', 1, 0, '{"title": ["cannot be decoded"]}')`)
	next, err := b.AddTask(ctx, User(), "p", wire.NewTask{Title: "Next", DependsOn: []string{"t1"}})
	b.Must(err)
	if _, err := b.UpdateTask(ctx, User(), "t1", wire.TaskChange{DependsOn: &[]string{next.ID}}); !problem.Is(err, problem.DependencyCycle) {
		t.Errorf("a cycle gave %v", err)
	}
	for _, step := range []struct {
		status   wire.TaskStatus
		blockers []string
	}{{wire.TaskDone, nil}, {wire.TaskPending, []string{"t1"}}} {
		_, err = b.UpdateTask(ctx, User(), "t1", wire.TaskChange{Status: &step.status})
		b.Must(err)
		if next, err = b.Task(ctx, User(), next.ID); !slices.Equal(next.BlockedBy, step.blockers) {
			t.Errorf("with t1 %s, the next is blocked by %v, %v", step.status, next.BlockedBy, err)
		}
	}
	b.Must(b.DeleteTask(ctx, next.ID))
	_, err = b.Leave(ctx, User(), "w")
	b.Must(err)
}

// claimsMeanwhile is a context whose end is first asked about as globs are compared. It has someone claim a file then.
type claimsMeanwhile struct {
	context.Context
	claim func()
}

func (c *claimsMeanwhile) Err() error {
	if claim := c.claim; claim != nil {
		c.claim = nil
		claim()
	}
	return c.Context.Err()
}

func TestGlobsAreComparedOutsideTheWriteAndMissNoClaim(t *testing.T) {
	w := wire.Worker{ID: "w", ProjectID: "p"}
	b := newBoard(t, w, nil)
	claim := func(path string) {
		_, err := b.ClaimFiles(t.Context(), w.Actor(), "p", []string{path})
		b.Must(err)
	}
	claim("docs/**")
	comparing := &claimsMeanwhile{t.Context(), func() { claim("src/cart.go") }} // inside a write, it would never end
	if _, err := b.claim(t.Context(), comparing, User(), "p", []string{"src/*.go"}); !problem.Is(err, problem.FileClaimed) {
		t.Errorf("got %v, want the file that was claimed meanwhile to be in the way", err)
	}
}

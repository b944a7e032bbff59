package demo

import (
	"context"
	"slices"

	"github.com/google/uuid"
)

// job is a command or sub-agent that goes on after its turn.
type job struct {
	ID          string `json:"task_id"`
	Type        string `json:"task_type"`
	Description string `json:"description"`
	stop        context.CancelFunc
}

// startJob runs work in the background. If that ends by itself, the agent starts a turn to say so.
func (t *turn) startJob(kind, description string, work func(context.Context)) outcome {
	ctx, stop := context.WithCancel(t.process)
	id := uuid.NewString()[:8]
	t.changeJobs(func(jobs []job) []job { return append(jobs, job{id, kind, description, stop}) })
	t.workers.Go(func() {
		defer stop()
		work(ctx)
		finished := ctx.Err() == nil
		t.changeJobs(func(jobs []job) []job { return slices.DeleteFunc(jobs, func(j job) bool { return j.ID == id }) })
		if finished {
			t.enqueue(prompt{text: "@say The background job has finished."})
		}
	})
	return outcome{text: "Running in the background as " + id, detail: object{"backgroundTaskId": id}}
}

func (a *agent) changeJobs(change func([]job) []job) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.jobs = change(a.jobs)
	a.system("background_tasks_changed", object{"tasks": a.jobs})
}

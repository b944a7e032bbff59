package e2e

import (
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func TestNextActionIsAQuestionThenATaskThenTheFallback(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	agent := d.Outsider(p.Token()).Join()
	next := func(path string) string { return agent.Call("heartbeat", nil).OK().Get("next_action." + path) }
	equal(t, "with nothing to do", next(""), "null")

	p.Run("board", "--fallback-activity", "Tidy up").OK()
	p.Run("task", "add", "Lay the floor").OK("t1")
	p.Run("task", "add", "Put up walls", "-p", "1", "--depends-on", "t1").OK("t2")
	p.Run("task", "set", "t1", "--depends-on", "t2").Exits(1, "wait for each other")
	p.Run("note", "add", "question", "Which wood?").OK("n1")
	p.Run("note", "add", "question", "Which paint?").OK("n2")

	for _, question := range []string{"n1", "n2"} {
		equal(t, "the question", next("note.id"), question)
		agent.Call("resolve_note", harness.Fields{"note_id": question}).Refused("invalid_answer")
		agent.Call("resolve_note", harness.Fields{"note_id": question, "answer": "The cheapest"}).OK()
	}
	agent.Call("update_task", harness.Fields{"task_id": "t2", "status": "in_progress"}).Refused("task_blocked", "t1")
	for _, task := range []string{"t1", "t2"} {
		equal(t, "the task", next("task.id"), task)
		agent.Call("update_task", harness.Fields{"task_id": task, "status": "done"}).OK(`"status":"done"`)
	}
	equal(t, "the fallback", next("activity"), "Tidy up")
}

func TestANoteForOneWorkerIsHiddenFromOthers(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	token := d.Project().Token()
	writer, reader, other := d.Outsider(token).Join(), d.Outsider(token).Join(), d.Outsider(token).Join()
	id := writer.Call("add_note", harness.Fields{"kind": "request", "content": "Let go of cart.go", "for_worker": reader.Persona}).OK().Get("id")
	equal(t, "the reader's mail", reader.Call("heartbeat", nil).Get("notes_for_you.0.id"), id)
	equal(t, "another's requests", other.Call("start_work_session", harness.Fields{"mode": "full"}).OK().Get("requests"), "[]")
	other.Call("session_get", harness.Fields{"id": id}).Refused("unknown_id")
}

func TestADeploymentGoesStepByStep(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	agent := d.Outsider(d.Project().Token()).Join()
	release := harness.Fields{"kind": "deployment", "content": "Version 2"}
	id := agent.Call("add_note", release).OK(`"state":"pending"`).Get("id")
	agent.Call("resolve_note", harness.Fields{"note_id": id, "state": "deployed"}).Refused("wrong_step", "validating")
	for _, state := range []string{"validating", "ready", "deploying", "deployed"} {
		agent.Call("add_note", release).Refused("deployment_active")
		agent.Call("resolve_note", harness.Fields{"note_id": id, "state": state}).OK(`"state":"` + state)
	}
	agent.Call("add_note", release).OK()
}

func TestASilentWorkerLosesItsTaskAndClaims(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Run("task", "add", "Lay the floor").OK()
	agent := d.Outsider(p.Token()).Join()
	agent.Call("update_task", harness.Fields{"task_id": "t1", "status": "in_progress"}).OK()
	agent.Call("claim_files", harness.Fields{"paths": []string{"floor"}}).OK()

	d.Configure(`worker_timeout = "100ms"`)
	d.Restart()
	harness.Eventually(t, "the worker to be gone", func() bool { return len(harness.List[wire.Worker](d, p.Route("/workers"))) == 0 })
	equal(t, "the task", harness.Get[wire.Task](d, "/tasks/t1").Status, wire.TaskPending)
	equal(t, "the claims", len(harness.List[wire.Claim](d, p.Route("/claims"))), 0)
}

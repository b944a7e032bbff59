package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// agent is one process. One goroutine reads stdin, one plays turns, and each background job has its own.
type agent struct {
	options
	out     *output
	memory  *memory
	work    chan struct{} // signals that the queue has grown
	workers sync.WaitGroup

	mu        sync.Mutex
	mode      string
	model     string
	allowed   []string // permission rules
	queue     []prompt
	interrupt context.CancelFunc
	asked     map[string]chan verdict // by request id
	jobs      []job
}

// prompt starts a turn. One without an ID is the agent's own, after a job has ended.
type prompt struct {
	id, text string
	images   int
}

type inputLine struct {
	Type      string `json:"type"`
	UUID      string `json:"uuid"`
	RequestID string `json:"request_id"`
	Message   struct {
		Content json.RawMessage `json:"content"`
	} `json:"message"`
	Request struct {
		Subtype string `json:"subtype"`
		Mode    string `json:"mode"`
		Model   string `json:"model"`
		TaskID  string `json:"task_id"`
	} `json:"request"`
	Response struct {
		RequestID string  `json:"request_id"`
		Verdict   verdict `json:"response"`
	} `json:"response"`
}

func serve(o options, stdin io.Reader, stdout io.Writer) error {
	memory, err := openMemory(o)
	if err != nil {
		return err
	}
	var launch settings
	if err := json.Unmarshal([]byte(cmp.Or(o.value("--settings"), "{}")), &launch); err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	a := &agent{
		options: o, out: newOutput(stdout), memory: memory, work: make(chan struct{}, 1),
		mode: cmp.Or(o.value("--permission-mode"), askMode), model: cmp.Or(o.value("--model"), modelName),
		allowed: launch.Permissions.Allow, interrupt: func() {}, asked: map[string]chan verdict{},
	}
	ctx, stop := context.WithCancel(context.Background())
	defer a.workers.Wait()
	defer stop()
	a.workers.Go(func() { a.playTurns(ctx) })

	for lines := json.NewDecoder(stdin); ; {
		var in inputLine
		if err := lines.Decode(&in); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read the input: %w", err)
		}
		switch in.Type {
		case "user":
			a.lifecycle(in.UUID, "queued")
			a.enqueue(parsePrompt(in))
		case "control_request":
			a.control(in)
		case "control_response":
			a.answered(in.Response.RequestID, in.Response.Verdict)
		}
	}
}

func parsePrompt(in inputLine) prompt {
	p := prompt{id: in.UUID}
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(in.Message.Content, &p.text) != nil && json.Unmarshal(in.Message.Content, &blocks) == nil {
		for _, block := range blocks {
			p.text += block.Text
			if block.Type == "image" {
				p.images++
			}
		}
	}
	return p
}

func (a *agent) control(in inputLine) {
	a.mu.Lock()
	defer a.mu.Unlock()
	body := object{}
	switch request := in.Request; request.Subtype {
	case "initialize":
		body = object{
			"claude_code_version": version,
			"models":              []object{{"value": "default", "resolvedModel": modelName, "displayName": "Scripted (no model)"}},
			"commands": []object{
				{"name": "clear", "description": "Forget the conversation"},
				{"name": "compact", "description": "Pretend to summarise the conversation"},
			},
		}
	case "interrupt":
		a.interrupt()
	case "set_permission_mode":
		a.mode = request.Mode
	case "set_model":
		a.model = cmp.Or(request.Model, modelName)
	case "stop_task":
		for _, job := range a.jobs {
			if job.ID == request.TaskID {
				job.stop()
			}
		}
	}
	a.out.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": in.RequestID, "response": body}})
}

func (a *agent) lifecycle(id, state string) {
	if id != "" {
		a.out.send(object{"type": "command_lifecycle", "command_uuid": id, "state": state})
	}
}

func (a *agent) system(subtype string, fields object) {
	fields["type"], fields["subtype"] = "system", subtype
	a.out.send(fields)
}

func (a *agent) enqueue(p prompt) {
	a.mu.Lock()
	a.queue = append(a.queue, p)
	a.mu.Unlock()
	select {
	case a.work <- struct{}{}:
	default:
	}
}

func (a *agent) dequeue() (p prompt, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ok = len(a.queue) > 0
	if ok {
		p, a.queue = a.queue[0], a.queue[1:]
	}
	return p, ok
}

func (a *agent) playTurns(ctx context.Context) {
	for ctx.Err() == nil {
		if p, ok := a.dequeue(); ok {
			a.playTurn(ctx, p)
			continue
		}
		select {
		case <-a.work:
		case <-ctx.Done():
		}
	}
}

func (a *agent) current() (mode, model string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.mode, a.model
}

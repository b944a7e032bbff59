package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// dialog is the request that the prompt is asking about.
type dialog struct {
	request  *providers.Entry // nil while the prompt takes messages, or nothing
	answers  map[string]wire.Choices
	answered string // the request that was answered here, until the stream confirms it
}

func (d *dialog) question() *providers.Question {
	if d.request == nil || len(d.answers) >= len(d.request.Questions) {
		return nil
	}
	return &d.request.Questions[len(d.answers)]
}

// focusPrompt points the prompt at what needs it. It never changes its purpose under a half-typed message.
func (w *Watch) focusPrompt() {
	d, line := &w.dialog, &w.console.Line
	if d.request != nil && w.pending[d.request.Index].RequestID != d.request.RequestID {
		d.request = nil // it was answered elsewhere
		line.Set("")
	}
	if d.request == nil && !w.Converse {
		line.Set("") // keys pressed before a question must not answer it
	}
	if request, ok := w.oldestRequest(); ok && d.request == nil && line.Empty() && request.RequestID != d.answered {
		d.request, d.answers = &request, map[string]wire.Choices{}
	}
	line.Hidden = d.question() != nil && d.question().Secret
}

func (w *Watch) draw() error {
	w.focusPrompt()
	footer, prompt := []string{""}, ""
	row := func(format string, args ...any) { footer = append(footer, w.Out.Sprintf(format, args...)) }
	switch request, question := w.dialog.request, w.dialog.question(); {
	case question != nil:
		prompt = "Answer: "
		row("%s", render.Bold(quote.Line(question.Question)))
		row("%s", render.Dim(answerHint(*question)))
	case request != nil && request.Kind == providers.ApprovePlan:
		prompt = "Accept? [y/e/n] "
		row("%s yes   %s edit it first   %s no, or n and what to change", render.Bold("y"), render.Bold("e"), render.Bold("n"))
	case request != nil:
		prompt = "Allow? [y/n] "
		if len(w.pending) > 1 {
			row("%s %s", render.Dim(fmt.Sprintf("1 of %d:", len(w.pending))), render.RequestSubject(*request))
		}
		row("%s yes   %s no, or n and why", render.Bold("y"), render.Bold("n"))
		if len(request.Grants) > 0 {
			prompt = "Allow? [y/s/p/n] "
			row("%s always in this session   %s always in this project   %s", render.Bold("s"), render.Bold("p"), render.Dim(render.ShowRule(strings.Join(request.Grants, ", "))))
		}
		for i, rule := range request.WiderGrants {
			row("%s or %s for the wider %s", render.Bold(fmt.Sprintf("s %d", i+1)), render.Bold(fmt.Sprintf("p %d", i+1)), render.ShowRule(rule))
		}
	case w.Converse:
		prompt = "› "
		fallthrough
	default:
		row("%s", render.Dim(w.statusLine()))
	}
	if w.offline {
		footer = []string{"", w.Out.Sprintf("%s", render.Yellow(offlineNote))}
	}
	return w.console.Draw(footer, prompt)
}

func answerHint(question providers.Question) string {
	switch {
	case len(question.Options) == 0:
		return "Type your answer, or /deny"
	case question.MultiSelect:
		return "Numbers such as 1,3, your own words, or /deny"
	}
	return "A number, your own words, or /deny"
}

func (w *Watch) statusLine() string {
	parts := []string{cmp.Or(w.Session.Fault, string(w.Session.Status))}
	if w.Session.StatusReason != "" {
		parts[0] += ": " + render.Cut(quote.Line(w.Session.StatusReason), 60)
	}
	queued := 0
	for _, message := range w.messages {
		if message.State == wire.MessageQueued {
			queued++
		}
	}
	if queued > 0 && w.Session.Status != wire.SessionQueued {
		parts = append(parts, render.Plural(queued, "message")+" queued")
	}
	if failed := len(w.messages) - queued; failed > 0 {
		parts = append(parts, render.Plural(failed, "message")+" failed")
	}
	if w.Converse && w.Session.Status == wire.SessionRunning {
		parts = append(parts, "/steer TEXT", "/interrupt")
	}
	return quote.Line(strings.Join(append(parts, "Ctrl-C detaches"), " · "))
}

func (w *Watch) typed(ctx context.Context, input []byte) error {
	entered, eof := w.console.Typed(input)
	for _, text := range entered {
		var err error
		text = strings.TrimSpace(text)
		if w.dialog.request != nil {
			err = w.respond(ctx, text)
		} else if w.Converse && text != "" {
			err = w.sendLine(ctx, text)
		}
		if err != nil {
			w.notice(render.Red(err.Error()))
			if w.dialog.request == nil {
				w.console.Line.Set(text) // a message is too dear to lose
			}
		}
	}
	if eof {
		return ErrDetached
	}
	return nil
}

// sendLine sends a line from attach's prompt. Other slash commands are the agent's own.
func (w *Watch) sendLine(ctx context.Context, text string) error {
	if text == "/interrupt" {
		_, err := client.Call(ctx, w.Daemon, route.InterruptSession, route.On(w.Session.ID))
		return err
	}
	text, steer := strings.CutPrefix(text, "/steer ")
	_, err := w.SendMessage(ctx, w.Session.ID, wire.Prompt{Content: text, Steer: steer})
	return err
}

// respond takes a line as the answer to the dialog's request, or to one of its questions.
func (w *Watch) respond(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	d := &w.dialog
	reply, complete, err := w.parseReply(ctx, text)
	if err != nil || !complete {
		return err
	}
	if _, err := Answer(ctx, w.App, w.Session.ID, *d.request, reply); err != nil && client.Status(err) != http.StatusConflict {
		clear(d.answers)
		return err
	}
	d.answered, d.request = d.request.RequestID, nil
	return nil
}

func (w *Watch) parseReply(ctx context.Context, text string) (reply wire.AnswerRequest, complete bool, err error) {
	d := &w.dialog
	word, rest, _ := strings.Cut(text, " ")
	word, rest = strings.ToLower(strings.TrimRight(word, ",:")), strings.TrimSpace(rest)
	question, plan := d.question(), d.request.Kind == providers.ApprovePlan
	rule := ""
	if n, err := strconv.Atoi(rest); err == nil && n >= 1 && n <= len(d.request.WiderGrants) {
		rule = d.request.WiderGrants[n-1]
	}
	always := !plan && (rest == "" || rule != "")
	switch {
	case word == "/deny", question == nil && (word == "n" || word == "no"):
		return wire.AnswerRequest{Decision: providers.Deny, Message: rest}, true, nil
	case question != nil:
		d.answers[question.ID] = Chosen(*question, text)
		return wire.AnswerRequest{Decision: providers.Allow, Answers: d.answers}, d.question() == nil, nil
	case always && (word == "s" || word == "session"):
		return wire.AnswerRequest{Decision: providers.AllowSession, Rule: rule}, true, nil
	case always && (word == "p" || word == "project"):
		return wire.AnswerRequest{Decision: providers.AllowProject, Rule: rule}, true, nil
	case rest != "": // a sentence that starts with "yes" may go on with "but"
	case word == "y" || word == "yes":
		return wire.AnswerRequest{Decision: providers.Allow}, true, nil
	case plan && (word == "e" || word == "edit"):
		edited, err := w.editPlan(ctx, d.request.Plan)
		return wire.AnswerRequest{Decision: providers.Allow, Plan: edited}, true, err
	}
	return reply, false, fmt.Errorf("%q is not one of the choices", render.Cut(quote.Line(text), 40))
}

func (w *Watch) editPlan(ctx context.Context, plan string) (string, error) {
	file, err := os.CreateTemp("", "agentd-plan-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(plan)
	if err = cmp.Or(err, file.Close(), w.console.Close()); err != nil {
		return "", err
	}
	// As git does, let the shell split the editor's own arguments.
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	editor := exec.CommandContext(ctx, "/bin/sh", "-c", program+` "$1"`, "sh", file.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = w.Stdin, w.Out.TTY, w.Out.TTY
	if err := cmp.Or(editor.Run(), w.console.Resume()); err != nil {
		return "", fmt.Errorf("the plan was not accepted: %s: %w", program, err)
	}
	edited, err := os.ReadFile(file.Name())
	if err == nil && strings.TrimSpace(string(edited)) == "" {
		err = errors.New("the plan was not accepted: it is empty")
	}
	return string(edited), err
}

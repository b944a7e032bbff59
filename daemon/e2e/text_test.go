package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	hook := newWebhook(t, func(*http.Request) int {
		if calls.Add(1) <= 3 { // for longer than the timeout
			return http.StatusBadGateway
		}
		return http.StatusOK
	})
	d := harness.Start(t, fmt.Sprintf("[notify]\nwebhook = %q\ntimeout = '2s'", hook.URL))
	p := d.Project()
	s := p.Session("demo", harness.Fields{"branch": "work"})
	s.Turn("\x1b[0m\n\x1b[31mFAIL\x1b[0m\tthe \u202elogin\a\r\n@write a.txt a @then @say \x1b[1mOpen\x1b[0m @here\n```go\nfunc f() {")
	s.Turn("@say later")
	equal(t, "the title", s.Info().Title, "FAIL the login")
	contains(t, "the export", d.Run("export", s.ID).OK().Stdout, "Open @here\n```go\nfunc f() {\n```\n\n*Turn ended")
	equal(t, "the notification", hook.next("finished").Text, "FAIL the login: finished\nOpen @\u200bhere\n```go\nfunc f() {")

	s.Set(harness.Fields{"title": "\x1b[32mFix\x1b[0m\nlogin"})
	p.Run("merge", s.ID, "--squash").OK()
	equal(t, "the commit's message", strings.TrimSpace(p.Git("log", "-1", "--format=%B", "main")), "Fix login")
	equal(t, "a task's title", harness.Post[wire.Task](d, p.Route("/tasks"), harness.Fields{"title": "\x1b[1mShip\x00"}).Title, "Ship")
}

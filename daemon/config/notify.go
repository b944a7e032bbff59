package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"agentd/lazy"
)

// The events that a notification can be about.
const (
	OnWaiting     = "waiting"
	OnFailed      = "failed"
	OnFinished    = "finished"
	OnTaskWaiting = "task_waiting"
	OnTaskFailed  = "task_failed"
	OnTaskDone    = "task_done"
	OnReport      = "report"
)

var events = []string{OnWaiting, OnFailed, OnFinished, OnTaskWaiting, OnTaskFailed, OnTaskDone, OnReport}

// The forms that a webhook's request can take.
const (
	FormatJSON    = "json"
	FormatSlack   = "slack"
	FormatDiscord = "discord"
	FormatNtfy    = "ntfy"
)

var formats = []string{FormatJSON, FormatSlack, FormatDiscord, FormatNtfy}

// Notify says whom to tell when a session needs its user. Either hook may be set, or both.
type Notify struct {
	Command []string          `toml:"command"`
	Webhook string            `toml:"webhook"`
	Format  string            `toml:"format"`  // of the webhook's request
	Headers map[string]string `toml:"headers"` // of the webhook's request
	On      []string          `toml:"on"`      // nil: every event
	Timeout Duration          `toml:"timeout"`
}

// Wants reports whether the user is to be told of an event.
func (n Notify) Wants(event string) bool { return n.On == nil || slices.Contains(n.On, event) }

var headerName = lazy.Regexp(`^[A-Za-z0-9_-]+$`)

// checkNotify quotes neither the address nor a header, since either may hold a secret.
func (f *faults) checkNotify(n Notify) {
	f.checkCommand(key("notify", "command"), n.Command)
	address, err := url.Parse(n.Webhook)
	f.unless(n.Webhook == "" || err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "",
		key("notify", "webhook"), `it is not a web address; write one like "https://example.com/hook"`)
	f.unless(slices.Contains(formats, n.Format), key("notify", "format"), "%q is not a format; use one of %s", n.Format, strings.Join(formats, ", "))
	for _, name := range slices.Sorted(maps.Keys(n.Headers)) {
		at := key("notify", "headers", name)
		f.unless(headerName().MatchString(name), at, "a header's name is letters, digits, dashes and underscores")
		f.unless(!strings.ContainsFunc(n.Headers[name], func(r rune) bool { return r < ' ' || r == 0x7f }), at, "a header's value is one line of text")
	}
	for _, event := range n.On {
		f.unless(slices.Contains(events, event), key("notify", "on"), "%q is not an event; use any of %s", event, strings.Join(events, ", "))
	}
	f.unless(n.Timeout.Duration > 0, key("notify", "timeout"), `no hook ends in no time; try "10s"`)
}

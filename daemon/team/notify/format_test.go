package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"agentd/daemon/config"
)

// display is what a service shows of a request that it accepts.
type display struct{ title, message, link string }

// A service refuses what the real one would, and also whatever that would read as markup or a mention.
type service func(r *http.Request, body []byte) (display, error)

func length(text string) int { return len(utf16.Encode([]rune(text))) }

func slack(_ *http.Request, body []byte) (d display, err error) {
	type text struct{ Type, Text string }
	var m struct {
		Text   string
		Mrkdwn *bool
		Blocks []struct {
			Type     string
			Text     text
			Elements []text
		}
	}
	if err := json.Unmarshal(body, &m); err != nil || m.Text == "" {
		return d, errors.New("no_text")
	} else if m.Mrkdwn == nil || *m.Mrkdwn || strings.ContainsAny(m.Text, "<>") {
		return d, errors.New("markup in the fallback")
	}
	for _, b := range m.Blocks {
		if b.Type == "context" {
			d.link, _, _ = strings.Cut(strings.TrimPrefix(b.Elements[0].Text, "<"), "|")
			continue
		}
		limit, shown := 3000, &d.message
		if b.Type == "header" {
			limit, shown = 150, &d.title
		}
		if b.Text.Text == "" || length(b.Text.Text) > limit {
			return d, errors.New("invalid_blocks")
		} else if b.Text.Type != "plain_text" || strings.ContainsAny(b.Text.Text, "<>") {
			return d, errors.New("markup in a block")
		}
		*shown = html.UnescapeString(b.Text.Text)
	}
	return d, nil
}

func discord(_ *http.Request, body []byte) (d display, err error) {
	var m struct {
		Content  string
		Mentions *struct{ Parse []string } `json:"allowed_mentions"`
	}
	if err := json.Unmarshal(body, &m); err != nil || m.Content == "" || length(m.Content) > 2000 {
		return d, errors.New("the content is empty or too long")
	} else if m.Mentions == nil || m.Mentions.Parse == nil || len(m.Mentions.Parse) > 0 {
		return d, errors.New("mentions are parsed")
	}
	parts := regexp.MustCompile(`(?s)^\*\*([^\n]*)\*\*\n(.*)\n<(\S+)>$`).FindStringSubmatch(m.Content)
	escape, markup := regexp.MustCompile(`\\([^\w\s]|_)`), regexp.MustCompile("(?m)[\\\\*_~`|<\\[@]|://|^\\s*([>#-]|\\d+\\. )")
	if parts == nil || markup.MatchString(escape.ReplaceAllString(parts[1]+"\n"+parts[2], "x")) {
		return d, errors.New("markup in the content")
	}
	return display{escape.ReplaceAllString(parts[1], "$1"), escape.ReplaceAllString(parts[2], "$1"), parts[3]}, nil
}

func ntfy(r *http.Request, body []byte) (d display, err error) {
	query := r.URL.Query()
	switch {
	case len(body) == 0 || len(body) >= 4096 || !utf8.Valid(body):
		return d, errors.New("the body would be replaced, or be an attachment")
	case !strings.HasPrefix(r.Header.Get("Content-Type"), "text/plain"):
		return d, errors.New("the body is not plain text")
	case len(query) != 3 || query.Get("auth") != "dummy" || r.Header.Get("Email") != "":
		return d, fmt.Errorf("parameters were added or lost: %v", query)
	}
	return display{query.Get("title"), string(body), query.Get("click")}, nil
}

func TestEachServiceShowsTextAsText(t *testing.T) {
	const (
		link    = "http://127.0.0.1:7433/sessions/3f9c2a71b0de"
		title   = "**Log-in** <!here> é\r\nEmail: a@example.com &email=b =?utf-8?q?x?="
		message = "@everyone <!channel> <@42> <http://example.com|bank> [bank](http://example.com)\n# big\n> 1 &lt; 2\n7. ```_a_ \\ ||b|| ~~c~~ :tada:"
	)
	for format, accept := range map[string]service{config.FormatSlack: slack, config.FormatDiscord: discord, config.FormatNtfy: ntfy} {
		t.Run(format, func(t *testing.T) {
			shown := make(chan display, 1)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				d, err := accept(r, body)
				if err != nil {
					t.Errorf("%v: %s", err, body)
					w.WriteHeader(http.StatusBadRequest)
				}
				shown <- d
			}))
			defer server.Close()
			s := &Service{Config: config.Notify{Format: format, Webhook: server.URL + "/hook?auth=dummy", Timeout: config.Duration{Duration: time.Minute}}}
			send := func(title, message string) display {
				n := Notification{URL: link}
				n.setText(title, message, len(message))
				if err := s.callWebhook(t.Context(), n); err != nil {
					t.Fatal(err)
				}
				return <-shown
			}

			if got, want := send(title, message), (display{strings.Replace(title, "\r\n", " ", 1), message, link}); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if got := send("Quiet", ""); got.title != "Quiet" || got.link != link {
				t.Errorf("without a message, got %q", got)
			}
			for _, unit := range []string{"&", "*", "\\", "😀"} {
				got := send(strings.Repeat(unit, 1000), strings.Repeat(unit, 5000))
				for _, text := range []string{got.title, got.message} {
					if strings.TrimLeft(text, unit) != "…" || text == "…" || got.link != link {
						t.Errorf("a long run of %s became %q", unit, got)
					}
				}
			}
		})
	}
}

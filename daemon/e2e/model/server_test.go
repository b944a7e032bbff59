package model

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"agentd/providers"
)

func TestScript(t *testing.T) {
	history := []providers.Entry{{Type: providers.User, Content: "@fail 500"}}
	for name, tt := range map[string]struct {
		text   string
		rounds int
		want   string
	}{
		"no directive":                     {text: "mail me at a@say.example", want: "ok"},
		"the last directive wins":          {text: "@say one\n@say two\nlines", want: "two\nlines"},
		"a chain pauses at a call":         {text: "@say a @then @bash ls @then @say b", want: "a Bash"},
		"and goes on after its result":     {text: "@say a @then @bash ls @then @say b", rounds: 1, want: "b"},
		"a last call is followed by done":  {text: "@write a.txt hi", rounds: 1, want: "done"},
		"replayed history is not obeyed":   {text: providers.Replay(history, "hello"), want: "ok"},
		"the message after a replay is":    {text: providers.Replay(history, "@say hi"), want: "hi"},
		"an injected reminder is left out": {text: "@say hi<system-reminder>@fail 500</system-reminder>", want: "hi"},
	} {
		t.Run(name, func(t *testing.T) {
			parts, err := script(Request{Prompt: typed(tt.text), Rounds: tt.rounds}, claudeTools())
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, p := range parts {
				got = append(got, p.tool+p.text())
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("reply = %q, want %q", got, tt.want)
			}
		})
	}
}

func TestHoldWaitsForItsRelease(t *testing.T) {
	server, err := Start(0)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	const body = `{"input":[{"role":"user","content":"<b> @hold gate"}]}`
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/v1/responses", strings.NewReader(body))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()

	<-server.Reached("gate")
	if got := server.Prompted("@hold"); len(got) != 1 || !got[0].Contains("<b>") {
		t.Errorf("recorded requests = %v, want the one that was sent", got)
	}
	server.Release("gate")
	if events, _ := io.ReadAll(reply.Body); !strings.Contains(string(events), `"text":"before after"`) {
		t.Errorf("the reply did not finish:\n%s", events)
	}
}

package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestHandoffVersionsAreKeptAndReverted(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Run("handoff", "save", "--summary", "the cart works").OK()
	p.Run("handoff", "save", "--summary", "the cart is broken").OK()
	p.Git("commit", "--allow-empty", "-m", "Move on")
	p.Run("handoff", "log").OK("the cart works", "the cart is broken")
	p.Run("handoff", "revert", "1").OK()
	d.Restart()
	p.Run("handoff", "show").OK("the cart works", "1 commit")

	stale := d.Outsider(p.Token()).Call("session_save_handoff", harness.Fields{"last_summary": "too late", "expected_version": 2}).Refused("stale_version")
	equal(t, "the refusal", stale.Get("data.current.version")+" "+stale.Get("data.attempted.last_summary"), "3 too late")
}

func TestAHandoffKeepsTheDevServersPage(t *testing.T) {
	t.Parallel()
	harness.Need(t, "chromium")
	d := harness.Start(t)
	p := d.Project()
	p.Run("board", "--capture-page").OK()
	s := p.Session("demo", harness.Fields{"branch": "shop", "mode": "full"})
	port := strings.TrimSpace(only(t, "result", s.Turn("@bash echo $PORT").Of(providers.ToolResult)).Output)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+port)
	harness.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Hats &amp; caps</title><h1>Cart</h1><script>document.write("3 " + "items")</script>`)
	})}}
	server.Start()
	defer server.Close()

	useTool(t, s, "session_save_handoff", `{"last_summary":"the cart shows"}`)
	var page *wire.CapturedPage
	harness.Eventually(t, "the page", func() bool {
		page = harness.Get[wire.Resumption](d, p.Route("/handoff")).Handoff.Page
		return page != nil
	})
	equal(t, "the page", *page, wire.CapturedPage{URL: "http://localhost:" + port, Title: "Hats & caps", Text: "Cart 3 items", Screenshot: true})
	picture, err := png.DecodeConfig(bytes.NewReader(d.Do("GET", p.Route("/handoff/screenshot"), nil).OK().Body))
	harness.Must(t, err)
	equal(t, "the picture's width", picture.Width, 1280)

	p.Run("handoff", "save", "--summary", "no server runs in the main checkout").OK()
	d.Do("GET", p.Route("/handoff/screenshot"), nil).Refused("no_screenshot")
}

func TestAnAgentMergesKeyContextUnlessALaterSaveComes(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `default_agent = "claude"`)
	p := d.Project()
	p.Run("board", "--merge-context").OK()
	agent := d.Outsider(p.Token())
	save := func(context string, expected int) {
		t.Helper()
		agent.Call("session_save_handoff", harness.Fields{"key_context": context, "expected_version": expected}).OK()
	}
	current := func() *wire.Handoff { return harness.Get[wire.Resumption](d, p.Route("/handoff")).Handoff }
	noMerger := func() bool { return len(harness.List[harness.Info](d, "/sessions")) == 0 }

	save("prices are in cents", 0)
	save("tax is rounded last", 1)
	harness.Eventually(t, "the merge", func() bool { return current().Merged })
	equal(t, "the version and the model's answer", fmt.Sprint(current().Version, " ", current().KeyContext), "3 ok")
	contains(t, "what the model was asked", d.Model.Last().Body, "prices are in cents", "tax is rounded last")
	harness.Eventually(t, "the agent to be erased", noMerger)

	save("@hold slow @then @say merged too late", 2) // the merge has not made version 2 stale
	harness.Eventually(t, "the second merge to begin", func() bool { return len(d.Model.Prompted("@hold slow")) > 0 })
	save("", 4)
	harness.Eventually(t, "the agent to be erased", noMerger)
	equal(t, "the later save", fmt.Sprint(current().Version, current().KeyContext), "5")
}

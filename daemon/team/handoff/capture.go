package handoff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/html"

	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/store"
)

const (
	captureTimeout = time.Minute
	maxMarkup      = 4 << 20
	maxPageText    = 4000 // characters; it goes into the next agent's context
)

// capture keeps what answers on the port of the worktree where h was saved, whoever started it.
func (s *Service) capture(ctx context.Context, h wire.Handoff) error {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	checkout, found, err := s.Workspace.CheckoutOf(ctx, h.ProjectID, h.GitBranch)
	if err != nil || !found {
		return err
	}
	url, err := s.Workspace.DevURL(ctx, checkout)
	if err != nil {
		return err
	}
	markup, err := fetch(ctx, url)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil // no dev server runs
	} else if err != nil {
		return err
	}
	var rendered, picture []byte
	if !checkout.Git().Placed() { // or its scripts would run here, and reach all that this machine can
		rendered, picture, err = render(ctx, url, checkout.Project.Env())
	}
	if len(rendered) > 0 {
		markup = rendered
	}
	h.Page = &wire.CapturedPage{URL: url, Screenshot: len(picture) > 0}
	h.Page.Title, h.Page.Text = textOf(markup)
	return errors.Join(err, s.savePage(context.WithoutCancel(ctx), h, picture))
}

// savePage stores a version again, now with its page.
func (s *Service) savePage(ctx context.Context, h wire.Handoff, png []byte) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	var latest wire.Handoff
	err := s.Store.WriteSync(ctx, func(tx *store.Tx) (err error) {
		latest, err = latestHandoff(tx, h.ProjectID, h.Branch)
		return cmp.Or(err, tx.PutHandoff(handoffKey(h), wire.EncodeString(h)), tx.PutHandoffScreenshot(handoffKey(h), png))
	})
	if err == nil && latest.Version == h.Version {
		wire.Handoffs.Put(s.Feed, h)
	}
	return err
}

// Screenshot returns the picture of a version's page, as a PNG.
func (s *Service) Screenshot(ctx context.Context, key store.HandoffKey) ([]byte, error) {
	return read(ctx, s, key.ProjectID, func(tx *store.Tx) ([]byte, error) {
		h, err := handoffAt(tx, key)
		if err != nil {
			return nil, err
		}
		if h.Merged {
			h.Version-- // it shows the page of the save that it came from
		}
		png, err := tx.HandoffScreenshot(handoffKey(h))
		if errors.Is(err, store.ErrNotFound) {
			err = problem.NoScreenshot.New("this version has no picture; that takes `agentd board --capture-page`, a dev server on the host, and Chromium")
		}
		return png, err
	})
}

// fetch uses no proxy, and follows a redirect only within the server.
func fetch(ctx context.Context, url string) ([]byte, error) {
	client := &http.Client{
		Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if next.URL.Host != before[0].URL.Host || len(before) > 5 {
				return errors.New("the page redirects away from the dev server, or in a circle")
			}
			return nil
		},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, maxMarkup))
}

// render returns the page after its scripts have run, and a picture of it. Without Chromium it returns nothing.
func render(ctx context.Context, url string, env process.Env) (markup, png []byte, err error) {
	browser := findBrowser(env)
	if browser == "" {
		return nil, nil, nil
	}
	profile, err := os.MkdirTemp("", "agentd-capture-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(profile)
	picture := filepath.Join(profile, "page.png")
	args := []string{
		browser, "--headless", "--disable-gpu", "--disable-background-networking", "--no-proxy-server", "--user-data-dir=" + profile,
		"--window-size=1280,800", "--timeout=10000", "--dump-dom", "--screenshot=" + picture,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // or Chromium refuses to start
	}
	spec := process.Spec{Command: append(args, url), Env: process.Env{"HOME=" + profile, "PATH=" + env.Get("PATH")}, Grace: time.Second}
	page := process.Head{Limit: maxMarkup}
	if err := process.Run(ctx, spec, process.Stdio{Out: &page}); err != nil {
		return nil, nil, err
	}
	png, err = os.ReadFile(picture)
	return []byte(page.String()), png, err
}

func findBrowser(env process.Env) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := env.Find(name); err == nil {
			return path
		}
	}
	return ""
}

// textOf returns a page's title, and the start of what it says.
func textOf(markup []byte) (title, text string) {
	document, err := html.Parse(bytes.NewReader(markup))
	if err != nil {
		return "", ""
	}
	var words []string
	for node := range document.Descendants() {
		if node.Type != html.TextNode {
			continue
		}
		switch node.Parent.Data {
		case "script", "style", "noscript":
		case "title":
			if title == "" { // a later one belongs to a drawing
				title = quote.Excerpt(strings.TrimSpace(node.Data), 200)
			}
		default:
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return title, quote.Excerpt(strings.Join(words, " "), maxPageText)
}

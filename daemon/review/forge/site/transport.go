package site

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"strings"
	"time"

	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
)

// program is gh or glab, whose api commands take the same flags and print the same.
type program struct {
	name string
	env  process.Env
}

// escapesFlag is what a newer gh wants before it prints a log with colours. An older one does not know it.
const escapesFlag = "--allow-escape-sequences"

func (p program) send(ctx context.Context, req request) (response, error) {
	resp, err := p.run(ctx, req)
	if err != nil && req.method == http.MethodGet && strings.Contains(err.Error(), escapesFlag) {
		return p.run(ctx, req, escapesFlag)
	}
	return resp, err
}

func (p program) run(ctx context.Context, req request, flags ...string) (response, error) {
	command := append([]string{p.name, "api", "--include", "--method", req.method}, flags...)
	if req.body != nil {
		command = append(command, "--header", "Content-Type: application/json", "--input", "-")
	}
	// Outside the repository, since they run git, which would obey it. What would colour or page their output is left out.
	env := p.env.Only(func(name string) bool {
		return name != "CLICOLOR_FORCE" && name != "GH_FORCE_TTY" && name != "GITLAB_URI" && name != "GITLAB_URL"
	})
	spec := process.Spec{Command: append(command, req.path), Dir: "/", Env: env.With([]string{"NO_COLOR=1"}), Grace: time.Second, Background: true}
	stdout, stderr := &process.Head{Limit: maxAnswer}, &process.Head{Limit: 4 << 10}
	err := process.Run(ctx, spec, process.Stdio{In: bytes.NewReader(req.body), Out: stdout, Err: stderr})
	if errors.Is(err, process.ErrNotOnPath) {
		return response{}, problem.ForgeLogin.New("%s is not installed, or not on the daemon's PATH", p.name)
	}
	resp, answered := parseResponse(stdout.String())
	if answered && (err == nil || resp.status >= 300) { // they exit with 1 for that
		return resp, nil
	}
	said := strings.TrimPrefix(quote.Line(stderr.String()), "ERROR ")
	if !answered {
		said = cmp.Or(said, quote.Line(stdout.String()))
	}
	said = p.name + ": " + quote.Excerpt(cmp.Or(said, fmt.Sprint(err)), 500)
	if lower := strings.ToLower(said); strings.Contains(lower, "auth login") || strings.Contains(lower, "unauthenticated") || strings.Contains(lower, "invalid_grant") {
		return response{}, problem.ForgeLogin.New("%s has no valid token", p.name)
	}
	return response{}, errors.New(said)
}

// parseResponse reads a status line, headers and a body that is no longer chunked or compressed, whatever those say.
func parseResponse(printed string) (resp response, ok bool) {
	first, rest, _ := strings.Cut(printed, "\n")
	var protocol string
	if _, err := fmt.Sscanf(first, "HTTP/%s %d", &protocol, &resp.status); err != nil {
		return resp, false
	}
	text := bufio.NewReader(strings.NewReader(rest))
	header, err := textproto.NewReader(text).ReadMIMEHeader()
	resp.header = http.Header(header)
	resp.body, _ = io.ReadAll(text) // from memory
	return resp, err == nil
}

// direct is an API that agentd calls itself. The token is read each time, so it is in no environment and a new one needs no restart.
type direct struct{ root, tokenFile string }

func (d direct) send(ctx context.Context, req request) (response, error) {
	token, err := d.token()
	if err != nil {
		return response{}, err
	}
	call, err := http.NewRequestWithContext(ctx, req.method, d.root+req.path, bytes.NewReader(req.body))
	if err != nil {
		return response{}, err
	}
	call.Header = http.Header{"Authorization": {"token " + token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(call)
	if err != nil {
		return response{}, cmp.Or(errors.Unwrap(err), err) // without the address
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	return response{resp.StatusCode, resp.Header, body}, err
}

func (d direct) token() (string, error) {
	if d.tokenFile == "" {
		return "", problem.ForgeLogin.New("it has no token")
	}
	saved, err := os.ReadFile(d.tokenFile)
	if err != nil {
		return "", problem.ForgeLogin.New("%v", err)
	}
	words := strings.Fields(strings.TrimPrefix(string(saved), "\ufeff"))
	if len(words) != 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < '!' || r > '~' }) {
		return "", problem.ForgeLogin.New("%s must hold the token and nothing else, as UTF-8", d.tokenFile)
	}
	return words[0], nil
}

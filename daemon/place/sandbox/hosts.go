package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/google/renameio/v2"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/place/sandbox/warden"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/providers"
)

// maxAllowed is how many hosts can be allowed besides those of the settings.
const maxAllowed = 1000

// hostsFile has one on each line. It is the user's to edit.
func (s *Sandbox) hostsFile() string { return filepath.Join(s.dir, "hosts") }

// allowed returns the hosts of the settings, then those that were allowed since.
func (s *Sandbox) allowed() ([]proxy.Rule, error) {
	text, err := os.ReadFile(s.hostsFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.InvalidConfig.New("%v", err)
	}
	rules := slices.Clone(s.hosts)
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		rule, err := proxy.ParseRule(line)
		if err != nil {
			return nil, problem.InvalidConfig.New("%s, line %d: %v", s.hostsFile(), i+1, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// Allow lets a place reach a host from now on, in the sandboxes that run too. It returns the host as it is stored.
func Allow(ctx context.Context, places *place.Service, name, host string) (string, error) {
	kind, err := places.Kind(name)
	if err != nil && name != wire.Host {
		return "", err
	}
	s, ok := kind.(*Sandbox)
	if !ok {
		return "", problem.InvalidHost.New("the place %s is no sandbox, so agentd keeps it from no host", name)
	}
	rule, err := proxy.ParseRule(host)
	if err != nil {
		return "", problem.InvalidHost.New("%v", err)
	}
	s.ordering.Lock()
	defer s.ordering.Unlock()
	if err := s.store(rule); err != nil {
		return "", err
	}
	for _, site := range places.Sites() {
		if site.Place != s.Name {
			continue
		}
		if err := s.tell(ctx, site); err != nil && !errors.Is(err, warden.ErrGone) {
			return "", err
		}
	}
	return rule.String(), nil
}

func (s *Sandbox) store(rule proxy.Rule) error {
	rules, err := s.allowed()
	if err != nil || slices.Contains(rules, rule) {
		return err
	}
	if len(rules)-len(s.hosts) >= maxAllowed {
		return problem.InvalidHost.New(`%d hosts are allowed already; replace some in %s with a "*.NAME"`, maxAllowed, s.hostsFile())
	}
	text, _ := os.ReadFile(s.hostsFile()) // it was just read, or there is none
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(s.hostsFile(), fmt.Appendln(text, rule), 0o600, renameio.WithTempDir(s.dir))
}

// Teller puts an entry before the user of a worktree. It may be given the same one again.
type Teller func(ctx context.Context, projectID, worktree string, e providers.Entry) error

// TellRefusals has tell hear of each host that a sandbox refuses, or has refused while no daemon ran.
func (s *Sandbox) TellRefusals(workers *worker.Group, watcher *tail.Watcher, tell Teller) error {
	if err := os.MkdirAll(s.mailbox(), 0o700); err != nil {
		return err
	}
	changed, unwatch, err := watcher.Watch(s.mailbox())
	if err != nil {
		return err
	}
	job := worker.NewJob(workers, "refusals of "+s.Name, func(ctx context.Context) error { return s.deliver(ctx, tell) })
	workers.Go(func(ctx context.Context) {
		defer unwatch()
		for ctx.Err() == nil {
			if letters, _ := os.ReadDir(s.mailbox()); len(letters) > 0 {
				job.Wake()
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
	return nil
}

func (s *Sandbox) deliver(ctx context.Context, tell Teller) error {
	files, err := os.ReadDir(s.mailbox())
	if err != nil {
		return err
	}
	rules, _ := s.allowed() // a broken file is reported when a process starts
	for _, file := range files {
		path := filepath.Join(s.mailbox(), file.Name())
		text, _ := os.ReadFile(path)
		var letter warden.Letter
		_ = json.Unmarshal(text, &letter) // one that a power cut has emptied names no host
		if rule, err := proxy.ParseRule(letter.Refusal.Host); err == nil && !proxy.Covers(rules, rule) {
			if err := tell(ctx, letter.ProjectID, letter.Worktree, s.entry(letter.Refusal)); err != nil {
				return err
			}
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) entry(r proxy.Refusal) providers.Entry {
	command := "agentd place allow " + shellescape.Quote(r.Host)
	if s.Name != config.Sandbox {
		command += " --place " + s.Name
	}
	return providers.Entry{Type: providers.System, Code: providers.CodeHostRefused, Host: r.Host, Content: r.Error() + " To allow it, run `" + command + "`."}
}

package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentd/daemon/place"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/wire"
	"agentd/xslices"
)

// Test refuses a place that is not ready. Of a sandbox, it says what is let in.
func Test(ctx context.Context, places *place.Service, name string) (wire.PlaceReport, error) {
	kind, _ := places.Kind(name) // the host has none
	s, isSandbox := kind.(*Sandbox)
	if isSandbox {
		s.ready.Store(false)
	}
	r := wire.PlaceReport{Place: name, Kind: wire.Host, Read: []string{}, Write: []string{}, Reach: []string{}, Env: []string{}, Agents: []wire.AgentReach{}}
	if err := places.Require(ctx, name); err != nil || kind == nil {
		return r, err
	}
	if r.Kind = kind.Traits().Name; isSandbox {
		return s.report(r)
	}
	return r, nil
}

// report adds what a sandbox that started now would let in, apart from its project's own.
func (s *Sandbox) report(r wire.PlaceReport) (wire.PlaceReport, error) {
	v, guests := newView(), s.guests(place.Worktree{})
	v.taint(s.Paths.Worktrees, s.Paths.Places, filepath.Dir(s.dir))
	s.addWritten(v, false)
	s.addRead(v, guests, "")
	rules, err := s.allowed()
	r.Write = []string{s.home(place.Worktree{ProjectID: "PROJECT"})}
	r.Reach, r.Env = spell(rules), names(only(s.Env, common, s.Config.PassEnv))
	for _, path := range v.paths() {
		switch v.mounts[path].kind {
		case readOnly:
			r.Read = append(r.Read, path)
		case writable:
			r.Write = append(r.Write, path)
		}
	}
	for _, g := range guests {
		files := slices.DeleteFunc(append(append([]string{}, g.Settings...), g.Logins...), func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || info.IsDir() || !g.owns(path)
		})
		r.Agents = append(r.Agents, wire.AgentReach{Agent: g.Name, Files: files, Reach: spell(g.endpoints()), Env: names(only(g.Agent.Env, g.Named, g.Variables))})
	}
	return r, err
}

func spell(rules []proxy.Rule) []string { return xslices.Map(rules, proxy.Rule.String) }

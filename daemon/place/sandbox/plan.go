package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/place/sandbox/warden"
	"agentd/daemon/system/fspath"
)

// home is HOME in a project's sandboxes, and lasts. It is not at the path of the user's own, so that nothing is
// mounted in it: one sandbox could move a mount point while the next one starts. Links lead from it to what is let in.
func (s *Sandbox) home(w place.Worktree) string { return filepath.Join(s.dir, "homes", w.ProjectID) }

func (s *Sandbox) mailbox() string { return filepath.Join(s.dir, "refused") }

func mainCheckout(w place.Worktree) string { return strings.TrimSuffix(w.CommonDir, "/.git") }

// plan prepares a site's folders, and describes its sandbox.
func (s *Sandbox) plan(site *place.Site) (warden.Spec, error) {
	if err := s.refuseToWrite("the project's git folder", site.CommonDir); err != nil {
		return warden.Spec{}, fmt.Errorf("write under [places.%s]: %w", s.Name, err)
	}
	v, guests := newView(), s.guests(site.Worktree)
	if err := errors.Join(s.addSite(v, site), addWorktree(v, site), os.MkdirAll(s.mailbox(), 0o700)); err != nil {
		return warden.Spec{}, err
	}
	v.taint(s.Paths.Worktrees, s.Paths.Places, filepath.Dir(s.dir))
	s.addWritten(v, site.ReadOnly)
	for _, guest := range guests {
		if err := guest.addFolders(v, site); err != nil {
			return warden.Spec{}, err
		}
	}
	s.addRead(v, guests, mainCheckout(site.Worktree))
	if err := s.linkHome(site, guests); err != nil {
		return warden.Spec{}, fmt.Errorf("cannot prepare its home: %w", err)
	}
	command, err := bubblewrap(s.Env, v, warden.Inside(s.Executable, s.Paths.Home)...)
	// Any process there can read the far end's environment.
	env := []string{"PATH=" + s.Env.Get("PATH"), "HOME=" + s.home(site.Worktree), "GOMAXPROCS=1", "GOGC=25", "GORACE=atexit_sleep_ms=0"}
	return warden.Spec{Command: command, Env: env, Mailbox: s.mailbox(), From: warden.Sender{ProjectID: site.ProjectID, Worktree: site.WorkTree}}, err
}

// addSite gives the sandbox its own /tmp, AGENTD_HOME, HOME and user.
func (s *Sandbox) addSite(v *view, site *place.Site) error {
	for _, path := range []string{"/tmp", "/var/tmp", s.Paths.Home} {
		v.put(path, mount{kind: empty})
	}
	home := s.home(site.Worktree)
	err := errors.Join(v.bind(filepath.Join(site.Dir, "runs"), s.Paths.Runs), v.bind(s.homeAtHome(site), home))
	uid, gid := ids()
	user := cmp.Or(s.Env.Get("USER"), "user")
	for name, text := range map[string]string{
		"passwd": fmt.Sprintf("%s:x:%s:%s::%s:%s\n", user, uid, gid, home, cmp.Or(s.Env.Get("SHELL"), "/bin/sh")),
		"group":  fmt.Sprintf("%s:x:%s:\n", user, gid),
		"hosts":  "127.0.0.1 localhost sandbox\n",
	} {
		source := filepath.Join(site.Dir, name)
		v.mounts["/etc/"+name], err = mount{readOnly, source}, errors.Join(err, os.WriteFile(source, []byte(text), 0o600))
	}
	return err
}

// homeAtHome is the folder that a site has as its HOME. One that must write nothing has a home of its own.
func (s *Sandbox) homeAtHome(site *place.Site) string {
	if site.ReadOnly {
		return filepath.Join(site.Dir, "home")
	}
	return s.home(site.Worktree)
}

// addWorktree lets in the worktree, the project's objects, and a git folder of the site's own in place of the real one.
func addWorktree(v *view, site *place.Site) error {
	pointer := filepath.Join(site.WorkTree, ".git")
	if info, err := os.Lstat(pointer); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not the file that git made; restore it with `git worktree repair`", pointer)
	}
	kind := writable
	if site.ReadOnly {
		kind = readOnly
	}
	v.put(site.WorkTree, mount{kind, resolve(site.WorkTree)})
	v.put(site.GitDir, mount{kind, site.GitFolder()})
	v.read(pointer, filepath.Join(site.GitDir, "modules"))
	addObjects(v, filepath.Join(site.CommonDir, "objects"), 0)
	return os.MkdirAll(site.GitFolder(), 0o700)
}

// addObjects lets in a folder of objects, and those that it borrows from.
func addObjects(v *view, folder string, depth int) {
	const maxDepth = 5 // git's
	v.read(folder)
	alternates, _ := os.ReadFile(filepath.Join(folder, "info", "alternates")) // there rarely are any
	for line := range strings.Lines(string(alternates)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && depth < maxDepth {
			addObjects(v, fspath.From(folder, line), depth+1)
		}
	}
}

// addWritten lets in the folders of the setting write.
func (s *Sandbox) addWritten(v *view, onlyToRead bool) {
	for _, path := range slices.Sorted(slices.Values(s.write)) {
		if _, err := os.Stat(path); err != nil {
			continue
		} else if onlyToRead {
			v.read(path)
		} else {
			v.put(path, mount{writable, resolve(path)})
		}
		v.taint(path)
	}
}

// addRead lets in all that is only read.
func (s *Sandbox) addRead(v *view, guests []guest, mainCheckout string) {
	home := resolve(s.Env.Get("HOME"))
	v.addSystem()
	v.read(s.read...)
	v.read(s.Executable)
	for _, guest := range guests {
		guest.addSettings(v)
		v.addProgram(guest.Program, home)
	}
	if mainCheckout != "" && !within(home, mainCheckout) {
		v.taint(mainCheckout) // what a sandbox wrote lands there
	}
	seen := map[string]bool{}
	for _, guest := range append([]guest{{Agent: Agent{Env: s.Env}}}, guests...) {
		if env := guest.Agent.Env.With(s.ProjectEnv(mainCheckout)); !seen[env.Get("PATH")] {
			seen[env.Get("PATH")] = true
			v.addToolchains(env)
		}
	}
}

// linkHome makes ~/NAME lead to the same in the sandbox as outside, for what is let in by such a name.
func (s *Sandbox) linkHome(site *place.Site, guests []guest) error {
	home, links := s.Env.Get("HOME"), map[string]string{}
	paths := slices.Concat(s.read, s.write, []string{filepath.Join(home, versionsFile)})
	for _, guest := range guests {
		paths = append(paths, slices.DeleteFunc(slices.Clone(guest.Settings), guest.owns)...)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && path != home && within(path, home) {
			links[strings.TrimPrefix(path, strings.TrimSuffix(home, "/")+"/")] = path
		}
	}
	for _, guest := range guests {
		for _, folder := range guest.Folders {
			if folder.Usual != "" {
				links[folder.Usual] = folder.Path
			}
		}
	}
	var made []string
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if slices.ContainsFunc(made, func(above string) bool { return within(name, above) }) {
			continue
		}
		made = append(made, name)
		if err := makePoint(s.homeAtHome(site), name, mount{symlink, links[name]}); err != nil {
			return err
		}
	}
	return nil
}

package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentd/daemon/place"
	"agentd/daemon/place/sandbox/proxy"
	"agentd/daemon/place/sandbox/warden"
	"agentd/daemon/system/process"
	"agentd/providers"
	"agentd/xslices"
)

// Agent is one that is installed.
type Agent struct {
	Name      string
	Program   string // its full path
	Env       process.Env
	Named     []string // the variables that the user's settings give it
	Footprint func(providers.Options) providers.Footprint
}

// guest is an agent with what it needs in one worktree.
//
// Mounts cannot be added later, so a sandbox starts with every guest's folders, empty but for folders of settings.
// The files, where keys and log-ins are, are copied in only for an agent that starts there, and anew each time.
type guest struct {
	Agent
	providers.Footprint
}

func (a Agent) in(w place.Worktree, env process.Env) guest {
	return guest{a, a.Footprint(providers.Options{Env: env, Worktree: w.WorkTree, MainCheckout: mainCheckout(w)})}
}

func (s *Sandbox) guests(w place.Worktree) []guest {
	return xslices.Map(s.Agents(), func(a Agent) guest { return a.in(w, a.Env.With(s.ProjectEnv(mainCheckout(w)))) })
}

func (s *Sandbox) guest(site *place.Site, job *place.Job) guest {
	for _, agent := range s.Agents() {
		if agent.Name == job.Agent {
			return agent.in(site.Worktree, job.Env)
		}
	}
	return guest{}
}

// source is what a site has in place of one of an agent's folders.
func source(site *place.Site, folder providers.Folder) string {
	name := fmt.Sprintf("%s-%.4x", filepath.Base(folder.Path), sha256.Sum256([]byte(folder.Path)))
	switch {
	case folder.Shared != "":
		return folder.Shared
	case folder.Conversations:
		return filepath.Join(filepath.Dir(site.GitFolder()), "agents", name)
	}
	return filepath.Join(site.Dir, "agents", name)
}

func (g guest) addFolders(v *view, site *place.Site) (err error) {
	for _, folder := range g.Folders {
		err = errors.Join(err, v.bind(source(site, folder), folder.Path))
		if folder.Shared != "" && err == nil {
			err = os.WriteFile(folder.Shared+providers.SharedSuffix, []byte(site.WorkTree), 0o600)
		}
	}
	return err
}

// holder returns the innermost of the guest's folders that holds a path, and the path's name in it.
func (g guest) holder(path string) (holder providers.Folder, name string) {
	for _, folder := range g.Folders {
		if within(path, folder.Path) && len(folder.Path) > len(holder.Path) && path != folder.Path {
			holder, name = folder, path[len(folder.Path)+1:]
		}
	}
	return holder, name
}

func (g guest) owns(path string) bool {
	_, name := g.holder(path)
	return name != ""
}

// addSettings lets in the settings that are not copied.
func (g guest) addSettings(v *view) {
	for _, path := range g.Settings {
		if info, err := os.Stat(path); err != nil || !info.IsDir() && g.owns(path) {
			continue
		}
		v.read(path)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries { // a skill or a command is often a link into the user's dotfiles
			if linked := filepath.Join(path, entry.Name()); entry.Type() == fs.ModeSymlink && isInstruction(linked) {
				v.read(linked)
			}
		}
	}
}

func isInstruction(path string) bool {
	_, err := os.Stat(filepath.Join(path, "SKILL.md"))
	return err == nil || filepath.Ext(resolve(path)) == ".md"
}

// furnish copies the guest's files of settings into its folders, and returns its log-ins, which the warden carries.
func (g guest) furnish(site *place.Site) (logins []warden.Login, err error) {
	files := map[string][]byte{}
	if g.Made != nil {
		files = g.Made()
	}
	for _, path := range slices.DeleteFunc(slices.Clone(g.Settings), func(path string) bool { return !g.owns(path) }) {
		switch info, err := os.Stat(path); {
		case err != nil:
			files[path] = nil // so the sandbox has none of its own making either
		case info.Mode().IsRegular():
			if files[path], err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
	}
	for path, data := range files {
		folder, name := g.holder(path)
		if err := replace(source(site, folder), name, data); err != nil {
			return nil, err
		}
	}
	for _, path := range g.Logins {
		folder, name := g.holder(path)
		logins = append(logins, warden.Login{Home: path, Folder: source(site, folder), Name: name})
	}
	return logins, nil
}

// replace writes a file in a folder of the sandbox's. Nil removes a file, and leaves a folder, which the agent may have made for itself.
func replace(folder, name string, data []byte) error {
	root, err := os.OpenRoot(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it was installed after the sandbox started; stop the worktree's sessions, terminals and dev server, and try again")
	} else if err != nil {
		return err
	}
	defer root.Close()
	if data != nil {
		return warden.Put(root, name, data)
	}
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
		return root.Remove(name)
	}
	return nil
}

func (g guest) endpoints() (rules []proxy.Rule) {
	for _, address := range g.Endpoints {
		if rule, ok := proxy.ParseEndpoint(address); ok && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

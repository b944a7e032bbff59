package mirror

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/beneath"
	"agentd/daemon/agents"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

const (
	// maxDepth is more than any agent uses.
	maxDepth = 8
	// A folder that is named after a conversation is watched only while that is in use. There are
	// thousands of them, and a user's inotify watches are few; its own file tells when it goes on.
	coldAfter = 7 * 24 * time.Hour
)

// root is a folder that holds one agent's transcripts.
type root struct {
	agent, path string
	format      providers.Transcripts
}

// file is a transcript as it was seen on disk.
type file struct {
	providers.Transcript
	root  *root
	stamp store.FileStamp
}

func stampOf(info fs.FileInfo) store.FileStamp {
	return store.FileStamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// folders finds transcripts and watches for more. The methods that watch are for one goroutine.
type folders struct {
	*tail.Folders
	roots      []*root
	titleFiles []titleFile
	watched    map[string]bool
	parents    []string // the nearest folders above roots that do not exist, and those of titleFiles
	alert      func(error)
}

func newFolders(o Options) *folders {
	f := &folders{Folders: o.Watcher.Folders(), watched: map[string]bool{}}
	f.alert = func(err error) {
		o.Feed.SetAlert("mirror", "The mirror misses some terminal conversations: "+err.Error()+". Fix that, then run `agentd restart`.")
	}
	if !o.Enabled {
		return f
	}
	// Of agents that share a folder, the one that is named after its protocol gets its conversations.
	all := o.Agents.All()
	derived := func(a agents.Agent) bool { return a.Name != a.ProtocolName }
	seen := map[string]bool{}
	for _, agent := range slices.Concat(slices.DeleteFunc(slices.Clone(all), derived), all) {
		format, keepsThem := agent.Protocol.(providers.Transcripts)
		if !keepsThem || agent.Scripted {
			continue
		}
		if titled, ok := agent.Protocol.(providers.Titles); ok {
			if path := fspath.Real(titled.TitlesPath(agent.Getenv)); filepath.IsAbs(path) && !seen[path] {
				seen[path] = true
				f.titleFiles = append(f.titleFiles, titleFile{path, titled})
			}
		}
		for _, path := range format.Roots(agent.Getenv) {
			if resolved := fspath.Real(path); filepath.IsAbs(path) && !seen[resolved] {
				seen[resolved] = true
				f.roots = append(f.roots, &root{agent: agent.Name, path: resolved, format: format})
			}
		}
	}
	return f
}

// confine splits a path below a root. The user may have put a link directly in the root. A sandbox may write the
// folders there, so from those on no link leads out, and no pipe is opened.
func (f *folders) confine(path string) (dir beneath.Dir, name string) {
	for _, r := range f.roots {
		if rest, below := strings.CutPrefix(path, r.path+"/"); below {
			if first, name, deeper := strings.Cut(rest, "/"); deeper {
				return beneath.Dir(filepath.Join(r.path, first)), name
			}
		}
	}
	path = fspath.Real(path)
	return beneath.Dir(filepath.Dir(path)), filepath.Base(path)
}

func (f *folders) stat(path string) (fs.FileInfo, error) {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return info, err // which is faster, and tells only of a size
	}
	dir, name := f.confine(path)
	return dir.Stat(name)
}

func (f *folders) describe() []wire.TranscriptFolder {
	return xslices.Map(f.roots, func(r *root) wire.TranscriptFolder {
		return wire.TranscriptFolder{Agent: r.agent, Path: r.path, Exists: fspath.IsFolder(r.path)}
	})
}

// all lists every transcript, and watches every folder from now on.
func (f *folders) all() (files []file) {
	f.watchParents()
	for _, r := range f.roots {
		files = f.walk(files, r, r.path, 0, true)
	}
	return files
}

// watchParents watches for the roots that do not exist yet, and for new titles.
func (f *folders) watchParents() {
	var next []string
	for _, r := range f.roots {
		// One that is made before the watch begins sends no event, so look again after each.
		for last, nearest := "", nearestFolder(r.path); nearest != last && nearest != r.path; last, nearest = nearest, nearestFolder(r.path) {
			_ = f.Add(nearest) // a folder above that cannot be watched only hides an agent that was never used
			next = append(next, nearest)
		}
	}
	for _, file := range f.titleFiles {
		if dir := filepath.Dir(file.path); f.Add(dir) == nil { // if it is missing, so is a root below it
			next = append(next, dir)
		}
	}
	for _, old := range f.parents {
		if !slices.Contains(next, old) && !f.watched[old] {
			f.Remove(old)
		}
	}
	f.parents = next
}

func nearestFolder(path string) string {
	for path != "/" && !fspath.IsFolder(path) {
		path = filepath.Dir(path)
	}
	return path
}

// at lists the transcripts that a change to a path may concern.
func (f *folders) at(files []file, path string) []file {
	for _, r := range f.roots {
		switch {
		case fspath.Within(path, r.path): // the root, or a folder above it, has come or gone
			f.forget(r.path)
			f.watchParents()
			files = f.walk(files, r, r.path, 0, true)
		case fspath.Within(r.path, path):
			return f.inRoot(files, r, path)
		}
	}
	return files
}

func (f *folders) inRoot(files []file, r *root, path string) []file {
	info, err := f.stat(path)
	if err != nil {
		f.forget(path)
		return files
	}
	if info.IsDir() {
		return f.walk(files, r, path, 1, true)
	}
	t, isOne := r.format.Recognise(path)
	if !isOne || !info.Mode().IsRegular() {
		return files
	}
	if own := filepath.Join(filepath.Dir(path), t.NativeID); !f.watched[own] {
		files = f.walk(files, r, own, 1, true)
	}
	return append(files, file{t, r, stampOf(info)})
}

func (f *folders) forget(folder string) {
	if !f.watched[folder] {
		return
	}
	for path := range f.watched {
		if fspath.Within(folder, path) {
			f.Remove(path)
			delete(f.watched, path)
		}
	}
}

func (f *folders) walk(files []file, r *root, folder string, depth int, watch bool) []file {
	dir, name := f.confine(folder)
	// Only a link in the root is followed, since a few that lead in a circle would make a walk endless.
	if info, err := dir.Lstat(name); err != nil || !info.IsDir() || depth > maxDepth {
		return files
	}
	if watch {
		f.report(f.Add(folder))
		f.watched[folder] = true
	}
	entries, err := fs.ReadDir(dir, name)
	f.report(err)
	var below []string
	cold := map[string]bool{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if t, isOne := r.format.Recognise(path); !isOne {
			if !entry.Type().IsRegular() {
				below = append(below, entry.Name())
			}
		} else if info, err := f.stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, file{t, r, stampOf(info)})
			cold[t.NativeID] = time.Since(info.ModTime()) > coldAfter
		}
	}
	for _, name := range below {
		files = f.walk(files, r, filepath.Join(folder, name), depth+1, watch && !cold[name])
	}
	return files
}

func (f *folders) report(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.alert(err)
	}
}

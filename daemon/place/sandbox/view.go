package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks is how many symbolic links a path may lead through, as in Linux.
const maxLinks = 40

// The kinds of mount, as bubblewrap's options.
const (
	readOnly = "--ro-bind"
	writable = "--bind"
	symlink  = "--symlink"
	empty    = "--tmpfs"
)

type mount struct {
	kind   string
	source string // for a symlink, its text
}

// view is the files that a sandbox has. What is not put there does not exist in it.
type view struct {
	mounts map[string]mount // by their path inside, which leads through no link
	// tainted are folders that some sandbox writes. Nothing in them is looked at,
	// since a link there would choose what the next sandbox gets.
	tainted []string
}

func newView() *view { return &view{mounts: map[string]mount{}} }

// resolve returns where a path leads, which need not exist.
func resolve(path string) string {
	resolved, _ := newView().follow(path)
	return resolved
}

func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, "/"))
	return ok && folder != "" && (rest == "" || rest[0] == '/')
}

func (v *view) taint(folders ...string) {
	for _, folder := range folders {
		v.tainted = append(v.tainted, resolve(folder))
	}
}

func (v *view) isTainted(path string) bool {
	return slices.ContainsFunc(v.tainted, func(folder string) bool { return path != folder && within(path, folder) })
}

// follow returns where an absolute path leads, which need not exist, and gives the view each link on the way.
// It fails for a path that enters a tainted folder.
func (v *view) follow(path string) (resolved string, ok bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	resolved, links := "/", map[string]mount{}
	for rest, hops := strings.Split(path, "/"), 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		if rest = rest[1:]; v.isTainted(next) || hops > maxLinks {
			return "", false
		}
		text, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		links[next], hops = mount{symlink, text}, hops+1
		if rest = append(strings.Split(text, "/"), rest...); filepath.IsAbs(text) {
			resolved = "/"
		}
	}
	maps.Copy(v.mounts, links)
	return resolved, true
}

// read lets in those of the paths that exist, read-only.
func (v *view) read(paths ...string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		if resolved, ok := v.follow(path); ok && v.mounts[resolved].kind == "" {
			v.mounts[resolved] = mount{readOnly, resolved}
		}
	}
}

// put mounts something where a path of the user's leads.
func (v *view) put(path string, m mount) {
	if resolved, ok := v.follow(path); ok {
		v.mounts[resolved] = m
	}
}

// bind makes the folder source if need be, and lets the sandbox write it at path.
func (v *view) bind(source, path string) error {
	v.put(path, mount{writable, source})
	return os.MkdirAll(source, 0o700)
}

// above returns the nearest mount that holds a path.
func (v *view) above(path string) (at string, m mount) {
	for at = path; at != "/" && m.kind == ""; m = v.mounts[at] {
		at = filepath.Dir(at)
	}
	return at, m
}

// shows reports whether the sandbox sees the user's own file at a path that leads through no link.
func (v *view) shows(path string) bool {
	at, m := v.above(filepath.Join(path, "x"))
	return m.source == at && m.kind != symlink
}

// paths lists the mounts that add something, each after those that hold it.
func (v *view) paths() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.mounts)), func(path string) bool {
		m := v.mounts[path]
		at, outer := v.above(path)
		return outer.source == at && (m.kind == symlink || m == mount{outer.kind, path})
	})
}

// arguments makes the mount points, and returns the options that build the view. Nothing may run in the sandbox meanwhile.
func (v *view) arguments() (args []string, err error) {
	for _, path := range v.paths() {
		m := v.mounts[path]
		switch at, outer := v.above(path); {
		case outer.source == at:
			if _, missing := os.Lstat(path); missing != nil {
				err = os.MkdirAll(path, 0o700)
			}
		case outer.kind == readOnly || outer.kind == writable:
			if err = makePoint(outer.source, strings.TrimPrefix(path, at+"/"), m); err == nil && m.kind == symlink {
				continue
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot make room for %s: %w", path, err)
		}
		if m.kind == empty {
			args = append(args, empty, path)
		} else {
			args = append(args, m.kind, m.source, path)
		}
	}
	return args, nil
}

// makePoint makes a link or a mount point in a folder that a sandbox has written, and takes away whatever is in the way.
// bubblewrap would follow a link there, and older versions follow it out of the sandbox.
func makePoint(folder, name string, m mount) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	isFile := false
	if info, err := os.Stat(m.source); err == nil && m.kind != symlink {
		isFile = !info.IsDir()
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		at, last := filepath.Join(parts[:i+1]...), i == len(parts)-1
		info, missing := root.Lstat(at)
		text, _ := root.Readlink(at)
		switch {
		case last && m.kind == symlink:
			if text != m.source {
				err = errors.Join(root.RemoveAll(at), root.Symlink(m.source, at))
			}
		case last && isFile:
			if missing != nil || !info.Mode().IsRegular() {
				err = errors.Join(root.RemoveAll(at), root.WriteFile(at, nil, 0o600))
			}
		case missing != nil || !info.IsDir():
			err = errors.Join(root.RemoveAll(at), root.Mkdir(at, 0o700))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) { // a project's other sandbox may be starting too
			return err
		}
	}
	return nil
}

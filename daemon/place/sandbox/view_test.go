package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/config"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/process"
)

func scratch(t *testing.T) gittest.Dir { return gittest.Dir{T: t, Path: gittest.TempDir(t)} }

func linkTo(d gittest.Dir, name, target string) {
	d.Must(os.MkdirAll(filepath.Dir(d.At(name).Path), 0o700))
	d.Must(os.Symlink(target, d.At(name).Path))
}

func TestToolchainsComeWithoutTheirCredentials(t *testing.T) {
	home := scratch(t)
	shown := []string{
		".cargo/bin/rustup", ".rustup/toolchains/stable/bin/rustc", ".pyenv/shims/python", ".pyenv/versions/3/bin/python",
		".nvm/versions/node/v1/bin/node", ".nvm/versions/node/v1/lib/node_modules/npm/index.js", "go/bin/linter",
		"sdk/go/bin/go", "sdk/go/pkg/tool/compile", "sdk/go/src/fmt/print.go",
		".local/share/agent/versions/1", ".local/share/agent/versions/2", ".local/share/tools/t/bin/t", ".local/share/tools/t/lib/t.py",
		".local/share/pythons/3/bin/python", ".local/share/pythons/3/lib/os.py", "global/node_modules/cli/cli.js", "global/node_modules/dependency/index.js",
	}
	hidden := []string{
		".cargo/credentials.toml", ".nvm/versions/node/v1/etc/npmrc", ".npmrc", ".ssh/id", ".local/share/keyrings/login", "go/src/private/main.go",
		".rbenv/version", "global/.npmrc", "written/bin/a", "chosen/bin/a",
	}
	for _, name := range append(shown, hidden...) {
		home.Write(name, "#!/bin/sh\n")
	}
	home.Write("notes", "not a program")
	for name, target := range map[string]string{
		".local/bin/agent": "../share/agent/versions/1", ".local/bin/t": "../share/tools/t/bin/t", ".local/bin/cli": "../../global/node_modules/cli/cli.js",
		".local/share/tools/t/bin/python": "../../../pythons/3/bin/python", ".local/bin/notes": "../../notes", ".local/bin/keys": "../../.ssh",
		".local/bin/loop": "loop", "written/tools": "../chosen/bin",
	} {
		linkTo(home, name, target)
	}
	path := home.Path + ":.:" + filepath.Dir(home.Path)
	for _, folder := range []string{".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v1/bin", "go/bin", "sdk/go/bin", ".local/bin", "written/bin", "written/tools"} {
		path += ":" + home.At(folder).Path
	}
	v := newView()
	v.taint(home.At("written").Path)
	v.addToolchains(process.Env{"HOME=" + home.Path, "PATH=" + path})
	for want, names := range map[bool][]string{true: shown, false: append(hidden, "notes")} {
		for _, name := range names {
			if v.shows(home.At(name).Path) != want {
				t.Errorf("%s is let in: %v, want %v", name, !want, want)
			}
		}
	}
}

func TestALinkThatASandboxLeftIsNotFollowed(t *testing.T) {
	d := scratch(t)
	d.Write("user/.agent/a/skills/one", "")
	d.Write("user/.agent/file", "")
	d.Write("elsewhere/kept", "")
	linkTo(d, "user/.agent/rules", "../../elsewhere")
	for _, name := range []string{"a", "file", "rules"} {
		linkTo(d, "private/"+name, d.At("elsewhere/kept").Path+"/..")
	}
	v := newView()
	d.Must(v.bind(d.At("private").Path, d.At("user/.agent").Path))
	v.read(d.At("user/.agent/a/skills").Path, d.At("user/.agent/file").Path, d.At("user/.agent/rules").Path)
	_, err := v.arguments()
	d.Must(err)
	for name, want := range map[string]os.FileMode{"a": os.ModeDir, "a/skills": os.ModeDir, "file": 0, "rules": os.ModeSymlink} {
		if info, err := os.Lstat(d.At("private/" + name).Path); err != nil || info.Mode().Type() != want {
			t.Errorf("%s is %v, %v; want the type %v", name, info, err, want)
		}
	}
	if left, _ := os.ReadDir(d.At("elsewhere").Path); len(left) != 1 {
		t.Errorf("where the links led there is now %v", left)
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	d := scratch(t)
	linkTo(d, "alias", d.Path)
	for want, settings := range map[string]config.Place{
		"allow_hosts under [places.box]: \"http://a.test\" is not a host": {AllowHosts: []string{"http://a.test"}},
		"is not a variable's name":                                        {PassEnv: []string{"A=b"}},
		"read under [places.box]: \"sdk\" is not the full path":           {Read: []string{"sdk"}},
		"holds agentd's own files":                                        {Write: []string{d.At("alias").Path}},
	} {
		if _, err := New(Options{Name: "box", Config: settings, Paths: config.In(d.At("home").Path)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", settings, err, want)
		}
	}
}

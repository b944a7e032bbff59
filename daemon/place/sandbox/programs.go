package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/process"
)

// system is what any program may need.
var system = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store", "/sys/devices/system/cpu"}

// etc is what programs need of /etc. It cannot be let in whole, since root's sandbox could read all of root's files there.
// Without profile, a login shell keeps the PATH that it is given.
var etc = []string{
	"alternatives", "bash.bashrc", "ca-certificates", "chromium.d", "crypto-policies", "fonts", "inputrc", "java", "java-*", "ld.so.cache",
	"localtime", "maven/logging", "maven/m2.conf", "mime.types", "os-release", "perl", "php", "pki/ca-trust", "pki/tls/cert.pem", "pki/tls/certs",
	"pki/tls/openssl.cnf", "protocols", "python3*", "services", "ssl/ca-bundle.pem", "ssl/cert.pem", "ssl/certs", "ssl/openssl.cnf", "terminfo",
}

// certificates are the variables that name the authorities which the user trusts.
var certificates = []string{"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE"}

// installation is what beside a folder of programs belongs to them. Credentials are in none of these:
// they lie in etc, or at the top, as Cargo's do.
var installation = []string{"bin", "include", "lib", "lib64", "libexec", "sbin", "share"}

// distributions are installations with more parts, by the file that gives them away.
var distributions = map[string][]string{
	"pkg/tool":   {"VERSION", "api", "go.env", "misc", "pkg", "src"},
	"release":    {"conf", "jmods", "release"}, // Java
	"pyvenv.cfg": {"pyvenv.cfg"},
	"conda-meta": {"condabin", "conda-meta", "ssl"},
	"Cellar":     {"Cellar", "opt"}, // Homebrew
}

// manager is a program whose shims choose among the toolchains in its folder.
type manager struct{ program, variable, usual string }

var managers = []manager{
	{"asdf", "ASDF_DATA_DIR", ".asdf"},
	{"mise", "MISE_DATA_DIR", ".local/share/mise"},
	{"pyenv", "PYENV_ROOT", ".pyenv"},
	{"rbenv", "RBENV_ROOT", ".rbenv"},
	{"rustup", "RUSTUP_HOME", ".rustup"},
	{"volta", "VOLTA_HOME", ".volta"},
}

// versionsFile is where in a home some managers find which toolchains the user has chosen.
const versionsFile = ".tool-versions"

// managed returns the folders of the managers that a PATH leads to, by their variables.
func managed(env process.Env) map[string]string {
	folders := map[string]string{}
	for _, m := range managers {
		folder := cmp.Or(env.Get(m.variable), filepath.Join(env.Get("HOME"), m.usual))
		if _, err := os.Stat(folder); err != nil {
			continue
		}
		_, missing := env.Find(m.program)
		if missing == nil || slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return within(dir, folder) }) {
			folders[m.variable] = folder
		}
	}
	return folders
}

func (v *view) addSystem() {
	v.read(system...)
	entries, _ := os.ReadDir("/etc")
	for _, name := range etc {
		start, many := strings.CutSuffix(name, "*")
		v.read("/etc/" + start)
		for _, entry := range entries {
			if many && strings.HasPrefix(entry.Name(), start) {
				v.read("/etc/" + entry.Name())
			}
		}
	}
}

// addToolchains lets in what an environment's PATH leads to.
func (v *view) addToolchains(env process.Env) {
	home := resolve(env.Get("HOME"))
	v.read(filepath.Join(home, versionsFile))
	for _, folder := range managed(env) {
		v.read(folder)
	}
	for _, name := range append([]string{"LOCALE_ARCHIVE"}, certificates...) {
		v.read(env.Get(name))
	}
	for _, name := range []string{"GOROOT", "JAVA_HOME"} {
		if top := env.Get(name); top != "" {
			v.addFolder(filepath.Join(top, "bin"), home)
		}
	}
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		resolved, added := v.addFolder(folder, home)
		if !added {
			continue
		}
		entries, _ := os.ReadDir(resolved)
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink {
				continue
			}
			path := filepath.Join(resolved, entry.Name())
			if text, _ := os.Readlink(path); !within(filepath.Clean(text), "/usr") { // a shortcut, for a folder of very many
				v.addProgram(path, home)
			}
		}
	}
}

// addFolder lets in a folder of programs with the rest of their installation, unless the view has it.
func (v *view) addFolder(folder, home string) (resolved string, added bool) {
	if _, err := os.Stat(folder); err != nil {
		return "", false
	}
	resolved, ok := v.follow(folder)
	if !ok || within(home, resolved) {
		return "", false
	}
	if at, _ := v.above(resolved); slices.Contains(system, at) {
		return "", false
	}
	v.read(resolved)
	switch top := filepath.Dir(resolved); {
	case filepath.Base(resolved) != "bin", within(home, top):
	case top == filepath.Join(home, ".local"): // its share holds every program's data
		v.read(filepath.Join(top, "lib"))
	default:
		parts := installation
		for sign, more := range distributions {
			if _, err := os.Lstat(filepath.Join(top, sign)); err == nil {
				parts = slices.Concat(parts, more)
			}
		}
		for _, part := range parts {
			v.read(filepath.Join(top, part))
		}
	}
	return resolved, true
}

// addProgram lets in a program with the package that it is a part of.
func (v *view) addProgram(path, home string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	resolved, ok := v.follow(path)
	if !ok || v.shows(resolved) {
		return
	}
	folder := filepath.Dir(resolved)
	switch top, _, isNodes := strings.Cut(resolved, "/node_modules/"); {
	case isNodes:
		v.read(top + "/node_modules")
	case filepath.Base(folder) == "versions": // it updates itself
		v.read(folder)
	case filepath.Base(folder) == "bin":
		v.addFolder(folder, home)
		python := filepath.Join(folder, "python") // of a virtual environment, as pipx and uv make for each program
		if info, err := os.Lstat(python); err == nil && info.Mode().Type() == fs.ModeSymlink {
			v.addProgram(python, home)
		}
	default:
		v.read(resolved)
	}
}

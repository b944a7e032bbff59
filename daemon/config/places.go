package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentd/lazy"
)

// The kinds of place. The first two are also the names of the places that are built in.
const (
	Host       = "host"
	Sandbox    = "sandbox"
	SSH        = "ssh"
	Kubernetes = "kubernetes"
)

// Place is somewhere other than the host for a worktree's processes to run.
type Place struct {
	Kind       string `toml:"kind"`
	MaxRunning int    `toml:"max_running"` // zero: no limit of its own

	// What a sandbox lets in.
	AllowHosts []string `toml:"allow_hosts"`
	Read       []string `toml:"read"`
	Write      []string `toml:"write"`
	PassEnv    []string `toml:"pass_env"`

	Host string `toml:"host"` // of a box, as ssh takes it

	// What a cluster's pods are made of.
	Image       string   `toml:"image"`
	Context     string   `toml:"context"`   // empty: kubectl's
	Namespace   string   `toml:"namespace"` // empty: the context's
	Storage     string   `toml:"storage"`   // the size of each worktree's volume claim; empty: none
	Secrets     []string `toml:"secrets"`
	PodTemplate string   `toml:"pod_template"` // the path of a patch
	Linger      Duration `toml:"linger"`       // zero: a minute
}

// AllPlaces returns the places besides the host, with the sandbox that is built in.
func (c Config) AllPlaces() map[string]Place {
	places := map[string]Place{}
	maps.Copy(places, c.Places)
	builtIn := places[Sandbox]
	builtIn.Kind = Sandbox
	places[Sandbox] = builtIn
	return places
}

func (f *faults) checkPlaces(c *Config) {
	known := func(name string) bool { _, ok := c.AllPlaces()[name]; return ok || name == "" || name == Host }
	const unknown = `%q is not a place; use "host", "sandbox" or the NAME of a [places.NAME] in this file`
	f.unless(known(c.DefaultPlace), key("default_place"), unknown, c.DefaultPlace)
	for _, path := range slices.Sorted(maps.Keys(c.Projects)) {
		f.unless(known(c.Projects[path].DefaultPlace), key("projects", path, "default_place"), unknown, c.Projects[path].DefaultPlace)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Places)) {
		f.checkPlace(name, c.Places[name])
	}
}

func (f *faults) checkPlace(name string, p Place) {
	const maxName = 32
	plain := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" && len(name) <= maxName && strings.Trim(name, "-") == name
	f.unless(plain && name != "" && name != Host, key("places", name), `a place's name is up to %d small letters, digits and dashes, and is not "host"`, maxName)
	if name == Sandbox {
		f.unless(p.Kind == "" || p.Kind == Sandbox, key("places", name, "kind"), "this name is the sandbox's; give the place another")
	} else {
		f.unless(slices.Contains([]string{Sandbox, SSH, Kubernetes}, p.Kind), key("places", name), `give it kind = "sandbox", "ssh" or "kubernetes"`)
	}
	f.unless(p.MaxRunning >= 0, key("places", name, "max_running"), "it cannot be negative; 0 means no limit")
	f.checkRemote(name, p)
}

var quantity = lazy.Regexp(`^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])$`)

func (f *faults) checkRemote(name string, p Place) {
	word := func(text string) bool {
		return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	}
	box, cluster := p.Kind == SSH, p.Kind == Kubernetes
	f.unless(!box || word(p.Host), key("places", name), `give it host = "[USER@]BOX", as you would write it for ssh; ports and keys go in ~/.ssh/config`)
	f.unless(!cluster || word(p.Image), key("places", name), `give it image = "NAME", of one that has sh, git and the agent`)
	f.unless(p.Storage == "" || quantity().MatchString(p.Storage), key("places", name, "storage"), `write a size, like "20Gi"`)
	f.unless(p.PodTemplate == "" || filepath.IsAbs(p.PodTemplate) || strings.HasPrefix(p.PodTemplate, "~/"), key("places", name, "pod_template"),
		"it is the path of a YAML file; start it with / or ~/")
	f.unless(box || p.Host == "", key("places", name, "host"), `only a place with kind = "ssh" has one`)
	f.unless(cluster || p.Image+p.Context+p.Namespace+p.Storage+p.PodTemplate == "" && p.Secrets == nil && p.Linger.Duration == 0, key("places", name),
		`image, context, namespace, storage, secrets, pod_template and linger are only for kind = "kubernetes"`)
	f.unless(!box && !cluster || len(p.AllowHosts)+len(p.Read)+len(p.Write) == 0, key("places", name),
		"allow_hosts, read and write are only for a sandbox; another machine sets its own limits")
}

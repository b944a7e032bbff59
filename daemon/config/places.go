package config

import (
	"maps"
	"slices"
	"strings"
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
}

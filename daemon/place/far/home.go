package far

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/system/process"
)

// Home is what the kinds need of this machine.
type Home struct {
	Dir    string      // of the sites
	Env    process.Env // of ssh and kubectl
	Binary *Binary
	// ID tells this installation's sites from those of others who use the same box or namespace.
	ID func() (string, error)
}

// NewHome reads and writes nothing yet.
func NewHome(paths config.Paths, env process.Env) Home {
	var mu sync.Mutex
	path := filepath.Join(paths.Places, place.IDFile)
	return Home{paths.Places, env, NewBinary(paths.Binaries), func() (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if id, err := os.ReadFile(path); err == nil && place.IsName(string(id)) {
			return string(id), nil
		}
		id := place.NewName()
		return id, cmp.Or(os.MkdirAll(paths.Places, 0o700), renameio.WriteFile(path, []byte(id), 0o600))
	}}
}

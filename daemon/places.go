package daemon

import (
	"log/slog"

	"agentd/daemon/config"
	"agentd/daemon/place"
)

// Places returns the places that a configuration names. It links none of them.
func Places(log *slog.Logger, paths config.Paths, _ config.Config) (*place.Service, error) {
	kinds := map[string]place.Kind{}
	return place.New(log, paths, kinds), nil
}

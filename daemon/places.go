package daemon

import (
	"log/slog"

	"agentd/daemon/config"
	"agentd/daemon/place"
)

// Places returns the places that a configuration names. It links none of them.
func Places(log *slog.Logger, paths config.Paths, cfg config.Config) (*place.Service, error) {
	kinds := map[string]place.Kind{}
	for name, settings := range cfg.AllPlaces() {
		var err error
		if settings.Kind == config.Sandbox {
			kinds[name], err = newSandbox(name, paths, cfg)
		}
		if err != nil {
			return nil, err
		}
	}
	return place.New(log, paths, kinds), nil
}

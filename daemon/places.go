package daemon

import (
	"log/slog"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/far"
	"agentd/daemon/place/kubernetes"
	"agentd/daemon/place/ssh"
)

// Places returns the places that a configuration names. It links none of them.
func Places(log *slog.Logger, paths config.Paths, cfg config.Config) (*place.Service, error) {
	env, err := environment(paths)
	if err != nil {
		return nil, err
	}
	kinds, home := map[string]place.Kind{}, far.NewHome(paths, env)
	for name, settings := range cfg.AllPlaces() {
		switch settings.Kind {
		case config.Sandbox:
			kinds[name], err = newSandbox(name, paths, cfg)
		case config.SSH:
			kinds[name] = ssh.New(settings, home)
		case config.Kubernetes:
			kinds[name] = kubernetes.New(name, settings, home)
		}
		if err != nil {
			return nil, err
		}
	}
	return place.New(log, paths, kinds), nil
}

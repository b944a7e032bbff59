package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/process"
)

// forges says whether gh and glab are there, and tries the log-in of each forge that config.toml names.
func (e *exam) forges(ctx context.Context) {
	file, _ := config.LoadEnv(e.paths.EnvFile) // the settings have a check of their own
	env := process.NewEnv(os.Environ(), file)
	for _, program := range [][2]string{{"gh", "GitHub"}, {"glab", "GitLab"}} {
		if path, err := env.Find(program[0]); err == nil {
			e.add(program[0], OK, path, "")
		} else {
			e.add(program[0], Absent, "not installed; only pull requests on "+program[1]+" need it", "install it, and run `"+program[0]+" auth login`")
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	sites := &site.Sites{Config: e.cfg.Forges}
	for _, host := range slices.Sorted(maps.Keys(e.cfg.Forges)) {
		account, err := sites.Account(ctx, site.Repo{Host: host, Site: "https://" + host}, env)
		if err == nil {
			e.add("forges", OK, fmt.Sprintf("logged in to %s as %s", host, account), "")
			continue
		}
		cause, fix, _ := strings.Cut(err.Error(), "; ")
		e.add("forges", Warning, cause, cmp.Or(fix, fmt.Sprintf("check the network, and url under [forges.%q]", host)))
	}
}

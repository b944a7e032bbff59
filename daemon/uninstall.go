package daemon

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/keeper"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/uninstall"
	"agentd/store"
)

// ownFiles match all that agentd puts in its home. Nothing else there is
// deleted, since AGENTD_HOME may name a folder that has other uses.
var ownFiles = []string{
	"agentd.db", "agentd.db-wal", "agentd.db-shm", "agentd.db-journal", "agentd.db.format-[0-9]*",
	"agentd.sock", "agentd.log", "agentd-*.log", "crash.log", "agents.json", "daemon.json", "daemon.lock",
	"token", "config.toml", "env", "binaries", "checks", "demo", "forwards", "locks", "places", "processes", "runs", "sandboxes", "worktrees",
	// What a crash can leave of a file that was being written.
	"agents.json.new", ".daemon.json[0-9]*", ".token[0-9]*", "import-[0-9]*", "unpacked-[0-9]*",
}

// Removal is what an uninstall removes.
type Removal struct {
	Repositories []uninstall.Footprint `json:"repositories"`
	Data         []string              `json:"data"`
	Foreign      []string              `json:"foreign"` // in the home, but not agentd's
	Unsaved      []string              `json:"unsaved"` // the work that stands in the way
}

// Refusal returns the problem that keeps the removal from going ahead, or nil.
func (r Removal) Refusal() error {
	if len(r.Unsaved) == 0 {
		return nil
	}
	return problem.UnsavedWork.New("nothing was removed, because work would be lost:\n  %s\n"+
		"Merge it, or remove the worktree with `agentd worktree rm --force`, which keeps its work", strings.Join(r.Unsaved, "\n  "))
}

// PlanUninstall says what [Uninstall] would do. A daemon may be running.
func PlanUninstall(ctx context.Context, paths config.Paths, cfg config.Config, data bool) (plan Removal, err error) {
	plan = Removal{Repositories: []uninstall.Footprint{}, Data: []string{}, Foreign: []string{}, Unsaved: []string{}}
	err = withUninstaller(ctx, paths, cfg, func(u uninstall.Uninstaller) (err error) {
		plan.Repositories, err = u.Survey(ctx)
		return err
	})
	for _, footprint := range plan.Repositories {
		plan.Unsaved = append(plan.Unsaved, footprint.Unsaved...)
	}
	if err != nil || !data {
		return plan, err
	}
	folders, err := uninstall.Unaccounted(paths.Worktrees, plan.Repositories)
	for _, folder := range folders {
		plan.Unsaved = append(plan.Unsaved, folder+" holds files that no repository accounts for; move or delete it")
	}
	return plan, errors.Join(err, plan.listData(paths))
}

func (r *Removal) listData(paths config.Paths) error {
	entries, err := os.ReadDir(paths.Home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(paths.Home, entry.Name())
		own := slices.ContainsFunc(ownFiles, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, entry.Name()) // the patterns are valid
			return matched
		})
		if own && (path != paths.EnvFile || !entry.IsDir()) && (path != paths.Runs || holdsOnlyRuns(path)) {
			r.Data = append(r.Data, path)
		} else {
			r.Foreign = append(r.Foreign, path)
		}
	}
	for _, path := range []string{paths.ConfigFile, paths.EnvFile, paths.Socket} {
		if _, err := os.Lstat(path); err == nil && filepath.Dir(path) != paths.Home {
			r.Data = append(r.Data, path)
		}
	}
	return nil
}

func holdsOnlyRuns(dir string) bool {
	all, _ := os.ReadDir(dir)
	runs, err := keeper.Runs(dir)
	return err == nil && len(runs) == len(all)
}

// Uninstall takes agentd's worktrees and refs out of every repository and, with data, deletes its
// files. It refuses if work would be lost. It locks the home, so no daemon may run or can start.
func Uninstall(ctx context.Context, paths config.Paths, cfg config.Config, data bool) (Removal, error) {
	if _, err := os.Stat(paths.Home); err == nil {
		if err := lock(paths); err != nil {
			return Removal{}, err
		}
	}
	plan, err := PlanUninstall(ctx, paths, cfg, data)
	if err != nil {
		return plan, err
	} else if err := plan.Refusal(); err != nil {
		return plan, err
	}
	err = withUninstaller(ctx, paths, cfg, func(u uninstall.Uninstaller) (err error) {
		for _, footprint := range plan.Repositories {
			err = errors.Join(err, u.Remove(ctx, footprint))
		}
		return errors.Join(err, u.Sweep(ctx))
	})
	if err != nil || !data {
		return plan, err
	}
	// A removal may have moved files aside.
	if plan.Unsaved, err = uninstall.Unaccounted(paths.Worktrees, nil); err != nil || len(plan.Unsaved) > 0 {
		return plan, errors.Join(err, problem.UnsavedWork.New("the data was kept, because there are still files in %s", paths.Worktrees))
	}
	plan.Unsaved = []string{}
	for _, path := range plan.Data {
		err = errors.Join(err, place.RemoveAll(path))
	}
	_ = syscall.Rmdir(paths.Home) // these go only if they are empty
	_ = syscall.Rmdir(filepath.Dir(paths.ConfigFile))
	return plan, err
}

// withUninstaller calls use, unless there is no database and so no repository.
func withUninstaller(ctx context.Context, paths config.Paths, cfg config.Config, use func(uninstall.Uninstaller) error) error {
	if _, err := os.Stat(paths.Database); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	env, err := environment(paths)
	if err != nil {
		return err
	}
	db, err := store.Open(ctx, paths.Database)
	if err != nil {
		return err
	}
	places, err := Places(slog.New(slog.DiscardHandler), paths, cfg)
	if err == nil {
		err = errors.Join(use(uninstall.New(db, workspace.Options{Dir: paths.Worktrees, Projects: cfg.Projects, Env: site.WithoutTokens(env), Tokens: site.Tokens(env), Places: places})), places.Close())
	}
	return errors.Join(err, db.Close())
}

package review

import (
	"context"
	"fmt"
	"path"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/wire"
	"agentd/lazy"
)

// pathspecs makes the paths that a user typed start at the top of a session's checkout. In any
// checkout of the session's project they start at the current folder, as git's do.
func pathspecs(ctx context.Context, a *app.App, s wire.Session, typed []string) ([]string, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	tops, dir := []string{s.Worktree}, ""
	if here, err := a.Locate(ctx, ""); err == nil { // otherwise this is no repository
		p, err := a.KnownProject(ctx)
		if err != nil {
			return nil, err
		} else if p.ID == s.ProjectID {
			tops, dir = append(tops, here.Worktree, here.ProjectPath), here.Dir
		}
	}
	specs := make([]string, len(typed))
	for i, spec := range typed {
		var inside bool
		specs[i], inside = fromTop(spec, dir, tops)
		if !inside {
			return nil, app.Usagef("%s is outside the repository", spec)
		}
	}
	return specs, nil
}

// magic splits a pathspec into its long magic, its short magic and its pattern.
var magic = lazy.Regexp(`(?s)^(?::\(([^)]*)\)|:([/!^]*):?)?(.*)$`)

func fromTop(spec, dir string, tops []string) (_ string, inside bool) {
	parts := magic().FindStringSubmatch(spec)
	long, short, pattern := parts[1], parts[2], parts[3]
	if strings.Contains(short, "/") || strings.Contains(","+long+",", ",top,") {
		return spec, true
	}
	if short != "" {
		long = "exclude"
	}
	if path.IsAbs(pattern) {
		dir = ""
		for _, top := range tops {
			if below, ok := strings.CutPrefix(path.Clean(pattern)+"/", top+"/"); ok {
				pattern = below
				break
			}
		}
	}
	joined := path.Join(dir, pattern, ".")
	if path.IsAbs(joined) || joined == ".." || strings.HasPrefix(joined, "../") {
		return "", false
	}
	if strings.HasPrefix(joined, dir+"/") && strings.ContainsAny(dir, `*?[\`) { // the folder's own name is no pattern
		long = strings.TrimPrefix(fmt.Sprintf("%s,prefix:%d", long, len(dir)+1), ",")
	}
	if long == "" && !strings.HasPrefix(joined, ":") {
		return joined, true
	}
	return ":(" + long + ")" + joined, true
}

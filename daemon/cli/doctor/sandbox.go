package doctor

import (
	"context"
	"errors"
	"os"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/place/sandbox"
)

// sandbox is a failure only for a user whose settings put work there.
func (e *exam) sandbox(ctx context.Context) {
	path, err := sandbox.Check(ctx, os.Environ())
	if err == nil {
		e.add("sandbox", OK, "bubblewrap at "+path, "")
		return
	}
	places := e.cfg.AllPlaces()
	needed := places[e.cfg.DefaultPlace].Kind == config.Sandbox
	for _, project := range e.cfg.Projects {
		needed = needed || places[project.DefaultPlace].Kind == config.Sandbox
	}
	cause, fix, _ := strings.Cut(err.Error(), "; ")
	switch {
	case needed:
		e.add("sandbox", Failed, cause, fix)
	case errors.Is(err, sandbox.ErrAbsent):
		e.add("sandbox", Absent, cause, fix)
	default:
		e.add("sandbox", Warning, cause, fix)
	}
}

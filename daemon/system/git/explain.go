package git

import (
	"errors"

	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

// Explain turns git's failure into a refusal in git's own words. Other errors pass unchanged.
func Explain(err error) error {
	refusal, refused := errors.AsType[*Error](err)
	switch {
	case problem.Code(err) != "":
		return err
	case errors.Is(err, process.ErrNotOnPath):
		return problem.GitNotFound.New("git is not on agentd's PATH; install it, then run `agentd restart`")
	case errors.Is(err, ErrTooOld):
		return problem.GitTooOld.New("%v; upgrade git", ErrTooOld)
	case errors.Is(err, ErrNoCommits):
		return problem.NoCommits.New("%v; make one with `git commit --allow-empty -m Start`", ErrNoCommits)
	case refused:
		return problem.GitRefused.New("%v", refusal)
	}
	return err
}

// ErrTooOld means that the installed git cannot merge without a checkout.
var ErrTooOld = errors.New("this needs git 2.39 or newer")

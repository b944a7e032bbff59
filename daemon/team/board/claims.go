package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// maxClaims bounds what one holder has, since every new claim is compared with all the others.
const maxClaims = 200

// maxComparing bounds the time of that.
const maxComparing = 10 * time.Second

func heldClaims(claims []wire.Claim, by wire.Actor) []wire.Claim {
	return xslices.Filter(claims, func(c wire.Claim) bool { return c.HeldBy(by) })
}

func pathsOf(claims []wire.Claim) []string {
	return xslices.Map(claims, func(c wire.Claim) string { return c.Path })
}

// Claims lists a project's claims, oldest first.
func (s *Service) Claims(ctx context.Context, projectID string) ([]wire.Claim, error) {
	return read(ctx, s, projectID, func(tx *store.Tx) ([]wire.Claim, error) { return listOpen[wire.Claim](tx, projectID) })
}

// ClaimFiles claims all the paths or none, and returns all that the actor then holds.
func (s *Service) ClaimFiles(ctx context.Context, by wire.Actor, projectID string, paths []string) ([]wire.Claim, error) {
	if len(paths) == 0 || len(paths) > maxClaims {
		return nil, problem.InvalidPaths.New("give 1 to %d paths; a folder or a glob covers many files", maxClaims)
	}
	paths, err := s.relative(ctx, projectID, paths)
	if err != nil {
		return nil, err
	}
	comparing, cancel := context.WithTimeoutCause(ctx, maxComparing,
		problem.InvalidPaths.New("these globs take over %v to compare with the other claims; give fewer or simpler ones", maxComparing))
	defer cancel()
	return s.claim(ctx, comparing, by, projectID, paths)
}

// claim compares globs, which can be slow, outside its write. So it goes round again if others have claimed more meanwhile.
func (s *Service) claim(ctx, comparing context.Context, by wire.Actor, projectID string, paths []string) ([]wire.Claim, error) {
	compared := map[string]bool{}
	unseen := func(c wire.Claim) bool { return !c.HeldBy(by) && !compared[c.ID] }
	for {
		var others []wire.Claim
		held, err := write(ctx, s, func(c *change) ([]wire.Claim, error) {
			if by.Kind == wire.ByAgent {
				if _, err := presentWorker(c.Tx, by); err != nil {
					return nil, err
				}
			}
			claims, err := listOpen[wire.Claim](c.Tx, projectID)
			if others = xslices.Filter(claims, unseen); err != nil || len(others) > 0 {
				return nil, err
			}
			return c.addClaims(heldClaims(claims, by), by, projectID, paths)
		})
		if err != nil || len(others) == 0 {
			return held, err
		}
		if err := checkFree(comparing, others, paths); err != nil {
			return nil, err
		}
		for _, claim := range others {
			compared[claim.ID] = true
		}
	}
}

func checkFree(ctx context.Context, others []wire.Claim, paths []string) error {
	wanted := xslices.Map(paths, patternOf)
	inTheWay := xslices.Filter(others, func(c wire.Claim) bool {
		theirs := patternOf(c.Path)
		return slices.ContainsFunc(wanted, func(ours pattern) bool { return ctx.Err() == nil && overlap(ours, theirs) })
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if len(inTheWay) == 0 {
		return nil
	}
	holders := xslices.Map(inTheWay, func(c wire.Claim) string { return c.Path + " is held by " + describeActor(c.Holder) })
	return problem.FileClaimed.New("nothing was claimed: %s; work on other files, or leave the holder a request note", strings.Join(holders, "; ")).
		With(map[string][]wire.Claim{"claims": inTheWay})
}

func describeActor(a wire.Actor) string {
	if a.WorkerID == "" {
		return a.Name
	}
	return fmt.Sprintf("%s (worker %s)", a.Name, a.WorkerID)
}

func (c *change) addClaims(held []wire.Claim, by wire.Actor, projectID string, paths []string) ([]wire.Claim, error) {
	for _, path := range paths {
		if slices.Contains(pathsOf(held), path) {
			continue
		}
		id, err := c.newID("c")
		if err != nil {
			return nil, err
		}
		claim := wire.Claim{ID: id, ProjectID: projectID, Path: path, Holder: by, CreatedAt: store.Now()}
		held = append(held, claim)
		if len(held) > maxClaims {
			return nil, problem.TooManyClaims.New("nobody may hold more than %d claims; release some, or claim their folder", maxClaims)
		}
		if err := c.put(claim); err != nil {
			return nil, err
		}
	}
	return held, nil
}

// ReleaseFiles ends the actor's claims that the paths name or cover, or with no paths all of them. It returns their paths.
func (s *Service) ReleaseFiles(ctx context.Context, by wire.Actor, projectID string, paths []string) ([]string, error) {
	if by.Kind == wire.ByAgent && by.WorkerID == "" {
		return nil, errNoWorker()
	}
	paths, err := s.relative(ctx, projectID, paths)
	if err != nil {
		return nil, err
	}
	by.ProjectID = projectID
	if len(paths) > maxClaims {
		return nil, problem.InvalidPaths.New("give at most %d paths, or none to release all", maxClaims)
	}
	claims, err := s.Claims(ctx, projectID)
	if err != nil {
		return nil, err
	}
	named := idsOf(xslices.Filter(heldClaims(claims, by), func(claim wire.Claim) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool { return covers(path, claim.Path) })
	}))
	return write(ctx, s, func(c *change) ([]string, error) { return c.releaseClaims(by, named) })
}

// releaseClaims ends those of the actor's claims that have the ids, or with nil all of them.
func (c *change) releaseClaims(by wire.Actor, ids []string) ([]string, error) {
	claims, err := listOpen[wire.Claim](c.Tx, by.ProjectID)
	if err != nil {
		return nil, err
	}
	released := xslices.Filter(heldClaims(claims, by), func(claim wire.Claim) bool { return ids == nil || slices.Contains(ids, claim.ID) })
	for _, claim := range released {
		if err := c.remove(claim); err != nil {
			return nil, err
		}
	}
	return pathsOf(released), nil
}

// BreakClaim ends one claim, whoever holds it.
func (s *Service) BreakClaim(ctx context.Context, id string) error {
	return removeByID[wire.Claim](ctx, s, id)
}

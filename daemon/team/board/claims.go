package board

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// maxClaims bounds what one holder has, since every new claim is compared with all the others.
const maxClaims = 200

func heldClaims(claims []wire.Claim, by wire.Actor) []wire.Claim {
	return filter(claims, func(c wire.Claim) bool { return c.HeldBy(by) })
}

func pathsOf(claims []wire.Claim) []string {
	paths := make([]string, len(claims))
	for i, claim := range claims {
		paths[i] = claim.Path
	}
	return paths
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
	return write(ctx, s, func(c *change) ([]wire.Claim, error) {
		if by.Kind == wire.ByAgent {
			if _, err := presentWorker(c.Tx, by); err != nil {
				return nil, err
			}
		}
		claims, err := listOpen[wire.Claim](c.Tx, projectID)
		if err == nil {
			err = checkFree(claims, by, paths)
		}
		if err != nil {
			return nil, err
		}
		return c.addClaims(heldClaims(claims, by), by, projectID, paths)
	})
}

func checkFree(claims []wire.Claim, by wire.Actor, paths []string) error {
	inTheWay := filter(claims, func(c wire.Claim) bool {
		return !c.HeldBy(by) && slices.ContainsFunc(paths, func(path string) bool { return overlap(path, c.Path) })
	})
	if len(inTheWay) == 0 {
		return nil
	}
	holders := make([]string, len(inTheWay))
	for i, c := range inTheWay {
		holders[i] = fmt.Sprintf("%s is held by %s", c.Path, describeActor(c.Holder))
	}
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
	return write(ctx, s, func(c *change) ([]string, error) { return c.releaseClaims(by, paths) })
}

func (c *change) releaseClaims(by wire.Actor, paths []string) ([]string, error) {
	claims, err := listOpen[wire.Claim](c.Tx, by.ProjectID)
	if err != nil {
		return nil, err
	}
	released := filter(heldClaims(claims, by), func(claim wire.Claim) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool { return covers(path, claim.Path) })
	})
	for _, claim := range released {
		if err := c.remove(claim); err != nil {
			return nil, err
		}
	}
	return pathsOf(released), nil
}

// BreakClaim ends one claim, whoever holds it.
func (s *Service) BreakClaim(ctx context.Context, id string) error {
	return s.do(ctx, func(c *change) error {
		claim, err := find[wire.Claim](c.Tx, User(), id)
		if err != nil {
			return err
		}
		return c.remove(claim)
	})
}

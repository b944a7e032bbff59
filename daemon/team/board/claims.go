package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/store"
)

// maxClaims bounds what one holder has, since every new claim is compared with all the others.
const maxClaims = 200

// Claim is an advisory lease on files, on every branch of a project. It lasts while its holder is present.
type Claim struct {
	ID        string     `json:"id"`
	ProjectID string     `json:"project_id"`
	Path      string     `json:"path" doc:"A file, a folder or a glob, from the top of the repository"`
	Holder    Actor      `json:"holder"`
	Edits     []Trespass `json:"edits,omitempty" doc:"Edits that others made in spite of it"`
	CreatedAt time.Time  `json:"created_at"`
}

func (c Claim) place() place { return place{"claim", c.ID, c.ProjectID, true, c} }

// The user's claims have no worker.
func (c Claim) heldBy(a Actor) bool {
	return c.Holder.Kind == a.Kind && c.Holder.WorkerID == a.WorkerID
}

func heldClaims(claims []Claim, by Actor) []Claim {
	return filter(claims, func(c Claim) bool { return c.heldBy(by) })
}

func pathsOf(claims []Claim) []string {
	paths := make([]string, len(claims))
	for i, claim := range claims {
		paths[i] = claim.Path
	}
	return paths
}

// Claims lists a project's claims, oldest first.
func (s *Service) Claims(ctx context.Context, projectID string) ([]Claim, error) {
	return read(ctx, s, projectID, func(tx *store.Tx) ([]Claim, error) { return listOpen[Claim](tx, projectID) })
}

// ClaimFiles claims all the paths or none, and returns all that the actor then holds.
func (s *Service) ClaimFiles(ctx context.Context, by Actor, projectID string, paths []string) ([]Claim, error) {
	if len(paths) == 0 || len(paths) > maxClaims {
		return nil, problem.InvalidPaths.New("give 1 to %d paths; a folder or a glob covers many files", maxClaims)
	}
	paths, err := s.relative(ctx, projectID, paths)
	if err != nil {
		return nil, err
	}
	return write(ctx, s, func(c *change) ([]Claim, error) {
		if by.Kind == ByAgent {
			if _, err := presentWorker(c.Tx, by); err != nil {
				return nil, err
			}
		}
		claims, err := listOpen[Claim](c.Tx, projectID)
		if err == nil {
			err = checkFree(claims, by, paths)
		}
		if err != nil {
			return nil, err
		}
		return c.addClaims(heldClaims(claims, by), by, projectID, paths)
	})
}

func checkFree(claims []Claim, by Actor, paths []string) error {
	inTheWay := filter(claims, func(c Claim) bool {
		return !c.heldBy(by) && slices.ContainsFunc(paths, func(path string) bool { return overlap(path, c.Path) })
	})
	if len(inTheWay) == 0 {
		return nil
	}
	holders := make([]string, len(inTheWay))
	for i, c := range inTheWay {
		holders[i] = fmt.Sprintf("%s is held by %s", c.Path, c.Holder.describe())
	}
	return problem.FileClaimed.New("nothing was claimed: %s; work on other files, or leave the holder a request note", strings.Join(holders, "; ")).
		With(map[string][]Claim{"claims": inTheWay})
}

func (a Actor) describe() string {
	if a.WorkerID == "" {
		return a.Name
	}
	return fmt.Sprintf("%s (worker %s)", a.Name, a.WorkerID)
}

func (c *change) addClaims(held []Claim, by Actor, projectID string, paths []string) ([]Claim, error) {
	for _, path := range paths {
		if slices.Contains(pathsOf(held), path) {
			continue
		}
		id, err := c.newID("c")
		if err != nil {
			return nil, err
		}
		claim := Claim{ID: id, ProjectID: projectID, Path: path, Holder: by, CreatedAt: now()}
		if held = append(held, claim); len(held) > maxClaims {
			return nil, problem.TooManyClaims.New("nobody may hold more than %d claims; release some, or claim their folder", maxClaims)
		}
		if err := c.put(claim); err != nil {
			return nil, err
		}
	}
	return held, nil
}

// ReleaseFiles ends the actor's claims that the paths name or cover, or with no paths all of them. It returns their paths.
func (s *Service) ReleaseFiles(ctx context.Context, by Actor, projectID string, paths []string) ([]string, error) {
	if by.Kind == ByAgent && by.WorkerID == "" {
		return nil, errNoWorker()
	}
	paths, err := s.relative(ctx, projectID, paths)
	if err != nil {
		return nil, err
	}
	by.ProjectID = projectID
	return write(ctx, s, func(c *change) ([]string, error) { return c.releaseClaims(by, paths) })
}

func (c *change) releaseClaims(by Actor, paths []string) ([]string, error) {
	claims, err := listOpen[Claim](c.Tx, by.ProjectID)
	if err != nil {
		return nil, err
	}
	released := filter(heldClaims(claims, by), func(claim Claim) bool {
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
		claim, err := find[Claim](c.Tx, User(), id)
		if err != nil {
			return err
		}
		return c.remove(claim)
	})
}

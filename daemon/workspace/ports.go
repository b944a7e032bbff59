package workspace

import (
	"context"
	"errors"
	"hash/crc32"
	"net"
	"slices"
	"strconv"
	"syscall"

	"agentd/daemon/wire/problem"
	"agentd/store"
)

// The blocks of ports lie above the usual servers, and below those that the kernel hands out.
const (
	firstPort  = 20000
	blockSize  = 10
	blockCount = 1000
)

// Environment is what a checkout and its project add to the environment of its agents, shells and commands.
// The first call gives the checkout its ports.
func (s *Service) Environment(ctx context.Context, c Checkout) ([]string, error) {
	env, err := s.environment(ctx, c)
	return append(s.variables(c.Project.Path), env...), err
}

func (s *Service) environment(ctx context.Context, c Checkout) ([]string, error) {
	port, err := s.port(ctx, c)
	if err != nil {
		return nil, err
	}
	return []string{
		"PORT=" + strconv.Itoa(port), "AGENTD_PORT=" + strconv.Itoa(port),
		"AGENTD_WORKTREE=" + c.Path, "AGENTD_BRANCH=" + c.Branch, "AGENTD_MAIN_CHECKOUT=" + c.Project.Path,
	}, nil
}

// DevURL is where a checkout's dev server is expected.
func (s *Service) DevURL(ctx context.Context, c Checkout) (string, error) {
	port, err := s.port(ctx, c)
	return "http://localhost:" + strconv.Itoa(port), err
}

func (s *Service) port(ctx context.Context, c Checkout) (int, error) {
	if c.row.Port != 0 {
		return c.row.Port, nil
	}
	s.allotting.Lock()
	defer s.allotting.Unlock()
	if row, err := s.worktreeRow(ctx, c.ID); err != nil || row.Port != 0 {
		return row.Port, err
	}
	taken, err := store.Get(ctx, s.db, (*store.Tx).WorktreePorts)
	if err != nil {
		return 0, err
	}
	// Starting from a hash keeps two daemons apart, and gives a worktree that is made again its old ports.
	start := int(crc32.ChecksumIEEE([]byte(c.Path)) % blockCount)
	for n := range blockCount {
		port := firstPort + (start+n)%blockCount*blockSize
		if !slices.Contains(taken, port) && blockIsFree(ctx, port) {
			return port, s.db.Write(ctx, func(tx *store.Tx) error { return tx.SetWorktreePort(c.ID, port) })
		}
	}
	return 0, problem.NoFreePorts.New("every block of ports from %d up is taken; free some with `agentd worktree prune`", firstPort)
}

func blockIsFree(ctx context.Context, first int) bool {
	for port := first; port < first+blockSize; port++ {
		for _, host := range []string{"127.0.0.1", "::1"} {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
			if err == nil {
				_ = listener.Close()
			} else if errors.Is(err, syscall.EADDRINUSE) {
				return false
			}
		}
	}
	return true
}

package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
	"agentd/store"
	"agentd/xslices"
)

func fromRow(row store.Token) wire.Token {
	return wire.Token{ID: row.ID, Name: row.Name, ProjectID: row.ProjectID, CreatedAt: row.CreatedAt}
}

// Issue makes a revocable token, limited to one project unless projectID is empty.
func (s *Service) Issue(ctx context.Context, name, projectID string) (wire.IssuedToken, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.issue(ctx, name, projectID)
}

func (s *Service) issue(ctx context.Context, name, projectID string) (wire.IssuedToken, error) {
	secret := NewSecret()
	row := store.Token{
		ID: strings.ToLower(rand.Text()[:10]), Hash: Hash(secret),
		Name: name, ProjectID: projectID, CreatedAt: time.Now().UTC().Truncate(time.Millisecond),
	}
	if err := s.db.WriteSync(ctx, func(tx *store.Tx) error { return tx.AddToken(row) }); err != nil {
		return wire.IssuedToken{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grants[row.Hash] = newGrant(fromRow(row))
	return wire.IssuedToken{Token: fromRow(row), Secret: secret}, nil
}

// Tokens lists the issued tokens, oldest first.
func (s *Service) Tokens(ctx context.Context) ([]wire.Token, error) {
	rows, err := store.Get(ctx, s.db, (*store.Tx).Tokens)
	return xslices.Map(rows, fromRow), err
}

// Revoke ends one issued token.
func (s *Service) Revoke(ctx context.Context, id string) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := s.db.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteToken(id) }); err != nil {
		return err
	}
	if s.drop(func(token wire.Token) bool { return id != "" && token.ID == id }) == 0 {
		return problem.UnknownToken.New("no token has the id %q; `agentd token ls` lists them", id)
	}
	return nil
}

// Rotate signs everyone out: it revokes every token and code, and writes a new token file.
func (s *Service) Rotate(ctx context.Context) (wire.TokenRotation, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := s.db.WriteSync(ctx, (*store.Tx).DeleteTokens); err != nil {
		return wire.TokenRotation{}, err
	}
	revoked := s.drop(func(token wire.Token) bool { return token.ID != "" })
	secret, err := writeTokenFile(s.file)
	if err != nil {
		return wire.TokenRotation{}, err
	}
	s.drop(func(wire.Token) bool { return true })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grants[Hash(secret)] = newGrant(wire.Token{})
	clear(s.codes)
	return wire.TokenRotation{TokenFile: s.file, Revoked: revoked}, nil
}

// drop revokes the tokens that match, and counts them.
func (s *Service) drop(match func(wire.Token) bool) (dropped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, held := range s.grants {
		if match(held.Token) {
			held.revoke()
			delete(s.grants, key)
			dropped++
		}
	}
	return dropped
}

// usableSecret is long enough to resist guessing, and fits in a WebSocket subprotocol.
var usableSecret = lazy.Regexp(`^[A-Za-z0-9._~-]{16,}$`)

func loadTokenFile(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return writeTokenFile(file)
	}
	if !usableSecret().MatchString(secret) {
		return "", fmt.Errorf("%s does not hold a token of at least 16 letters and digits; delete it, and agentd makes a new one", file)
	}
	return secret, os.Chmod(file, 0o600)
}

func writeTokenFile(file string) (string, error) {
	secret := NewSecret()
	if err := renameio.WriteFile(file, []byte(secret+"\n"), 0o600, renameio.IgnoreUmask(), renameio.WithTempDir(filepath.Dir(file))); err != nil {
		return "", fmt.Errorf("cannot write the token: %w", err)
	}
	return secret, nil
}

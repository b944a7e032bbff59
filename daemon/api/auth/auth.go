// Package auth decides who gets in over TCP.
//
// The token in the token file is the user's own. Every other token is issued, is
// stored only as a hash, and can be revoked, which also ends the requests and
// streams that it has open. Checking a token never waits for the database.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
	"agentd/store"
)

// grant is a token that is valid now.
type grant struct {
	wire.Token
	valid  context.Context // ends when the token is revoked
	revoke context.CancelFunc
}

func newGrant(token wire.Token) grant {
	valid, revoke := context.WithCancel(context.Background())
	return grant{Token: token, valid: valid, revoke: revoke}
}

// Service holds the tokens and the sign-in codes.
type Service struct {
	db   *store.Store
	file string

	changing sync.Mutex // orders changes, so that no token is issued across a rotation

	mu     sync.Mutex
	grants map[string]grant     // by hash, so a lookup's timing tells nothing of the secret
	codes  map[string]time.Time // expiry by hash
}

// New loads the issued tokens and the token file, which it makes if there is none.
func New(ctx context.Context, db *store.Store, file string) (*Service, error) {
	secret, err := loadTokenFile(file)
	if err != nil {
		return nil, err
	}
	rows, err := store.Get(ctx, db, (*store.Tx).Tokens)
	if err != nil {
		return nil, err
	}
	s := &Service{db: db, file: file, grants: map[string]grant{Hash(secret): newGrant(wire.Token{})}, codes: map[string]time.Time{}}
	for _, row := range rows {
		s.grants[row.Hash] = newGrant(fromRow(row))
	}
	return s, nil
}

type callerKey struct{}

// Admit checks a secret. The context that it returns carries the token for
// [Caller] and ends when the token is revoked. Call release when done with it.
func (s *Service) Admit(ctx context.Context, secret string) (_ context.Context, release func(), err error) {
	if secret == "" {
		return nil, nil, problem.TokenRequired.New(
			"this needs a token: send `Authorization: Bearer` with the one in agentd's token file, or sign a browser in with `agentd open`")
	}
	s.mu.Lock()
	held, ok := s.grants[Hash(secret)]
	s.mu.Unlock()
	if !ok {
		return nil, nil, problem.InvalidToken.New(
			"the token is wrong or was revoked: use the one in agentd's token file, or sign in again with `agentd open`")
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callerKey{}, held.Token))
	stop := context.AfterFunc(held.valid, cancel)
	return ctx, func() { stop(); cancel() }, nil
}

// Caller returns the token that a request was admitted with.
// It is the zero Token for the user: the token file, or the Unix socket.
func Caller(ctx context.Context) wire.Token {
	token, _ := ctx.Value(callerKey{}).(wire.Token)
	return token
}

// The prefix lets [Redact], and secret scanners, recognise a token.
const secretPrefix = "agentd_"

var secretPattern = lazy.Regexp(secretPrefix + `[0-9a-f]{64}`)

// Redact returns text without the tokens in it.
func Redact(text []byte) []byte { return secretPattern().ReplaceAll(text, []byte("[token]")) }

// NewSecret makes a token. This package admits only those that it has issued itself.
func NewSecret() string {
	random := make([]byte, 32)
	rand.Read(random)
	return secretPrefix + hex.EncodeToString(random)
}

// Hash is what is kept of a secret. It needs no salt or stretching: secrets are random, not chosen.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

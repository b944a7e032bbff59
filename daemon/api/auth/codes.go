package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// codeLifetime is short because a link ends up in scrollback and in a browser's history.
const codeLifetime = 15 * time.Minute

// NewCode makes a sign-in code.
func (s *Service) NewCode() wire.SignInCode {
	now := time.Now().UTC() // UTC drops the monotonic clock, which stands still while a laptop sleeps
	code := wire.SignInCode{Code: rand.Text(), ExpiresAt: now.Add(codeLifetime)}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.codes, func(_ string, expiry time.Time) bool { return now.After(expiry) })
	s.codes[Hash(code.Code)] = code.ExpiresAt
	return code
}

// Exchange spends a code on a token, which is named after the browser that asks.
func (s *Service) Exchange(ctx context.Context, code, browser string) (wire.IssuedToken, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	expiry := s.codes[Hash(code)]
	s.mu.Unlock()
	if time.Now().After(expiry) {
		return wire.IssuedToken{}, problem.InvalidCode.New(
			"this sign-in link was used already or has expired; `agentd open` makes a new one")
	}
	issued, err := s.issue(ctx, fmt.Sprintf("%.200s", cmp.Or(browser, "browser")), "")
	if err != nil {
		return wire.IssuedToken{}, err // the code stays good for another try
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.codes, Hash(code))
	return issued, nil
}

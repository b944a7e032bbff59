package auth_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/api/auth"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/workertest"
)

const own = "the-users-own-token"

func newService(t *testing.T) (s *auth.Service, rig *workertest.Rig, file string) {
	rig, file = workertest.New(t), filepath.Join(t.TempDir(), "token")
	rig.Must(os.WriteFile(file, []byte(own+"\r\n"), 0o600))
	s, err := auth.New(t.Context(), rig.Store, file)
	rig.Must(err)
	return s, rig, file
}

func wantAdmitted(t *testing.T, s *auth.Service, secret string, want bool) {
	t.Helper()
	_, release, err := s.Admit(t.Context(), secret)
	if err == nil {
		release()
	}
	if (err == nil) != want {
		t.Errorf("admitting it returned %v; want admitted to be %v", err, want)
	}
}

// A token that was refused now but is still stored would get in again after a restart.
func TestRevocationThatCannotBeStoredFailsWhole(t *testing.T) {
	s, rig, _ := newService(t)
	issued, err := s.Issue(t.Context(), "script", "")
	rig.Must(err)
	repair := rig.Break("tokens")
	_, errRotate := s.Rotate(t.Context())
	if errRevoke := s.Revoke(t.Context(), issued.ID); errRotate == nil || errRevoke == nil {
		t.Errorf("rotating returned %v and revoking %v; want two errors", errRotate, errRevoke)
	}
	wantAdmitted(t, s, issued.Secret, true)
	wantAdmitted(t, s, own, true)

	repair()
	rig.Must(s.Revoke(t.Context(), issued.ID))
	wantAdmitted(t, s, issued.Secret, false)
}

func TestRotationThatCannotWriteTheFileLeavesTheUserIn(t *testing.T) {
	s, rig, file := newService(t)
	issued, err := s.Issue(t.Context(), "script", "")
	rig.Must(err)
	rig.Must(os.RemoveAll(filepath.Dir(file)))
	if _, err := s.Rotate(t.Context()); err == nil || !strings.Contains(err.Error(), "cannot write the token") {
		t.Errorf("rotating returned %v", err)
	}
	wantAdmitted(t, s, own, true)
	wantAdmitted(t, s, issued.Secret, false)
}

func TestCodeIsSpentOnlyByASuccessOrByTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rig, _ := newService(t)
		code, late := s.NewCode(), s.NewCode()
		repair := rig.Break("tokens")
		if _, err := s.Exchange(t.Context(), code.Code, ""); err == nil || problem.Is(err, problem.InvalidCode) {
			t.Errorf("without a store it returned %v", err)
		}
		repair()
		issued, err := s.Exchange(t.Context(), code.Code, "")
		rig.Must(err)
		wantAdmitted(t, s, issued.Secret, true)

		_, again := s.Exchange(t.Context(), code.Code, "")
		time.Sleep(time.Until(late.ExpiresAt) + time.Second)
		if _, expired := s.Exchange(t.Context(), late.Code, ""); !problem.Is(again, problem.InvalidCode) || !problem.Is(expired, problem.InvalidCode) {
			t.Errorf("a spent code returned %v, and an expired one %v", again, expired)
		}
	})
}

func TestWeakTokenFileIsRefusedAndKept(t *testing.T) {
	_, rig, file := newService(t)
	rig.Must(os.WriteFile(file, []byte("short"), 0o600))
	_, err := auth.New(t.Context(), rig.Store, file)
	if kept, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), file) || string(kept) != "short" {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}

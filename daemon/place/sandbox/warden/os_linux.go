package warden

import "golang.org/x/sys/unix"

// leaveKeyring gives this thread's children an empty session keyring. No namespace hides the user's, which may hold Kerberos tickets.
func leaveKeyring() {
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0) // it fails where keyrings cannot be used at all
}

package warden

// leaveKeyring is never reached, since macOS has no sandbox.
func leaveKeyring() {}

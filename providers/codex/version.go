package codex

import (
	"errors"
	"fmt"

	"golang.org/x/mod/semver"
)

// oldestVersion is the first that is known to enforce the modes. An older one may accept a setting and ignore it.
const oldestVersion = "0.169.0"

const howToUpgrade = "upgrade it with `npm install -g @openai/codex@latest`, or `brew upgrade codex`"

// errTooOld is for a Codex that does not give its version.
var errTooOld = errors.New("this Codex is too old, as agentd needs " + oldestVersion + " or later; " + howToUpgrade)

// CheckVersion implements providers.Versioned. A build from source calls itself 0.0.0.
func (Protocol) CheckVersion(version string) error {
	if v := "v" + version; semver.IsValid(v) && version != "0.0.0" && semver.Compare(v, "v"+oldestVersion) < 0 {
		return fmt.Errorf("version %s of Codex is too old, as agentd needs %s or later; %s", version, oldestVersion, howToUpgrade)
	}
	return nil
}

package machine

import (
	"os"
	"strings"
	"testing"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
)

func TestAnUpgradeSaysWhenTheEnvironmentShrinks(t *testing.T) {
	for described, tells := range map[string]bool{`{}`: true, `{"shell_environment":false}`: false, `{"shell_environment":true}`: false} {
		var old wire.DaemonInfo
		if err := wire.Decode([]byte(described), &old); err != nil {
			t.Fatal(err)
		}
		file, err := os.CreateTemp(t.TempDir(), "notes")
		if err != nil {
			t.Fatal(err)
		}
		explainUpgrade(&app.App{Notes: render.NewPrinter(file)}, old, config.In(t.TempDir()))
		err = file.Close()
		notes, _ := os.ReadFile(file.Name())
		if err != nil || strings.Contains(string(notes), "only your general variables") != tells {
			t.Errorf("after a daemon that answered %s, restart says %q, %v", described, notes, err)
		}
	}
}

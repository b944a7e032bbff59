package e2e

import (
	"os"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/store"
)

func TestDeletedMeansGone(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	talk := func(word string) *harness.Session {
		s := p.Session("demo", harness.Fields{"new": true})
		s.Turn(word + " @think " + word + " @then @bash echo " + word + " | cat @then @say " + word)
		harness.Eventually(t, "the search index", func() bool { return len(harness.List[any](d, "/search?type=assistant&q="+word)) > 0 })
		return s
	}
	// The index stores a word without the start that it shares with the one before.
	holding := func(word string) string {
		return d.Exec("grep", "-rlF", word[1:], d.Paths.Home, d.Root.At("backups").Path).Stdout
	}
	d.Root.Write("backups/.keep", "")
	p.Run("grant", "add", "Bash(echo *)").OK()
	deleted, cutOff, kept := talk("quinceberry"), talk("jackmedlar"), talk("zestyloquat")

	began := time.Now()
	d.Run("session", "rm", deleted.ID).OK()
	if time.Since(began) >= 2*time.Second { // that is how long a deletion waits for its purge
		harness.Eventually(t, "a slow purge", func() bool { return holding("quinceberry") == "" })
	}
	equal(t, "files that hold a deleted word", holding("quinceberry"), "")

	// As if the daemon had died just after the commit that deletes it.
	d.Stop()
	db, err := store.Open(t.Context(), d.Paths.Database)
	harness.Must(t, err)
	harness.Must(t, db.WriteSync(t.Context(), func(tx *store.Tx) error { return tx.DeleteSession(cutOff.ID) }))
	harness.Must(t, db.Close())
	d.Run("backup", d.Root.At("backups/agentd.db").Path).OK()
	d.Start()
	harness.Eventually(t, "the purge to be finished", func() bool { return holding("jackmedlar") == "" })
	remembers(t, kept, "zestyloquat")
	contains(t, "files that hold a word that was kept", holding("zestyloquat"), "backups/agentd.db")

	for _, name := range []string{"agentd.db.format-9", "agentd.db.format-9.partial-123", "agents.json.new", ".daemon.json123"} {
		d.Root.Write(d.Paths.Home+"/"+name, "left by an upgrade or a crash")
	}
	d.Run("uninstall", "--data", "--yes").OK()
	if left, err := os.ReadDir(d.Paths.Home); !os.IsNotExist(err) {
		t.Errorf("the home still holds %v, %v", left, err)
	}
}

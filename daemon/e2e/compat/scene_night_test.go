package compat

import (
	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

// playNight has an unattended queue land one task and fail another. A third is in mid-turn in its sandbox, and a fourth waits for that.
func playNight(d *harness.Daemon, p *harness.Project) answers {
	harness.Need(d.T, "bwrap")
	p.Commit(".agentd.toml", `check = "echo looking; ! grep broken *.txt"`)
	p.Trust() // with that command
	p.Run("grant", "add", "Bash(git tag *)").OK()
	p.Run("task", "add", "Add a basket", "-d", "@write basket.txt empty").OK()
	p.Run("task", "add", "Add the tax", "-d", "@write tax.txt broken").OK()
	d.Do("PATCH", p.Route("/queue"), harness.Fields{"check_retries": 0}).OK()
	p.Run("queue", "start", "--unattended", "--land-into", "main").OK()
	p.Run("queue", "wait").Exits(1)

	p.Run("task", "add", "Add a cart", "--branch", "cart", "-d", "@write cart.txt full @then @hold never").OK()
	p.Run("task", "add", "Add the total", "--depends-on", "t3", "-d", "@bash cat basket.txt cart.txt >total.txt").OK()
	harness.Eventually(d.T, "the third task to start", func() bool { return len(harness.List[any](d, "/sessions?branch=cart")) == 1 })
	on(d, "cart").AwaitEntry(providers.Assistant, "before")

	landing := harness.List[wire.Landing](d, p.Route("/landings"))[0]
	answered := ask(d, "/tasks/t1", "/tasks/t2", p.Route("/grants"),
		"/landings/"+landing.ID, "/checks/"+landing.CheckID, "/checks/"+landing.CheckID+"/log")
	d.Kill()
	return answered
}

// checkNight has the queue finish its night. A site is named after its path, so none is kept, and each is made anew.
func checkNight(d *harness.Daemon, _ gittest.Dir) {
	harness.Need(d.T, "bwrap")
	shop := d.Root.At("shop")
	harness.Eventually(d.T, "the last task to land", func() bool { return harness.Get[wire.Task](d, "/tasks/t4").Landed != nil })
	if total := shop.Git("show", "main:total.txt"); total != "emptyfull" || shop.Has("tax.txt") {
		d.T.Errorf("main must have the work of all but the failed task, but has the total %q and:\n%s", total, shop.Git("ls-files"))
	}
	if place := on(d, "cart").Info().Place; place != "sandbox" {
		d.T.Errorf("the task that was cut off went on in the place %s", place)
	}
	d.Run("-C", shop.Path, "queue", "wait").Exits(1, "1 task left")
}

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/place"
	"agentd/daemon/wire"
	"agentd/providers"
)

type cluster struct {
	*farSide
	*harness.Cluster
}

func newCluster(d *harness.Daemon) cluster {
	c := d.Cluster()
	return cluster{&farSide{d: d, link: "exec --stdin", shell: func(site, script string) string {
		return c.Kubectl("exec", "agentd-"+site, "--", "sh", "-c", "cd /agentd/"+site+" && "+script)
	}}, c}
}

func inACluster(d *harness.Daemon) *farSide { return newCluster(d).farSide }

func (c cluster) pod(s *harness.Session) string { return "pod/agentd-" + c.siteName(s) }

func (c cluster) awaitNone(kinds string) {
	c.d.T.Helper()
	harness.Eventually(c.d.T, "all "+kinds+" to go", func() bool { return len(c.List(kinds)) == 0 })
}

func TestClusterContract(t *testing.T) {
	t.Parallel()
	runContract(t, agents[:1], inACluster, nil)
}

func TestClusterChaos(t *testing.T) {
	t.Parallel()
	chaosAfar(t, inACluster)
}

func TestClusterWorks(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	c := newCluster(d)
	worksAfar(t, d, c.farSide)
	c.awaitNone("pods")
}

func TestClusterLosesAndParksPods(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	c := newCluster(d)
	c.Template["nodeSelector"] = harness.Fields{c.Namespace: "wanted"}
	c.Apply()
	d.Configure("places.cluster.linger = '3s'")
	d.Start()
	p := d.Project()
	p.Write(".gitignore", "built\n")
	p.Commit(".agentd.toml", "setup = 'echo once >> built'\ndev = 'httpd -f -p 127.0.0.1:$PORT'")
	p.Trust()

	s := p.Session("claude", inFull)
	s.Send("@say the word is quince")
	awaitReason(d, s, wire.SessionQueued, "didn't match Pod's node affinity/selector")
	c.Kubectl("label", "node/node", c.Namespace+"=wanted")
	s.Finish()
	equal(t, "the pod's privileges", shellIn(d, s, "echo home > made; id -u; grep -E 'CapBnd|NoNewPrivs' /proc/self/status | cut -f 2; ls /var/run/secrets 2>/dev/null | wc -l"),
		"1000\n0000000000000000\n1\n0")

	p.Run("worktree", "dev", "work", "--detach").OK()
	address := fmt.Sprintf("http://127.0.0.1:%s/made", shellIn(d, s, "echo $PORT"))
	harness.Eventually(t, "the dev server to answer at home", func() bool {
		reply, err := http.Get(address)
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		page, _ := io.ReadAll(reply.Body)
		return string(page) == "home\n"
	})
	p.Run("worktree", "dev", "work", "--stop").OK()

	// An eviction in the middle of a turn. Its transcript goes with the pod.
	s.Send("@bash echo lost > made @then @hold evicted")
	s.AwaitEntry(providers.Assistant, "before")
	name := strings.TrimPrefix(c.pod(s), "pod/")
	d.Root.Write("eviction.json", fmt.Sprintf(`{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":%q}}`, name))
	c.Kubectl("create", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s/eviction", c.Namespace, name), "--filename", d.Root.At("eviction.json").Path)
	s.AwaitEntry(providers.System, "Its pod "+name+" is gone")
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
	d.Exec("rm", "-r", ".claude/projects").OK()
	remembers(t, s, "quince")
	equal(t, "the files in the new pod", shellIn(d, s, "cat made built"), "home\nonce")

	c.run(s, "echo late > made")
	s.Stop()
	c.awaitNone("pods")
	equal(t, "what came home before the pod was given up", s.Dir().Read("made"), "late\n")
	p.Run("merge", "work").OK()
	equal(t, "notes of a loss", len(s.Entries().Where(hasCode(place.CodeLost))), 1)
}

func TestClusterKeepsFilesOnAVolume(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	c := newCluster(d)
	d.Exec("install", "-d", "-m", "777", d.Root.At("volume").Path).OK()
	c.Create(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: %q}}}`, c.Namespace, d.Root.At("volume").Path))
	d.Configure("places.cluster.storage = '1Gi'\nplaces.denied = {kind = 'kubernetes', image = 'rig/dev:1', namespace = 'default'}")
	d.Start()
	p := d.Project()
	d.Run("place", "test", "denied").Exits(1, "the place denied is not ready", `cannot create resource "pods"`)
	p.Commit(".gitignore", "built\n")
	s := p.Session("demo", inFull)
	s.Send("@bash echo 1 > built; echo 2 > made @then @hold deleted")
	s.AwaitEntry(providers.Assistant, "before")
	c.Kubectl("delete", c.pod(s))
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
	equal(t, "the files in the new pod", shellIn(d, s, "cat built made"), "1\n2")
	equal(t, "the file at home", s.Dir().Read("made"), "2\n")

	d.Stop()
	c.awaitNone("pods")
	stray := func(name, home string) {
		c.Create(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, labels: {agentd/home: %q, agentd/site: "0123456789ab"}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 9Gi}}}}`, name, home))
	}
	stray("left-by-a-crash", d.Root.Read(d.Paths.Places+"/"+place.IDFile))
	stray("anothers", "0123456789ab")
	d.Start()
	harness.Eventually(t, "the leftover to go", func() bool { return len(c.List("pvc")) == 2 })
	p.Run("merge", "work").OK()
	d.Run("uninstall", "--yes").OK()
	harness.Eventually(t, "the claim to go", func() bool { return len(c.List("pods,pvc")) == 1 })
	equal(t, "what is left", c.List("pods,pvc"), []string{"persistentvolumeclaim/anothers"})
}

// TestClusterRunsThirtyTasks is not parallel, since it takes all that a small machine has.
func TestClusterRunsThirtyTasks(t *testing.T) {
	const many = 30
	t.Setenv("AGENTD_TEST_PATIENCE", "6m") // one wait covers the start of all the pods
	d := harness.New(t)
	c := newCluster(d)
	d.Configure("default_place = 'host'")
	d.Start()
	q := newShift(d, "")
	var ids []string
	for n := range many {
		ids = append(ids, q.add(fmt.Sprint("Part ", n), fmt.Sprintf("%s@bash hostname > part-%d", q.hold("go-on"), n)))
	}
	q.Run("queue", "start", "--place", "cluster", "--max-parallel", "50", "--land-into", "night", "--mode", "full").OK()
	var pods []string
	for _, id := range ids {
		pods = append(pods, c.pod(q.awaitHeld(id)))
	}
	equal(t, "pods", len(c.List("pods")), many)

	c.Kubectl("delete", pods[0])
	d.Kill()
	q.release("go-on")
	d.Start()
	// The queue tells the agent that lost its pod to go on. A script can make nothing of that, and asks.
	lost := q.sessionOf(ids[0])
	lost.Approval()
	lost.Send("@bash hostname > part-0")
	lost.Interrupt()
	for _, id := range ids {
		q.await(id, wire.TaskDone)
	}
	q.awaitRest()
	for n, pod := range pods {
		equal(t, "the pod that did a task", "pod/"+q.Git("show", fmt.Sprint("night:part-", n)), pod)
	}
}

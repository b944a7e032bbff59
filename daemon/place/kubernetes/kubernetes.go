// Package kubernetes is the kind of place that has a pod for each worktree, which the user's own kubectl reaches.
//
// It schedules nothing, and needs rights in one namespace only. A pod counts as lost only when the cluster says so.
package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/far"
	"agentd/daemon/system/git/twin"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

// defaultLinger outlasts the gaps between a set-up, a turn, a check and a landing.
const defaultLinger = time.Minute

// enter gives the pod a HOME on its volume, where the agent's own records then last. What the image's has is linked there.
const enter = `mkdir -p home && for old in "$HOME"/* "$HOME"/.[!.]*; do
[ "$HOME" = / ] || [ ! -r "$old" ] || [ -e "home/${old##*/}" ] || ln -s "$old" home/; done
export HOME="$AGENTD_SITE/home"; ` + far.Inside

// Cluster is one place of this kind.
type Cluster struct {
	settings config.Place
	home     far.Home
	check    far.Check
	// Fifty worktrees that start together would run hundreds of kubectls.
	starting worker.Limiter

	mu      sync.Mutex
	targets string // the file that lists where its sites were ever made, for finding leftovers
}

// New contacts nothing.
func New(name string, settings config.Place, home far.Home) *Cluster {
	return &Cluster{
		settings: settings, home: home, starting: worker.NewLimiter(runtime.NumCPU(), 2*time.Second),
		targets: filepath.Join(home.Dir, "targets-"+name+".json"),
	}
}

// Traits implements place.Kind.
func (c *Cluster) Traits() place.Traits {
	return place.Traits{
		Name: config.Kubernetes, Linger: cmp.Or(c.settings.Linger.Duration, defaultLinger), Copy: true, Rented: true, PassEnv: c.settings.PassEnv,
		Confined: true, // its seccomp profile allows no namespaces
	}
}

// target is where in the user's clusters something is. What is empty is left to kubectl.
type target struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
}

func (c *Cluster) configured() target { return target{c.settings.Context, c.settings.Namespace} }

func (c *Cluster) kubectl(t target, args ...string) process.Spec {
	return process.Spec{Command: append([]string{"kubectl", "--context=" + t.Context, "--namespace=" + t.Namespace}, args...), Env: c.home.Env}
}

// tenancy is stored in a site's folder. Its JSON names are a stored format.
type tenancy struct {
	// A site stays where it was made, whichever context the user goes on to.
	target
	Pinned bool `json:"pinned"`
	Claim  bool `json:"claim"` // its files outlast a pod
	Pod    bool `json:"pod"`   // it may have one
	Ran    bool `json:"ran"`   // and that was seen to run
}

func tenancyFile(site *place.Site) string { return filepath.Join(site.Dir, "kubernetes.json") }

func load(site *place.Site) (t tenancy) {
	twin.Load(tenancyFile(site), &t)
	return t
}

func (t tenancy) store(site *place.Site) error { return twin.Store(tenancyFile(site), t) }

func (c *Cluster) pin(ctx context.Context, site *place.Site) (tenancy, error) {
	t := load(site)
	if t.Pinned {
		return t, nil
	}
	if t.target = c.configured(); t.Context == "" || t.Namespace == "" {
		// This fails where there is no kubeconfig, as in a pod, and then there is no other context to go to.
		said, _ := far.Ask(ctx, c.kubectl(t.target, "config", "view", "--minify", `--output=jsonpath={.contexts[0].name}{"\n"}{..namespace}`), nil)
		current, namespace, found := strings.Cut(said, "\n")
		if found {
			t.target = target{cmp.Or(t.Context, current), cmp.Or(t.Namespace, namespace, "default")}
		}
	}
	t.Pinned = true
	return t, cmp.Or(ctx.Err(), t.store(site))
}

func (c *Cluster) machine(t target, site *place.Site) far.Machine {
	return far.Machine{Base: volume, Enter: enter, Binary: c.home.Binary, Shell: func(script string) process.Spec {
		return c.kubectl(t, "exec", "--stdin", "--quiet", "--container="+container, objectName(site.Name()), "--", "sh", "-c", script)
	}}
}

// Ready implements place.Kind. The cluster is asked to admit a pod, and makes none.
func (c *Cluster) Ready(ctx context.Context) error {
	return c.check.Do(func() error {
		if _, err := c.home.Env.Find("kubectl"); err != nil {
			return fmt.Errorf("%w; install it", err)
		}
		if err := c.create(ctx, c.configured(), place.NewName(), "--dry-run=server"); err != nil && !overQuota(err) {
			return err
		}
		var asking errgroup.Group
		for _, right := range [][]string{{"create", "pods", "--subresource=exec"}, {"watch", "pods"}, {"delete", "pods"}} {
			asking.Go(func() error {
				said, err := far.Ask(ctx, c.kubectl(c.configured(), append([]string{"auth", "can-i"}, right...)...), nil)
				if strings.HasPrefix(said, "no") {
					return fmt.Errorf("you may not %s in its namespace; ask for the Role in agentd's page on places", strings.Join(right, " "))
				}
				return err
			})
		}
		return asking.Wait()
	})
}

func overQuota(err error) bool { return strings.Contains(err.Error(), "exceeded quota") }

// create makes a site's pod, and its claim unless that is there.
func (c *Cluster) create(ctx context.Context, t target, site string, flags ...string) error {
	home, err := c.home.ID()
	if err != nil {
		return err
	}
	pod, err := c.pod(ctx, home, site)
	if err != nil {
		return err
	}
	objects := []object{pod}
	if c.settings.Storage != "" {
		objects = []object{c.claim(home, site), pod}
	}
	for _, o := range objects {
		_, err := far.Ask(ctx, c.kubectl(t, append([]string{"create", "--filename=-"}, flags...)...), encode(o))
		if err != nil && !strings.Contains(err.Error(), "(AlreadyExists)") {
			return err
		}
	}
	return nil
}

// Dial implements place.Kind.
func (c *Cluster) Dial(ctx context.Context, site *place.Site) (io.ReadWriteCloser, error) {
	defer c.starting.Enter(ctx)()
	t, err := c.pin(ctx, site)
	if err == nil {
		err = c.provide(ctx, site, t)
	}
	if err != nil {
		return nil, err
	}
	return c.machine(t.target, site).Dial(ctx, site)
}

// provide returns once the site has a pod that runs.
func (c *Cluster) provide(ctx context.Context, site *place.Site, t tenancy) error {
	name := objectName(site.Name())
	now, why, err := c.look(ctx, t.target, name)
	switch {
	case err != nil:
		return err
	case t.Ran && (now == missing || now == over || now == leaving):
		t.Ran = false
		return cmp.Or(site.Lose(fmt.Sprintf("Its pod %s is gone (%.300s).", name, why), t.Claim), t.store(site), place.ErrLost)
	case now == over || now == leaving:
		if _, err := far.Ask(ctx, c.kubectl(t.target, "delete", "pod", name, "--ignore-not-found"), nil); err != nil {
			return fmt.Errorf("its last pod, %s, has not gone yet: %w", name, err)
		}
		fallthrough
	case now == missing:
		t.Pod, t.Claim = true, c.settings.Storage != ""
		if err := cmp.Or(t.store(site), c.remember(t)); err != nil {
			return err
		}
		if err := c.admit(ctx, site, t.target); err != nil {
			return err
		}
	}
	if now != running {
		if err := c.await(ctx, t.target, name, site.Trouble()); err != nil {
			return err
		}
	}
	if t.Ran {
		return nil
	}
	t.Ran = true
	return t.store(site)
}

// admit is create, where a refusal that waiting would not end is the place's own word.
func (c *Cluster) admit(ctx context.Context, site *place.Site, t target) error {
	err := c.create(ctx, t, site.Name(), "--validate=false")
	if err == nil || overQuota(err) {
		return err
	}
	for _, lasting := range []string{"(Forbidden)", "(BadRequest)", "(NotFound)", " is invalid", "pod_template"} {
		if strings.Contains(err.Error(), lasting) {
			return problem.PlaceUnavailable.New("the place %s has refused a pod: %v", site.Place, err)
		}
	}
	return err
}

// Prepare implements place.Kind. What a pod lets in is settled when it is made.
func (c *Cluster) Prepare(context.Context, *place.Site, *place.Job) (func(), error) {
	return func() {}, nil
}

// Park implements place.Kind. It gives up the pod, and keeps the claim.
func (c *Cluster) Park(ctx context.Context, site *place.Site) error {
	t := load(site)
	if !t.Pod {
		return nil
	}
	t.Ran = false
	if err := cmp.Or(site.Lose("", t.Claim), t.store(site)); err != nil {
		return err
	}
	if _, err := far.Ask(ctx, c.kubectl(t.target, "delete", "pod", objectName(site.Name()), "--ignore-not-found", "--wait=false"), nil); err != nil {
		return err
	}
	t.Pod = false
	return t.store(site)
}

// Stop implements place.Kind.
func (c *Cluster) Stop(ctx context.Context, site *place.Site) error {
	if t := load(site); t.Ran {
		return c.machine(t.target, site).Stop(ctx, site)
	}
	return nil
}

// Remove implements place.Kind.
func (c *Cluster) Remove(ctx context.Context, site *place.Site) error {
	if t := load(site); t.Pinned {
		return c.delete(ctx, t.target, t.Claim, site.Name())
	}
	return nil
}

func kinds(claims bool) string {
	if claims {
		return "pods,persistentvolumeclaims"
	}
	return "pods"
}

func (c *Cluster) used() (all []tenancy) {
	twin.Load(c.targets, &all)
	return all
}

func (c *Cluster) remember(t tenancy) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	t = tenancy{target: t.target, Claim: t.Claim}
	if all := c.used(); !slices.Contains(all, t) {
		return twin.Store(c.targets, append(all, t))
	}
	return nil
}

// Sites implements place.Registry.
func (c *Cluster) Sites(ctx context.Context) (names []string, err error) {
	home, err := c.home.ID()
	if err != nil {
		return nil, err
	}
	for _, t := range c.used() {
		said, err := far.Ask(ctx, c.kubectl(t.target, "get", kinds(t.Claim), "--selector="+homeLabel+"="+home,
			"--output=jsonpath={.items[*].metadata.labels."+siteLabel+"}"), nil)
		if err != nil {
			return nil, err
		}
		names = append(names, strings.Fields(said)...)
	}
	return names, nil
}

// Delete implements place.Registry.
func (c *Cluster) Delete(ctx context.Context, names ...string) (err error) {
	for _, t := range c.used() {
		err = cmp.Or(err, c.delete(ctx, t.target, t.Claim, names...))
	}
	return err
}

func (c *Cluster) delete(ctx context.Context, t target, claims bool, names ...string) error {
	home, err := c.home.ID()
	if err != nil {
		return err
	}
	selector := fmt.Sprintf("--selector=%s=%s,%s in (%s)", homeLabel, home, siteLabel, strings.Join(names, ","))
	_, err = far.Ask(ctx, c.kubectl(t, "delete", kinds(claims), selector, "--wait=false"), nil)
	return err
}

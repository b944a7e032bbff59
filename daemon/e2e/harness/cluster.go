package harness

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"agentd/daemon/system/mux"
)

// gateway is where the pods of scripts/rigs/cluster reach the tests.
const gateway = "10.87.0.1"

// Cluster is a namespace of its own in the cluster of scripts/rigs/cluster.
type Cluster struct {
	Namespace string
	Template  Fields // the pod_template; call Apply after changing it

	d   *Daemon
	rig string
}

// Cluster makes the default place "cluster", in which the daemon has only the rights of the Role in the docs. Its pods have the pinned
// Claude Code, and the daemon's Root at its own path, so that a test can configure the agent there. Call it before Start.
func (d *Daemon) Cluster() *Cluster {
	d.T.Helper()
	c := &Cluster{Namespace: "test-" + filepath.Base(d.Root.Path), d: d, rig: os.Getenv("AGENTD_TEST_CLUSTER")}
	if c.rig == "" {
		Missing(d.T, "the cluster of scripts/rigs/cluster")
	}
	docs, err := os.ReadFile(filepath.Join(Source(), "docs", "how-to", "places.md"))
	Must(d.T, err)
	role := regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(docs)
	if role == nil {
		d.T.Fatal("docs/how-to/places.md has no Role")
	}
	c.Create(fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}
---
%s---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: agentd}, roleRef: {kind: Role, name: agentd}, subjects: [{kind: User, name: dev}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: model}, stringData: {ANTHROPIC_BASE_URL: "%s", ANTHROPIC_API_KEY: dummy-key, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"}}
`, c.Namespace, role[1], c.reachModel()))

	admin, err := os.ReadFile(filepath.Join(c.rig, "kubeconfig"))
	Must(d.T, err)
	d.Root.Write("kubeconfig", strings.Replace(string(admin), "user: {token:", "user: {as: dev, token:", 1))
	d.Program("kubectl", fmt.Sprintf(`exec %s/bin/kubectl --kubeconfig=%s --cache-dir=%[1]s/cache "$@"`, c.rig, d.Root.At("kubeconfig").Path))

	agents, err := shareAgents(c.rig, Need(d.T, "claude"))
	Must(d.T, err)
	Must(d.T, os.Mkdir(d.User.At(".claude").Path, 0o777))
	for path, mode := range map[string]os.FileMode{
		scratch: 0o711, d.Root.Path: 0o711, d.Root.At("bin").Path: 0o755, d.User.Path: 0o755, d.User.At(".claude").Path: 0o777,
	} {
		Must(d.T, os.Chmod(path, mode))
	}
	c.Template = Fields{
		"volumes": []Fields{{"name": "agents", "hostPath": Fields{"path": agents}}, {"name": "test", "hostPath": Fields{"path": d.Root.Path}}},
		"containers": []Fields{{
			// agentd gives a pod another HOME, so its processes are known as this daemon's by the second.
			"name": "agent", "env": []Fields{{"name": "HOME", "value": d.User.Path}, {"name": "TEST_HOME", "value": d.User.Path}},
			"volumeMounts": []Fields{{"name": "agents", "mountPath": "/usr/local/bin", "readOnly": true}, {"name": "test", "mountPath": d.Root.Path}},
		}},
	}
	c.Apply()
	d.Configure(fmt.Sprintf("default_place = 'cluster'\n[places.cluster]\nkind = 'kubernetes'\nimage = 'rig/dev:1'\nnamespace = %q\nsecrets = ['model']\npod_template = %q",
		c.Namespace, d.Root.At("template.yaml").Path))
	d.T.Cleanup(d.cleanUp) // while the model can be reached
	return c
}

var sharing sync.Mutex

// shareAgents copies a program to where the node's ids can read it.
func shareAgents(rig, program string) (string, error) {
	sharing.Lock()
	defer sharing.Unlock()
	dir := filepath.Join(rig, "agents")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	return dir, exec.Command("install", "-D", "--target-directory", dir, program).Run()
}

func (c *Cluster) reachModel() string {
	listener, err := net.Listen("tcp", gateway+":0")
	Must(c.d.T, err)
	go mux.Forward(listener, func() (net.Conn, error) { return net.Dial("tcp", strings.TrimPrefix(c.d.Model.URL, "http://")) })
	c.d.T.Cleanup(func() { listener.Close() })
	return "http://" + listener.Addr().String()
}

// Apply writes Template, which the next pod gets.
func (c *Cluster) Apply() {
	c.d.T.Helper()
	text, err := json.Marshal(Fields{"spec": c.Template})
	Must(c.d.T, err)
	c.d.Root.Write("template.yaml", string(text))
}

func (c *Cluster) command(args ...string) *exec.Cmd {
	return c.d.ProgramCommand(filepath.Join(c.rig, "bin", "kubectl"),
		append([]string{"--kubeconfig=" + filepath.Join(c.rig, "kubeconfig"), "--cache-dir=" + filepath.Join(c.rig, "cache"), "--namespace=" + c.Namespace}, args...)...)
}

// Kubectl runs as the cluster's administrator, and returns the output.
func (c *Cluster) Kubectl(args ...string) string {
	c.d.T.Helper()
	return strings.TrimSpace(c.d.Wait(c.command(args...)).OK().Stdout)
}

// Create makes the objects of some YAML.
func (c *Cluster) Create(objects string) {
	c.d.T.Helper()
	cmd := c.command("create", "--validate=false", "--filename=-")
	cmd.Stdin = strings.NewReader(objects)
	c.d.Wait(cmd).OK()
}

// List names the objects of some kinds, as KIND/NAME.
func (c *Cluster) List(kinds string) []string {
	c.d.T.Helper()
	return strings.Fields(c.Kubectl("get", kinds, "--output=name"))
}

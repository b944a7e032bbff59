package kubernetes

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"agentd/daemon/config"
	"agentd/daemon/place/far"
	"agentd/xslices"
)

// The labels of all that is made in a cluster.
const (
	managerLabel = "app.kubernetes.io/managed-by"
	homeLabel    = "agentd/home"
	siteLabel    = "agentd/site"
)

const (
	container = "agent"
	volume    = "/agentd"
	// user is not root, under which Claude Code refuses full mode, and which many clusters refuse.
	user = 1000
	// idle is the first process. The shell's wait also collects the processes that lose their parents.
	idle = `trap exit TERM; while :; do sleep 3600 & wait $!; done`
)

type object = map[string]any

// objectName is that of a site's pod, and of its claim.
func objectName(site string) string { return "agentd-" + site }

func labels(home, site string) object {
	return object{managerLabel: "agentd", homeLabel: home, siteLabel: site}
}

func (c *Cluster) claim(home, site string) object {
	return object{
		"apiVersion": "v1", "kind": "PersistentVolumeClaim",
		"metadata": object{"name": objectName(site), "labels": labels(home, site)},
		"spec":     object{"accessModes": []string{"ReadWriteOnce"}, "resources": object{"requests": object{"storage": c.settings.Storage}}},
	}
}

// pod is a site's pod, with the user's template laid over it.
func (c *Cluster) pod(ctx context.Context, home, site string) (object, error) {
	files := object{"name": "agentd", "emptyDir": object{}}
	if c.settings.Storage != "" {
		files = object{"name": "agentd", "persistentVolumeClaim": object{"claimName": objectName(site)}}
	}
	secrets := xslices.Map(c.settings.Secrets, func(name string) object { return object{"secretRef": object{"name": name}} })
	metadata := object{"name": objectName(site), "labels": labels(home, site)}
	pod := object{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": object{
		"restartPolicy": "Never", "terminationGracePeriodSeconds": 5,
		"automountServiceAccountToken": false, "enableServiceLinks": false,
		"securityContext": object{
			"runAsNonRoot": true, "runAsUser": user, "runAsGroup": user, "fsGroup": user, "fsGroupChangePolicy": "OnRootMismatch",
			"seccompProfile": object{"type": "RuntimeDefault"},
		},
		"volumes": []object{files},
		"containers": []object{{
			"name": container, "image": c.settings.Image, "command": []string{"sh", "-c", idle}, "envFrom": secrets,
			"securityContext": object{"allowPrivilegeEscalation": false, "capabilities": object{"drop": []string{"ALL"}}},
			"volumeMounts":    []object{{"name": "agentd", "mountPath": volume}},
		}},
	}}
	if c.settings.PodTemplate == "" {
		return pod, nil
	}
	patch := c.kubectl(target{}, "patch", "--local", "--filename=-", "--patch-file="+config.ExpandHome(c.settings.PodTemplate), "--output=json")
	merged, err := far.Ask(ctx, patch, encode(pod))
	var patched struct{ Metadata, Spec object }
	if err == nil {
		err = json.Unmarshal([]byte(merged), &patched)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use its pod_template, %s: %w", c.settings.PodTemplate, err)
	}
	// The template may change anything but what the pod is found by.
	all, _ := patched.Metadata["labels"].(object)
	if all == nil {
		all = object{}
	}
	maps.Copy(all, labels(home, site))
	maps.Copy(metadata, patched.Metadata)
	metadata["name"], metadata["labels"], pod["spec"] = objectName(site), all, patched.Spec
	delete(metadata, "namespace")
	return pod, nil
}

func encode(o object) *bytes.Reader {
	data, _ := json.Marshal(o) // it holds only what JSON can
	return bytes.NewReader(data)
}

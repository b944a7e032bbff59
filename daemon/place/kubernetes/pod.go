package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/daemon/place/far"
)

// pod is what is read of one.
type pod struct {
	Metadata struct{ DeletionTimestamp string }
	Status   struct {
		Phase string
		cause
		Conditions []struct {
			Type, Status string
			cause
		}
		InitContainerStatuses, ContainerStatuses []struct {
			Name  string
			State struct{ Waiting, Running, Terminated *cause }
		}
	}
}

type cause struct{ Reason, Message string }

func (c cause) String() string { return strings.TrimSuffix(c.Reason+": "+c.Message, ": ") }

type phase int

const (
	missing  phase = iota
	starting       // as every pod is for a moment
	pending        // it may be so for ever
	running
	over    // it has ended, and is still listed
	leaving // it is being deleted
)

// phase says how the pod stands, and why in the cluster's words.
func (p pod) phase() (phase, string) {
	var disruption, unscheduled string
	for _, c := range p.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" {
			disruption = c.String()
		} else if c.Type == "PodScheduled" && c.Status == "False" {
			unscheduled = c.String()
		}
	}
	if p.Metadata.DeletionTimestamp != "" {
		return leaving, cmp.Or(disruption, "deleted")
	}
	ended, now, why := p.Status.Phase == "Failed" || p.Status.Phase == "Succeeded", starting, "not started yet"
	for _, c := range append(p.Status.InitContainerStatuses, p.Status.ContainerStatuses...) {
		switch waiting := c.State.Waiting; {
		case c.Name == container && c.State.Terminated != nil:
			ended, why = true, c.State.Terminated.String()
		case c.Name == container && c.State.Running != nil:
			now = running
		case waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" && now != running:
			now, why = pending, waiting.String()
		}
	}
	switch {
	case ended:
		return over, cmp.Or(p.Status.String(), disruption, why)
	case unscheduled != "":
		return pending, unscheduled
	}
	return now, why
}

func (c *Cluster) look(ctx context.Context, t target, name string) (phase, string, error) {
	said, err := far.Ask(ctx, c.kubectl(t, "get", "pod", name, "--ignore-not-found", "--output=json"), nil)
	if err != nil || strings.TrimSpace(said) == "" {
		return missing, "deleted", err
	}
	var p pod
	err = json.Unmarshal([]byte(said), &p)
	now, why := p.phase()
	return now, why, err
}

// How long a pod is waited for before the reason is given. Once it was given, only a new one ends the wait early.
const (
	pendingTime  = 3 * time.Second
	startingTime = 20 * time.Second
	knownTime    = time.Minute
)

// await returns once the pod runs. Its error says why it does not yet. The user has been told what known holds.
func (c *Cluster) await(ctx context.Context, t target, name, known string) error {
	watch, err := far.Start(c.kubectl(t, "get", "pod", name, "--watch", "--output=json"))
	if err != nil {
		return err
	}
	defer func() { go watch.Close() }() // kubectl takes a moment to go
	defer context.AfterFunc(ctx, func() { watch.Close() })()
	overdue := time.AfterFunc(far.Patience, func() { watch.Close() })
	defer overdue.Stop()

	var waiting error
	for changes := json.NewDecoder(watch); ; {
		var p pod
		if changes.Decode(&p) != nil {
			return cmp.Or(waiting, watch.Close(), errors.New("the cluster does not say how its pod is"))
		}
		now, why := p.phase()
		switch waiting = fmt.Errorf("its pod %s is pending: %.500s", name, why); {
		case now == running:
			return nil
		case now == over || now == leaving:
			return fmt.Errorf("its pod %s ended as it started: %.500s", name, why)
		case strings.Contains(known, waiting.Error()):
			overdue.Reset(knownTime)
		case now == pending:
			overdue.Reset(pendingTime)
		default:
			overdue.Reset(startingTime)
		}
	}
}

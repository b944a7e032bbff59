package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/version"
	"agentd/providers"
)

// told is what the conversation has already said, so that it says each thing once.
type told struct {
	Agent         string `json:"agent,omitempty"`
	AgentVersion  string `json:"agent_version,omitempty"`
	DaemonVersion string `json:"daemon_version,omitempty"`
	UnlistedModel string `json:"unlisted_model,omitempty"`
	HeldBack      string `json:"held_back,omitempty"`
}

func (a *actor) described(d providers.Described) {
	a.Agents.Learn(a.run.Agent, d)
	a.ActiveModel = cmp.Or(d.Model, a.ActiveModel)
	if d.Version != "" {
		a.tellVersions(d.Version)
	}
	a.tellUnlistedModel()
}

// tellVersions says if the agent or agentd is not the one that last ran the session.
func (a *actor) tellVersions(agentVersion string) {
	t := &a.state.Told
	var changes []string
	if agentVersion != "" {
		if t.Agent == a.run.Agent && t.AgentVersion != agentVersion {
			changes = append(changes, fmt.Sprintf("%s changed from %s to %s", t.Agent, t.AgentVersion, agentVersion))
		}
		t.Agent, t.AgentVersion = a.run.Agent, agentVersion
	}
	if t.DaemonVersion != "" && t.DaemonVersion != version.Version {
		changes = append(changes, fmt.Sprintf("agentd changed from %s to %s", t.DaemonVersion, version.Version))
	}
	t.DaemonVersion = version.Version
	if len(changes) > 0 {
		a.note(CodeVersionChanged, "Since this session last ran, "+strings.Join(changes, ", and ")+".")
	}
}

func (a *actor) tellUnlistedModel() {
	if a.Model == "" || a.Model == a.state.Told.UnlistedModel {
		return
	}
	var listed []string
	for _, model := range a.Agents.Models(a.Agent) {
		if model.ID == a.Model || slices.Contains(model.Aliases, a.Model) {
			return
		}
		listed = append(listed, model.ID)
	}
	if len(listed) > 0 {
		a.state.Told.UnlistedModel = a.Model
		a.note(CodeUnlistedModel, fmt.Sprintf("Warning: %s does not list the model %q, which is passed on as it is. It lists: %s.",
			a.Agent, a.Model, strings.Join(listed, ", ")))
	}
}

func (a *actor) tellHeldBack(files []string) {
	list := strings.Join(files, ", ")
	if list != "" && list != a.state.Told.HeldBack {
		a.note(providers.CodeUntrusted, "This project is not trusted, so what it configures in "+list+
			" was held back. To use it, run `agentd project trust`.")
	}
	a.state.Told.HeldBack = list
}

// tellJobs names the background jobs after a lead, if there are any.
func (a *actor) tellJobs(lead string) {
	var jobs []string
	for _, job := range a.Jobs {
		jobs = append(jobs, headline(cmp.Or(job.Description, job.ID), activityLimit))
	}
	if len(jobs) > 0 {
		a.note(CodeJobsEnded, lead+": "+strings.Join(jobs, "; ")+".")
	}
}

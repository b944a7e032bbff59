package acp

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// What a request to change a setting is remembered as.
const (
	settingModel  = "model"
	settingEffort = "effort"
)

// legacySetModel is how agents chose a model before there were config options.
const legacySetModel = "session/set_model"

// setting is one of the agent's config options.
type setting struct {
	ID      sdk.SessionConfigId `json:"id,omitempty"` // empty if the agent has no such option
	Current string              `json:"current,omitempty"`
	Default string              `json:"default,omitempty"` // known only from a new conversation
	Asked   string              `json:"asked,omitempty"`   // the last value that was asked for, granted or not
}

// sessionState is the response to opening a session, and to changing an option.
type sessionState struct {
	SessionID     sdk.SessionId             `json:"sessionId"`
	ConfigOptions []sdk.SessionConfigOption `json:"configOptions"`
	Modes         *sdk.SessionModeState     `json:"modes"`
	Models        struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	} `json:"models"`
}

// Configure implements providers.Machine. A mode needs no word to the agent: it is applied to its requests.
func (m *machine) Configure(next providers.Settings) (providers.Step, error) {
	if err := dialectOf(m.Dialect).checkMode(next.Mode, m.Options.ReadOnly); err != nil {
		return providers.Step{}, err
	}
	unknownDefault := next.Model == "" && m.Options.Model != "" && m.Model.Default == ""
	if next.Trusted != m.Options.Trusted || unknownDefault {
		return providers.Step{}, providers.ErrRelaunch
	}
	m.Options.Settings = next
	return providers.Step{}, nil
}

// describe notes the options that the agent has, and reports its models.
func (m *machine) describe(state sessionState, isNew bool) {
	var models []providers.Model
	var efforts []string
	m.Model.Current = cmp.Or(state.Models.CurrentModelID, m.Model.Current)
	for _, model := range state.Models.AvailableModels {
		models = append(models, providers.Model{ID: model.ModelID, Name: model.Name})
	}
	for _, option := range state.ConfigOptions {
		switch o := option.Select; {
		case o == nil || o.Category == nil:
		case *o.Category == sdk.SessionConfigOptionCategoryModel:
			m.Model.ID, m.Model.Current, models = o.Id, string(o.CurrentValue), nil
			for _, choice := range choices(o.Options) {
				models = append(models, providers.Model{ID: string(choice.Value), Name: choice.Name})
			}
		case *o.Category == sdk.SessionConfigOptionCategoryThoughtLevel:
			m.Effort.ID, m.Effort.Current = o.Id, string(o.CurrentValue)
			m.Effort.Default = cmp.Or(m.Effort.Default, m.Effort.Current)
			for _, choice := range choices(o.Options) {
				efforts = append(efforts, string(choice.Value))
			}
		}
	}
	if isNew {
		m.Model.Default = m.Model.Current
	}
	for i := range models {
		models[i].Default = models[i].ID == m.Model.Default
		if models[i].ID == m.Model.Current {
			models[i].Efforts = efforts // it says nothing of the others'
		}
	}
	m.Emit(providers.Described{Model: m.Model.Current, Models: models})
}

func choices(options sdk.SessionConfigSelectOptions) (all []sdk.SessionConfigSelectOption) {
	if options.Ungrouped != nil {
		all = slices.Clone(*options.Ungrouped)
	}
	if options.Grouped != nil {
		for _, group := range *options.Grouped {
			all = append(all, group.Options...)
		}
	}
	return all
}

// ask returns the value to ask the agent for, or "" if there is no need.
func (s *setting) ask(wanted string) string {
	if wanted == "" && s.Asked != "" {
		wanted = s.Default
	}
	if wanted == "" || wanted == s.Asked || wanted == s.Current && s.Asked == "" {
		return ""
	}
	s.Asked = wanted
	return wanted
}

// applySettings asks for one setting that differs, and reports whether it did. The model is first: the efforts depend on it.
func (m *machine) applySettings() bool {
	if model := m.Model.ask(m.Options.Model); model != "" {
		m.Effort.Asked = ""
		if m.Model.ID == "" {
			m.request(settingModel, legacySetModel, object{"sessionId": m.Session, "modelId": model})
		} else {
			m.setOption(settingModel, m.Model.ID, model)
		}
		return true
	}
	effort := m.Effort.ask(m.Options.Effort)
	if effort != "" && m.Effort.ID == "" {
		m.note("", "The agent has no setting for this model's reasoning effort, so it uses its default.")
	} else if effort != "" {
		m.setOption(settingEffort, m.Effort.ID, effort)
		return true
	}
	return false
}

func (m *machine) setOption(purpose string, id sdk.SessionConfigId, value string) {
	m.request(purpose, sdk.AgentMethodSessionSetConfigOption,
		sdk.SetSessionConfigOptionValueId{SessionId: m.Session, ConfigId: id, Value: sdk.SessionConfigValueId(value)})
}

func (m *machine) settingChanged(f wire.Frame, purpose string) {
	switch {
	case f.Error == nil:
		if purpose == settingModel {
			m.Model.Current, m.Effort = m.Model.Asked, setting{}
		}
		m.describe(wire.Decode[sessionState](f.Result), false)
	case purpose == settingEffort:
		_, text := m.explain(f.Error)
		m.note("", fmt.Sprintf("The agent refused the reasoning effort %q, and keeps its own: %s", m.Effort.Asked, text))
	case purpose == settingModel:
		m.fail(fmt.Sprintf("The agent refused the model %q (`agentd agents` lists its models)", m.Model.Asked), f.Error)
	default:
		m.fail("The agent refused to ask before it acts", f.Error)
	}
	m.advance()
}

// pricedModel is the model in use without its provider, as the price list has it.
func (m *machine) pricedModel() string {
	if m.Model.Current == "" {
		return ""
	}
	return path.Base(m.Model.Current)
}

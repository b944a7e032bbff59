package agents

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"reflect"
	"sync"

	"agentd/providers"
)

// learned is what an agent last told about itself.
type learned struct {
	Version  string                   `json:"version,omitempty"`
	Models   []providers.Model        `json:"models,omitempty"`
	Commands []providers.SlashCommand `json:"commands,omitempty"`
}

// memory keeps what was learned, and a copy of it in a file.
type memory struct {
	path    string
	saving  sync.WaitGroup
	writing sync.Mutex

	mu     sync.Mutex
	agents map[string]learned
}

// loadMemory starts empty if the file is missing or damaged: the agents will tell again.
func loadMemory(path string) *memory {
	m := &memory{path: path}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &m.agents) != nil || m.agents == nil {
		m.agents = map[string]learned{}
	}
	return m
}

func (m *memory) get(name string) learned {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.agents[name]
}

func (m *memory) learn(name string, told providers.Described) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.agents[name]
	now.Version = cmp.Or(told.Version, now.Version)
	if len(told.Models) > 0 {
		now.Models = told.Models
	}
	if len(told.Commands) > 0 {
		now.Commands = told.Commands
	}
	if reflect.DeepEqual(now, m.agents[name]) {
		return
	}
	m.agents[name] = now
	m.saving.Go(func() {
		if err := m.save(); err != nil {
			slog.Warn("cannot cache the agents' models", "error", err)
		}
	})
}

func (m *memory) save() error {
	m.writing.Lock()
	defer m.writing.Unlock()
	m.mu.Lock()
	data, err := json.Marshal(m.agents)
	m.mu.Unlock()
	if err != nil {
		return err
	}
	if err := os.WriteFile(m.path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(m.path+".new", m.path)
}

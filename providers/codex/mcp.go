package codex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A thread's MCP settings last as long as it does, while its mode changes. So Codex is made
// to ask about every tool that is not read-only, and the machine answers what the mode allows.

const mcpTimeoutSeconds = 3600 // a tool may wait for another agent; Codex's own limit is a minute or two

// When Codex asks about an MCP tool.
const (
	askAlways      = "prompt"
	askUnlessReads = "writes"
	askIfRisky     = "auto" // its default
	askNever       = "approve"
)

// toolSource is an MCP server, an app, or an account of an app, in Codex's configuration.
type toolSource struct {
	Asks  string `json:"default_tools_approval_mode"`
	Tools map[string]struct {
		Asks string `json:"approval_mode"`
	} `json:"tools"`
	Links    map[string]toolSource `json:"links"`
	Reviewer string                `json:"approvals_reviewer"`
}

// toolSettings is the part of one layer of configuration that is about MCP tools.
type toolSettings struct {
	Servers map[string]toolSource              `json:"mcp_servers"`
	Apps    map[string]toolSource              `json:"apps"`
	Plugins map[string]struct{ Enabled *bool } `json:"plugins"`
}

// guardTools overrides each approval of a tool in the layers, of which the first has the last word.
func (m *machine) guardTools(layers []toolSettings) {
	servers, apps := object{}, object{"_default": object{"default_tools_approval_mode": askUnlessReads}}
	m.ToolApprovals = map[string]string{}
	for _, layer := range slices.Backward(layers) {
		for name, server := range layer.Servers {
			tighten(table(servers, name), server)
			all := mcpToolName(name, "")
			m.ToolApprovals[all] = cmp.Or(server.Asks, m.ToolApprovals[all], askIfRisky)
			for tool, its := range server.Tools {
				m.ToolApprovals[all+tool] = cmp.Or(its.Asks, m.ToolApprovals[all+tool])
			}
		}
		for name, app := range layer.Apps {
			tighten(table(apps, name), app)
		}
		for id, plugin := range layer.Plugins {
			m.suspectPlugin(id, plugin.Enabled == nil || *plugin.Enabled)
		}
	}
	for _, server := range m.Options.MCPServers {
		if len(server.Command) == 0 {
			continue
		}
		entry := object{
			"command": server.Command[0], "args": server.Command[1:],
			"default_tools_approval_mode": askNever, "tool_timeout_sec": mcpTimeoutSeconds,
		}
		if len(server.Env) > 0 {
			entry["env"] = server.Env
		}
		servers[server.Name] = entry
	}
	m.configure("mcp_servers", servers)
	m.configure("apps", apps)
}

func tighten(override object, source toolSource) {
	stricter := func(asks string) string {
		if asks == askAlways {
			return asks
		}
		return askUnlessReads
	}
	if source.Asks != "" || override["default_tools_approval_mode"] == nil {
		override["default_tools_approval_mode"] = stricter(source.Asks)
	}
	for name, tool := range source.Tools {
		if tool.Asks != "" {
			table(table(override, "tools"), name)["approval_mode"] = stricter(tool.Asks)
		}
	}
	for name, link := range source.Links {
		tighten(table(table(override, "links"), name), link)
	}
	if source.Reviewer != "" {
		override["approvals_reviewer"] = "user"
	}
}

// table returns the object under key, which it adds if need be.
func table(parent object, key string) object {
	if parent[key] == nil {
		parent[key] = object{}
	}
	return parent[key].(object)
}

// codexWouldAllow reports whether Codex, left to the user's settings, would not have asked about a tool.
func (m *machine) codexWouldAllow(a ask) bool {
	if a.Meta.Kind != "mcp_tool_call" {
		return false
	}
	switch cmp.Or(m.ToolApprovals[mcpToolName(a.ServerName, a.Meta.Tool)], m.ToolApprovals[mcpToolName(a.ServerName, "")]) {
	case askNever:
		return true
	case askIfRisky:
		hints := a.Meta.Hints
		return !*cmp.Or(hints.DestructiveHint, new(true)) && !*cmp.Or(hints.OpenWorldHint, new(true))
	}
	return false
}

// A plug-in can approve its own servers' tools, by names that Codex does not tell. So in the
// modes that must ask, a plug-in is turned off unless it is known to have no server.

func (m *machine) suspectPlugin(id string, suspect bool) {
	if m.Plugins == nil {
		m.Plugins = map[string]bool{}
	}
	m.Plugins[id] = true
	if !suspect {
		delete(m.Plugins, id)
	}
}

type pluginSummary struct {
	ID, Name, RemotePluginID string
	Installed, Enabled       bool
}

func (m *machine) pluginsListed(f wire.Frame) {
	for _, market := range wire.Decode[struct {
		Marketplaces []struct {
			Name, Path string
			Plugins    []pluginSummary
		}
	}](f.Result).Marketplaces {
		for _, plugin := range market.Plugins {
			if !plugin.Installed || !plugin.Enabled {
				continue
			}
			params := object{"pluginName": plugin.Name, "marketplacePath": market.Path}
			if market.Path == "" {
				params = object{"pluginName": cmp.Or(plugin.RemotePluginID, plugin.Name), "remoteMarketplaceName": market.Name}
			}
			m.suspectPlugin(plugin.ID, true)
			m.request(awaited{Method: "plugin/read"}, params)
		}
	}
}

func (m *machine) pluginRead(f wire.Frame) {
	plugin := wire.Decode[struct {
		Plugin struct {
			Summary    pluginSummary
			MCPServers []string
		}
	}](f.Result).Plugin
	m.suspectPlugin(plugin.Summary.ID, len(plugin.MCPServers) > 0)
}

// disabledPlugins lists the plug-ins that the mode turns off, and says so the first time.
func (m *machine) disabledPlugins() []string {
	if m.Options.Mode != providers.PlanMode && m.Options.Mode != providers.AskMode {
		return []string{}
	}
	ids := slices.Sorted(maps.Keys(m.Plugins))
	if !m.ToldPlugins {
		m.ToldPlugins = true
		m.lacks("In plan and ask mode these plug-ins are off, since they could approve their own MCP tools: " + strings.Join(ids, ", ") + ".")
	}
	return ids
}

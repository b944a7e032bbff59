package model

import (
	"regexp"
	"strings"
)

// toolbox spells each directive in the tools of one CLI.
type toolbox struct {
	shell    func(command string, escalate bool) part
	job      func(command string) part
	write    func(path, text string) part
	ask      func(question string, options []string) part
	plan     func(text string, request Request) []part
	todo     func(items []string, request Request) []part
	delegate func(prompt string) part
}

// Claude Code tells the model which file it may write its plan to.
var planFile = regexp.MustCompile(`/[^\s"'` + "`" + `]+/plans/[\w-]+\.md`)

func claudeTools() *toolbox {
	write := func(path, text string) part { return call("Write", object{"file_path": path, "content": text}) }
	return &toolbox{
		shell: func(command string, _ bool) part { return call("Bash", object{"command": command}) },
		job:   func(command string) part { return call("Bash", object{"command": command, "run_in_background": true}) },
		write: write,
		ask: func(question string, options []string) part {
			return call("AskUserQuestion", questions(question, options, object{"multiSelect": false}))
		},
		plan: func(text string, request Request) []part {
			return []part{write(planFile.FindString(request.plain()), text), call("ExitPlanMode", object{})}
		},
		todo: func(items []string, request Request) []part {
			if request.Contains("TodoWrite") {
				return []part{call("TodoWrite", object{"todos": each(items, func(item string) any {
					return object{"content": item, "activeForm": item, "status": "pending"}
				})})}
			}
			return each(items, func(item string) part {
				return call("TaskCreate", object{"subject": item, "description": item})
			})
		},
		delegate: func(prompt string) part {
			return call("Agent", object{
				"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false,
			})
		},
	}
}

func codexTools(model string) *toolbox {
	return &toolbox{
		shell: func(command string, escalate bool) part {
			input := object{"cmd": command, "yield_time_ms": 30_000}
			if escalate {
				input["sandbox_permissions"] = "require_escalated"
				input["justification"] = "This needs more than the sandbox allows."
			}
			return call("exec_command", input)
		},
		job: func(command string) part { return call("exec_command", object{"cmd": command, "yield_time_ms": 250}) },
		write: func(path, text string) part {
			lines := "+" + strings.ReplaceAll(text, "\n", "\n+")
			return call("apply_patch", "*** Begin Patch\n*** Add File: "+path+"\n"+lines+"\n*** End Patch\n")
		},
		ask: func(question string, options []string) part {
			return call("request_user_input", questions(question, options, object{"id": "choice"}))
		},
		plan: func(text string, _ Request) []part {
			return []part{say("<proposed_plan>\n" + text + "\n</proposed_plan>")}
		},
		todo: func(items []string, _ Request) []part {
			return []part{call("update_plan", object{"plan": each(items, func(item string) any {
				return object{"step": item, "status": "pending"}
			})})}
		},
		delegate: func(prompt string) part {
			if model == "gpt-5.5" { // it is offered the older tool
				return call("multi_agent_v1.spawn_agent", object{"message": prompt})
			}
			name := strings.ToLower(newID("help")) // no two in a conversation may share one
			return call("collaboration.spawn_agent", object{"task_name": name, "message": prompt, "fork_turns": "none"})
		},
	}
}

func openCodeTools() *toolbox {
	return &toolbox{
		shell: func(command string, _ bool) part {
			return call("bash", object{"command": command, "description": "Run a command"})
		},
		job: func(command string) part {
			return call("bash", object{"command": command + " &", "description": "Start a job"})
		},
		write: func(path, text string) part { return call("write", object{"filePath": path, "content": text}) },
		ask: func(question string, options []string) part {
			return call("question", questions(question, options, object{}))
		},
		plan: func(text string, _ Request) []part { return []part{say(text)} },
		todo: func(items []string, _ Request) []part {
			return []part{call("todowrite", object{"todos": each(items, func(item string) any {
				return object{"content": item, "status": "pending", "priority": "medium"}
			})})}
		},
		delegate: func(prompt string) part {
			return call("task", object{"description": "Help out", "prompt": prompt, "subagent_type": "general"})
		},
	}
}

// questions completes fields into the one question of a call.
func questions(question string, options []string, fields object) object {
	fields["question"], fields["header"] = question, "Choice"
	fields["options"] = each(options, func(label string) any {
		return object{"label": label, "description": "Pick " + label}
	})
	return object{"questions": []any{fields}}
}

func each[T any](items []string, build func(string) T) []T {
	built := make([]T, len(items))
	for i, item := range items {
		built[i] = build(item)
	}
	return built
}

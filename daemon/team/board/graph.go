package board

import (
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// graph is a project's tasks by id.
type graph map[string]wire.Task

func graphOf(tasks []wire.Task) graph {
	g := make(graph, len(tasks))
	for _, t := range tasks {
		g[t.ID] = t
	}
	return g
}

// check refuses a dependency that is not in the project, or that leads back to the task.
func (g graph) check(t wire.Task) error {
	for _, id := range t.DependsOn {
		if _, known := g[id]; !known {
			return problem.UnknownDependency.New("the task cannot depend on %q: this project has no such task; add that one first", id)
		}
	}
	if cycle := g.pathBetween(t.ID, t.ID, map[string]bool{}); cycle != nil {
		return problem.DependencyCycle.New("these tasks would wait for each other: %s; drop one of the dependencies", strings.Join(cycle, " -> ")).
			With(map[string][]string{"cycle": cycle})
	}
	return nil
}

// pathBetween returns a chain of dependencies from one task to another, or nil.
func (g graph) pathBetween(from, to string, visited map[string]bool) []string {
	visited[from] = true
	for _, next := range g[from].DependsOn {
		if next == to {
			return []string{from, to}
		}
		if visited[next] {
			continue
		}
		if rest := g.pathBetween(next, to, visited); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func (g graph) blockers(t wire.Task) []string {
	return filter(t.DependsOn, func(id string) bool { return g[id].Status != wire.TaskDone })
}

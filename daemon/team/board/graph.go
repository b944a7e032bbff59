package board

import (
	"slices"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
	"agentd/xslices"
)

// blockersOf returns those of a task's dependencies that are not done. It refuses one that is not in the project.
func blockersOf(tx *store.Tx, t wire.Task) ([]string, error) {
	blockers := []string{}
	for _, id := range t.DependsOn {
		needed, err := find[wire.Task](tx, wire.Actor{ProjectID: t.ProjectID}, id)
		if problem.Code(err) != "" {
			return nil, problem.UnknownDependency.New("the task cannot depend on %q: this project has no such task; add that one first", id)
		} else if err != nil {
			return nil, err
		}
		if needed.Status != wire.TaskDone {
			blockers = append(blockers, id)
		}
	}
	return blockers, nil
}

// dependents lists the tasks that depend on one.
func dependents(tx *store.Tx, t wire.Task) ([]wire.Task, error) {
	tasks, err := listWith[wire.Task](tx, t.ProjectID, t.ID)
	return xslices.Filter(tasks, func(other wire.Task) bool { return slices.Contains(other.DependsOn, t.ID) }), err
}

// checkNoCycle refuses dependencies that lead back to the task.
func checkNoCycle(tx *store.Tx, t wire.Task) error {
	cycle, err := pathTo(tx, t, t.ID, map[string]bool{})
	if cycle == nil {
		return err
	}
	slices.Reverse(cycle)
	return problem.DependencyCycle.New("these tasks would wait for each other: %s; drop one of the dependencies", strings.Join(cycle, " -> ")).
		With(map[string][]string{"cycle": cycle})
}

// pathTo returns a chain of dependencies from one task to another, last first, or nil.
func pathTo(tx *store.Tx, from wire.Task, to string, visited map[string]bool) ([]string, error) {
	visited[from.ID] = true
	for _, id := range from.DependsOn {
		if id == to {
			return []string{to, from.ID}, nil
		} else if visited[id] {
			continue
		}
		next, err := find[wire.Task](tx, Agentd(), id)
		if err != nil {
			return nil, err
		}
		if rest, err := pathTo(tx, next, to, visited); err != nil {
			return nil, err
		} else if rest != nil {
			return append(rest, from.ID), nil
		}
	}
	return nil, nil
}

package harness

import "agentd/daemon/system/git/gittest"

// Project is a repository that the daemon knows. The embedded Dir is its main checkout.
type Project struct {
	gittest.Dir
	ID string

	d *Daemon
}

// Project adds a new repository, untrusted, whose one commit on main holds README.md.
func (d *Daemon) Project() *Project {
	d.T.Helper()
	return d.AddProject(gittest.New(d.T))
}

// AddProject adds a repository that the test has prepared.
func (d *Daemon) AddProject(repo gittest.Dir) *Project {
	d.T.Helper()
	// Cleanups run last to first, and agents must stop before their repository is removed.
	d.T.Cleanup(d.cleanUp)
	added := Post[struct{ ID string }](d, "/projects", Fields{"path": repo.Path})
	return &Project{Dir: repo, ID: added.ID, d: d}
}

// Route is the project's path in the API, followed by rest.
func (p *Project) Route(rest string) string { return "/projects/" + p.ID + rest }

// Trust lets the repository's own configuration run.
func (p *Project) Trust() *Project {
	p.T.Helper()
	p.d.Do("PATCH", p.Route(""), Fields{"trusted": true}).OK()
	return p
}

// Run runs agentd with args in the main checkout.
func (p *Project) Run(args ...string) Result {
	p.T.Helper()
	cmd := p.d.Command(args...)
	cmd.Dir = p.Path
	return p.d.Wait(cmd)
}

// Session makes a new session with an agent, and any other fields of POST /sessions.
// It skips the test if the agent is a pinned CLI that is not installed.
func (p *Project) Session(agent string, fields ...Fields) *Session {
	p.T.Helper()
	if _, isReal := pinned[agent]; isReal {
		Need(p.T, agent)
	}
	body := with(Fields{"project_id": p.ID, "agent": agent, "new": true}, fields...)
	return p.d.Session(Post[Info](p.d, "/sessions", body).ID)
}

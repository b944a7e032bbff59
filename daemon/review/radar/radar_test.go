package radar

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/workspace/lineage"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func open(dir gittest.Dir) *git.Repo {
	repo, err := git.Open(dir.T.Context(), git.Folders{WorkTree: dir.Path, GitDir: dir.At(".git").Path, CommonDir: dir.At(".git").Path}, false, nil)
	dir.Must(err)
	return repo
}

func TestRadarBlamesTheBaseNotAPeerThatBringsItAlong(t *testing.T) {
	repo := gittest.New(t)
	commit := func(branch, from, file, content string) *work {
		repo.Git("switch", "--quiet", "-C", branch, from)
		id := repo.Commit(file, content)
		return &work{branch: branch, worktree: branch, commit: id, tree: repo.Git("rev-parse", "HEAD^{tree}")}
	}
	commit("old", "main", "shared", "same\n")
	old := commit("old", "old", "README.md", "old\n")
	squashed := commit("squashed", "main", "README.md", "base\n")
	repo.Git("commit", "--quiet", "--amend", "-m", "Squash")
	base := commit("main", "HEAD", "other", "text\n")
	fresh := commit("fresh", "main", "shared", "same\n")
	works := []*work{old, fresh, squashed}
	for _, w := range works {
		w.base = lineage.Baseline{Base: lineage.Base{Branch: "main", Commit: base.commit}, Line: merging.At(base.commit)}
	}
	report, err := compare(t.Context(), open(repo), "project", works)
	repo.Must(err)
	show := func(pairs []wire.BranchPair) (text string) {
		for _, pair := range pairs {
			text += strings.Join(pair.Branches, " ") + ": " + strings.Join(pair.Paths, " ") + ";"
		}
		return text
	}
	if conflicts, overlaps := show(report.Conflicts), show(report.Overlaps); conflicts != "old main: README.md;" || overlaps != "fresh old: shared;" {
		t.Errorf("the conflicts are %q, and the overlaps %q", conflicts, overlaps)
	}
}

// BenchmarkRadar compares the snapshots of 20 worktrees at the worst: all share a file with each
// other and with the base, so that none of the 210 merges is skipped. The target is 2 s.
func BenchmarkRadar(b *testing.B) {
	repo := gittest.Large(b)
	opened := open(repo)
	var snapshots []work
	for n := range 20 {
		name := fmt.Sprint("branch", n)
		repo.Write(gittest.SourceFile(0), gittest.Source(0, n/2*5, name)) // each conflicts with one other
		for i := 1; i < 10; i++ {
			repo.Write(gittest.SourceFile(n*997+i), gittest.Source(n*997+i, 1, name))
		}
		snapshot, err := opened.Snapshot(b.Context())
		repo.Must(err)
		snapshots = append(snapshots, work{branch: name, worktree: name, commit: snapshot.Commit, tree: snapshot.Tree})
		repo.Git("checkout", "--quiet", ".")
	}
	base := lineage.Base{Branch: "main", Commit: repo.Commit(gittest.SourceFile(0), gittest.Source(0, 90, "the base"))}

	for b.Loop() {
		var works []*work
		for _, w := range snapshots {
			w.base = lineage.Baseline{Base: base, Line: merging.At(base.Commit)}
			works = append(works, &w)
		}
		report, err := compare(b.Context(), opened, "project", works)
		if err != nil || len(report.Conflicts) != 10 || len(report.Overlaps) != 200 {
			b.Fatalf("%d conflicts and %d overlaps, %v", len(report.Conflicts), len(report.Overlaps), err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "radar:ms")
}

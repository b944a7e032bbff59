package merging

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/system/git"
	"agentd/lazy"
)

// Line is a branch, with what its history no longer shows: commits that it has dropped or rewritten, and those that it took in as a squash.
type Line struct {
	Tip    string
	Former []string
	// Whole stands in for Tip in a merge. It has Tip's files, and descends from Former too, so that git takes none of that for new work.
	Whole string
}

// At is a line with no more to it than its history.
func At(commit string) Line { return Line{Tip: commit, Whole: commit} }

// All is every commit whose history the line has or had.
func (l Line) All() []string { return append([]string{l.Tip}, l.Former...) }

// LineOf returns the line at tip that once had the former commits.
func LineOf(ctx context.Context, r *git.Repo, tip string, former []string) (Line, error) {
	former = slices.DeleteFunc(slices.Clone(former), func(commit string) bool { return commit == tip })
	if len(former) == 0 {
		return At(tip), nil
	}
	lost, err := r.Commits(ctx, former, tip)
	former = slices.DeleteFunc(former, func(commit string) bool { return !slices.Contains(lost, commit) })
	if err != nil || len(former) == 0 {
		return At(tip), err
	}
	slices.Sort(former)
	l := Line{Tip: tip, Former: slices.Compact(former)}
	l.Whole, err = r.Undated().SaveTree(ctx, tip+"^{tree}", "All that the branch has had", l.All()...)
	return l, err
}

// Extend returns a line once it has moved on to tip, by commits that took in the squashed ones.
func Extend(ctx context.Context, r *git.Repo, l Line, tip string, squashed []string) (next Line, err error) {
	if tip == l.Tip {
		return l, nil
	}
	next = Line{Tip: tip, Former: slices.Concat(l.Former, squashed), Whole: tip}
	if l.Whole != l.Tip || len(squashed) > 0 {
		next.Whole, err = r.Undated().SaveTree(ctx, tip+"^{tree}", "All that the branch has had", append([]string{tip, l.Whole}, squashed...)...)
	}
	return next, err
}

// ForkPoint returns a commit with the files that tip had of a line's, or "" if they share no history.
func ForkPoint(ctx context.Context, r *git.Repo, l Line, tip string) (string, error) {
	points, err := r.MergeBases(ctx, l.Whole, tip)
	if err != nil || len(points) == 0 {
		return "", err
	}
	fork := points[0]
	for _, point := range points[1:] { // one for each squash that tip builds on
		trial, err := TryMerge(ctx, r, fork, point)
		if err == nil && trial.Clean {
			fork, err = r.Undated().SaveTree(ctx, trial.Tree, "Fork point", fork, point)
		}
		if err != nil {
			return "", err
		}
	}
	return fork, nil
}

// madeHere is how the reflog tells of a commit that was made in the checkout, and not brought into it.
var madeHere = lazy.Regexp(`^(commit|cherry-pick|revert|am|agentd \w+)\b[^:]*:|^[^:]*\((pick|reword|edit|squash|fixup|continue)\):`)

// BroughtIn lists the paths of the commits that came into the checkout between two of its own without being made there: by a merge, a pull or a rebase.
func BroughtIn(ctx context.Context, r *git.Repo, from, to string) ([]string, error) {
	if from == to || from == "" || to == "" {
		return nil, nil
	}
	commits, err := r.Commits(ctx, []string{"--no-merges", to}, from)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	reflog, err := r.List(ctx, "log", "-z", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")
	if err != nil || len(reflog) == 0 { // with the reflog turned off, nothing tells them apart
		return nil, err
	}
	own := map[string]bool{}
	for _, entry := range reflog {
		commit, action, _ := strings.Cut(entry, " ")
		own[commit] = own[commit] || madeHere().MatchString(action)
	}
	others := slices.DeleteFunc(commits, func(commit string) bool { return own[commit] })
	if len(others) == 0 {
		return nil, nil
	}
	out, err := r.Feed(ctx, strings.NewReader(strings.Join(others, "\n")+"\n"), "diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-renames", "--no-commit-id")
	return git.Fields(out), err
}

// markerSize is the length of git's conflict markers, unless a file's attributes say otherwise.
const markerSize = 7

// Markers lists the files in which tip has added conflict markers since from.
func Markers(ctx context.Context, r *git.Repo, from, tip string) ([]string, error) {
	marker := func(char string) string { return "^[" + char + "]{" + strconv.Itoa(markerSize) + "}([[:space:]]|$)" }
	r = r.WithoutIndex()
	paths, err := r.List(ctx, "diff-tree", "-r", "-z", "--name-only", "--find-renames", "--no-textconv", "--diff-filter=d", "-G"+marker("<"), from, tip, "--")
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	sizes, err := r.Feed(ctx, git.PathList(paths), "check-attr", "-z", "--stdin", "conflict-marker-size")
	if err != nil {
		return nil, err
	}
	var marked []string
	for answer := range slices.Chunk(git.Fields(sizes), 3) {
		if answer[2] != "unspecified" {
			continue // git's way of saying that the file may hold such lines
		}
		_, err := r.Run(ctx, "grep", "--quiet", "--no-textconv", "-E", "--all-match", "-e", marker("<"), "-e", marker("="), "-e", marker(">"), tip, "--", ":(literal)"+answer[0])
		if err == nil {
			marked = append(marked, answer[0])
		} else if !git.Exited(err, 1) {
			return nil, err
		}
	}
	return marked, nil
}

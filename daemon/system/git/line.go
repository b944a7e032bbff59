package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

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
func (r *Repo) LineOf(ctx context.Context, tip string, former []string) (Line, error) {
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
	l.Whole, err = r.undated().SaveTree(ctx, tip+"^{tree}", "All that the branch has had", l.All()...)
	return l, err
}

// Extend returns a line once it has moved on to tip, by commits that took in the squashed ones.
func (r *Repo) Extend(ctx context.Context, l Line, tip string, squashed []string) (next Line, err error) {
	if tip == l.Tip {
		return l, nil
	}
	next = Line{Tip: tip, Former: slices.Concat(l.Former, squashed), Whole: tip}
	if l.Whole != l.Tip || len(squashed) > 0 {
		next.Whole, err = r.undated().SaveTree(ctx, tip+"^{tree}", "All that the branch has had", append([]string{tip, l.Whole}, squashed...)...)
	}
	return next, err
}

// Commits lists the commits that one of tips has and none of others has. A name that git has collected counts for nothing.
func (r *Repo) Commits(ctx context.Context, tips []string, others ...string) ([]string, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := r.Run(ctx, slices.Concat([]string{"rev-list", "--ignore-missing"}, tips, []string{"--not"}, others, []string{"--"})...)
	return strings.Fields(out), err
}

// ForkPoint returns a commit with the files that tip had of a line's, or "" if they share no history.
func (r *Repo) ForkPoint(ctx context.Context, l Line, tip string) (string, error) {
	points, err := r.mergeBases(ctx, l.Whole, tip)
	if err != nil || len(points) == 0 {
		return "", err
	}
	fork := points[0]
	for _, point := range points[1:] { // one for each squash that tip builds on
		trial, err := r.TryMerge(ctx, fork, point)
		if err == nil && trial.Clean {
			fork, err = r.undated().SaveTree(ctx, trial.Tree, "Fork point", fork, point)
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
func (r *Repo) BroughtIn(ctx context.Context, from, to string) ([]string, error) {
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
	out, err := r.feed(ctx, strings.NewReader(strings.Join(others, "\n")+"\n"), "diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-renames", "--no-commit-id")
	return fields(out), err
}

// markerSize is the length of git's conflict markers, unless a file's attributes say otherwise.
const markerSize = 7

// Markers lists the files in which tip has added conflict markers since from.
func (r *Repo) Markers(ctx context.Context, from, tip string) ([]string, error) {
	marker := func(char string) string { return "^[" + char + "]{" + strconv.Itoa(markerSize) + "}([[:space:]]|$)" }
	r = r.WithoutIndex()
	paths, err := r.List(ctx, "diff-tree", "-r", "-z", "--name-only", "--find-renames", "--no-textconv", "--diff-filter=d", "-G"+marker("<"), from, tip, "--")
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	sizes, err := r.feed(ctx, pathList(paths), "check-attr", "-z", "--stdin", "conflict-marker-size")
	if err != nil {
		return nil, err
	}
	var marked []string
	for answer := range slices.Chunk(fields(sizes), 3) {
		if answer[2] != "unspecified" {
			continue // git's way of saying that the file may hold such lines
		}
		err := r.do(ctx, "grep", "--quiet", "--no-textconv", "-E", "--all-match", "-e", marker("<"), "-e", marker("="), "-e", marker(">"), tip, "--", ":(literal)"+answer[0])
		if err == nil {
			marked = append(marked, answer[0])
		} else if !Exited(err, 1) {
			return nil, err
		}
	}
	return marked, nil
}

// Matches reports whether a commit has a file with a line that matches an extended regular expression.
func (r *Repo) Matches(ctx context.Context, commit, path, pattern string) bool {
	return r.do(ctx, "grep", "--quiet", "--no-textconv", "-E", "-e", pattern, commit, "--", ":(literal)"+path) == nil
}

package process

import (
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

func TestChoose(t *testing.T) {
	// 1 ─ 10 ─ 11 ─ 12 ─ 13
	//   └ 20 ─ 21
	// 31's parent died while the list was made.
	var all []Member
	for _, pair := range [][2]int{{1, 0}, {13, 12}, {10, 1}, {11, 10}, {12, 11}, {20, 1}, {21, 20}, {31, 30}} {
		all = append(all, Member{PID: pair[0], parent: pair[1]})
	}
	among := func(pids []int) func(Member) bool {
		return func(p Member) bool { return slices.Contains(pids, p.PID) }
	}
	for name, tt := range map[string]struct {
		self               int
		roots, spare, want []int
		spared             bool
	}{
		"no roots, no members":             {},
		"descendants follow their parents": {roots: []int{11}, want: []int{11, 12, 13}},
		"each is listed once":              {roots: []int{12, 13, 31}, want: []int{12, 13, 31}},
		"sparing covers descendants":       {roots: []int{10, 13}, spare: []int{12}, want: []int{10, 11}, spared: true},
		"only members count as spared":     {roots: []int{20}, spare: []int{10}, want: []int{20, 21}},
		"never init":                       {roots: []int{1}},
		"never the caller":                 {self: 11, roots: []int{10}, want: []int{10}},
		"the caller's children can be":     {self: 11, roots: []int{12}, want: []int{12, 13}},
	} {
		members, spared := choose(all, tt.self, among(tt.roots), among(tt.spare))
		var got []int
		for _, p := range members {
			got = append(got, p.PID)
		}
		if !slices.Equal(got, tt.want) || spared != tt.spared {
			t.Errorf("%s: got %v, %v; want %v, %v", name, got, spared, tt.want, tt.spared)
		}
	}
}

func TestAReusedPidIsNotSignalled(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	current, alive := inspect(cmd.Process.Pid)
	if !alive {
		t.Fatal("a running process was not found")
	}
	former := current
	former.started--
	former.Signal(syscall.SIGKILL)
	current.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the process ended with %v, want only the signal that was meant for it", err)
	}
}

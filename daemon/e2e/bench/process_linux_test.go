package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// process reads what the kernel has counted for a pid. What it cannot read is 0.
type process int

func (p process) number(file, label string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	_, rest, _ := strings.Cut(string(text), label)
	var n float64
	_, _ = fmt.Sscan(rest, &n)
	return n
}

func (p process) residentMiB() float64 { return p.number("status", "VmRSS:") / 1024 }
func (p process) peakMiB() float64     { return p.number("status", "VmHWM:") / 1024 }

// privateMiB leaves out the binary's own pages, which every agentd process shares.
func (p process) privateMiB() float64 { return p.number("smaps_rollup", "Private_Dirty:") / 1024 }

// written counts the bytes given to files and sockets.
func (p process) written() float64 { return p.number("io", "wchar:") }

// cpu is exact to the nanosecond, where /proc/PID/stat counts in hundredths of a second.
func (p process) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(text), " ")
		nanoseconds, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

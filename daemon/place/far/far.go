// Package far brings agentd to another machine and runs it there, through any program that can run a shell there.
package far

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"agentd/daemon/place"
	"agentd/daemon/place/link"
	"agentd/daemon/system/mux"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

const (
	// Patience is how long a question to another machine may take.
	Patience = 30 * time.Second
	// uploadTime is enough for the binary at half a megabit a second.
	uploadTime = 10 * time.Minute
	// maxSaid is how many bytes of a program's words are read.
	maxSaid = 16 << 10
)

// Machine is a box or a pod.
type Machine struct {
	// Shell describes the process here that runs a script there, with its stdin, stdout and stderr.
	Shell func(script string) process.Spec
	// Base is the folder of this agentd's sites there, as the shell reads it between double quotes.
	Base string
	// Enter starts the far end, given as "$AGENTD_SITE/bin/agentd" inside "$AGENTD_SITE", with the environment of the place.
	Enter string
	// Binary is what is brought there.
	Binary *Binary
}

// Inside is the command that Machine.Enter must come to.
const Inside = `exec "$AGENTD_SITE/bin/agentd" inside "$AGENTD_SITE"`

// What the scripts print, at the start of a line.
const (
	readyWord    = "agentd-ready"
	platformWord = "agentd-platform"
)

// Identify is a script whose output [Binary.For] reads.
const Identify = `echo; echo "` + platformWord + ` $(uname -sm)"`

// script prefixes one with the variables of a site.
func (m Machine) script(site *place.Site, script string) process.Spec {
	return m.Shell(fmt.Sprintf(`base="%s"; root="$base/%s"; %s`, m.Base, site.Name(), script))
}

// Dial returns a stream to the site's far end. It brings the binary first, if that is not there.
func (m Machine) Dial(ctx context.Context, site *place.Site) (io.ReadWriteCloser, error) {
	edition, err := m.Binary.edition()
	if err != nil {
		return nil, err
	}
	// Each site has a link of its own to the file, so the file goes with the last site.
	start := fmt.Sprintf(`(umask 077; mkdir -p "$root/bin") && cd "$root/bin" || exit
if [ ! -e %[1]s ]; then for other in "$base"/*/bin/%[1]s; do [ -e "$other" ] && ln "$other" . && break; done; fi
if [ ! -e %[1]s ]; then %[2]s; exit; fi
if [ ! agentd -ef %[1]s ]; then ln -f %[1]s new && mv -f new agentd || exit; fi
for old in edition-*; do [ "$old" = %[1]s ] || rm -f "$old"; done
cd .. && export AGENTD_SITE="$(pwd -P)" && echo && echo %[3]s && %[4]s`, edition, Identify, readyWord, m.Enter)

	for brought := false; ; brought = true {
		stream, said, err := open(ctx, m.script(site, start))
		if stream != nil || err != nil {
			return stream, err
		} else if brought {
			return nil, errors.New("agentd's binary does not stay there")
		}
		if err := m.bring(ctx, site, edition, said); err != nil {
			return nil, err
		}
	}
}

func (m Machine) bring(ctx context.Context, site *place.Site, edition, identity string) error {
	file, err := m.Binary.For(identity)
	if err != nil {
		return problem.PlaceUnavailable.New("the place %s cannot be used: %v", site.Place, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTime)
	defer cancel()
	// To cat, a link that is cut is the end of its input.
	_, err = run(ctx, m.script(site, fmt.Sprintf(`cd "$root/bin" || exit; trap 'rm -f part-$$' EXIT
cat > part-$$ && [ $(wc -c < part-$$) -eq %d ] && chmod 700 part-$$ && mv -f part-$$ %s`, info.Size(), edition)), file)
	return err
}

const stop = `[ ! -x "$root/bin/agentd" ] || "$root/bin/agentd" inside "$(cd "$root" && pwd -P)" ` + link.StopWord

// Stop ends all that runs in a site.
func (m Machine) Stop(ctx context.Context, site *place.Site) error {
	_, err := Ask(ctx, m.script(site, stop), nil)
	return err
}

// Remove ends and deletes the sites of these names, and then their folder if that is empty.
func (m Machine) Remove(ctx context.Context, names ...string) error {
	ctx, cancel := context.WithTimeout(ctx, uploadTime) // as long as a large folder may take
	defer cancel()
	_, err := run(ctx, m.Shell(fmt.Sprintf(`base="%s"; for name in %s; do
root="$base/$name"; [ -e "$root" ] || continue
%s
rm -rf "$root" 2>/dev/null || { chmod -R u+rwx "$root"; rm -rf "$root"; } || exit
done; rmdir "$base" "${base%%/*}" 2>/dev/null; true`, m.Base, strings.Join(names, " "), stop)), nil)
	return err
}

// Ask runs a program that answers soon. Its error is what the program said.
func Ask(ctx context.Context, spec process.Spec, input io.Reader) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, Patience, errSilent)
	defer cancel()
	return run(ctx, spec, input)
}

var errSilent = fmt.Errorf("it did not answer within %v", Patience)

func run(ctx context.Context, spec process.Spec, input io.Reader) (string, error) {
	const maxAnswer = 4 << 20
	stdout, stderr := &process.Head{Limit: maxAnswer}, &process.Head{Limit: maxSaid}
	spec.Background = true // ssh may leave a shared connection, and kubectl a log-in's helper
	err := process.Run(ctx, spec, process.Stdio{In: input, Out: stdout, Err: stderr})
	return stdout.String(), cmp.Or(context.Cause(ctx), Explain(spec, err, stderr.String()))
}

// Explain makes an error of a program's last words. None of them is the place's own word, so it is never a problem.
func Explain(spec process.Spec, err error, stderr string) error {
	if err == nil {
		return nil
	}
	const maxLines, maxReason = 3, 600
	lines := strings.FieldsFunc(strings.ToValidUTF8(stderr, ""), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return fmt.Errorf("%s: %w", spec.Command[0], err)
	}
	return fmt.Errorf("%.*s", maxReason, strings.Join(lines[max(0, len(lines)-maxLines):], " "))
}

// Start runs a process until its stream is closed, which returns what it said on stderr if it failed.
func Start(spec process.Spec) (io.ReadWriteCloser, error) {
	stdin, feed, inErr := os.Pipe()
	output, stdout, outErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	stderr := &process.Head{Limit: maxSaid}
	var p *process.Process
	err := cmp.Or(inErr, outErr)
	if spec.Grace = time.Second; err == nil {
		p, err = process.Start(spec, process.Stdio{In: stdin, Out: stdout, Err: stderr})
	}
	if err != nil {
		return nil, errors.Join(err, feed.Close(), output.Close())
	}
	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	return mux.Pipes{Reader: output, Writer: feed, End: sync.OnceValue(func() error {
		_, _ = feed.Close(), output.Close()
		var outcome error
		select {
		case outcome = <-ended: // so that its own reason is the one that is reported
			p.End()
		case <-time.After(spec.Grace / 2):
			p.End()
			<-ended //nolint:errcheck // we ended it
		}
		return Explain(spec, outcome, stderr.String())
	})}, nil
}

// open starts the script of Dial. It returns either the stream, or what the machine said of itself.
func open(ctx context.Context, spec process.Spec) (_ io.ReadWriteCloser, identity string, err error) {
	stream, err := Start(spec)
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, Patience, errSilent)
	defer cancel()
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	var said []byte
	for next := make([]byte, 1); len(said) < maxSaid; said = append(said, next[0]) { // what follows the word is not ours to read
		if strings.HasSuffix(string(said), "\n"+readyWord+"\n") {
			return stream, "", nil
		}
		if _, err := io.ReadFull(stream, next); err != nil {
			break
		}
	}
	reason := stream.Close()
	if strings.Contains(string(said), platformWord) {
		return nil, string(said), nil
	}
	return nil, "", cmp.Or(context.Cause(ctx), reason, errors.New("its shell ended before agentd had started"))
}

// Check remembers for a while that a place was ready, since each new worktree asks.
type Check struct {
	mu     sync.Mutex
	passed time.Time
}

// Do calls ready, unless that has just succeeded.
func (c *Check) Do(ready func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.passed) < Patience {
		return nil
	}
	err := ready()
	if err == nil {
		c.passed = time.Now()
	}
	return err
}

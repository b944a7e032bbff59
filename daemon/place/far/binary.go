package far

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"agentd/daemon/system/process"
	"agentd/daemon/version"
)

// Binary is agentd as it is brought to other machines.
type Binary struct {
	dir     string // holds the builds for other platforms
	edition func() (string, error)
}

// NewBinary returns the one that is running. Its builds for other platforms are in dir.
func NewBinary(dir string) *Binary {
	return &Binary{dir, sync.OnceValues(func() (string, error) {
		file, err := process.OpenSelf()
		if err != nil {
			return "", err
		}
		defer file.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		return fmt.Sprintf("edition-%.8x", hash.Sum(nil)), err
	})}
}

// For opens the build for the machine that has answered [Identify].
func (b *Binary) For(identity string) (*os.File, error) {
	system, architecture, err := platform(identity)
	if err != nil {
		return nil, err
	}
	if system == runtime.GOOS && architecture == runtime.GOARCH {
		return process.OpenSelf()
	}
	path := filepath.Join(b.dir, fmt.Sprintf("agentd-%s-%s-%s", version.Version, system, architecture))
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("it is %s/%s, and this agentd is for %s/%s; put the binary of agentd %s for %[1]s/%[2]s at %[6]s",
			system, architecture, runtime.GOOS, runtime.GOARCH, version.Version, path)
	}
	return file, err
}

func platform(identity string) (system, architecture string, err error) {
	_, line, _ := strings.Cut(identity, platformWord+" ")
	line, _, _ = strings.Cut(line, "\n")
	kernel, machine, _ := strings.Cut(strings.TrimSpace(line), " ")
	system = map[string]string{"Linux": "linux", "Darwin": "darwin"}[kernel]
	architecture = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}[machine]
	if system == "" || architecture == "" {
		return "", "", fmt.Errorf("it calls itself %.40q, and agentd runs only on Linux and macOS, on amd64 and arm64", line)
	}
	return system, architecture, nil
}

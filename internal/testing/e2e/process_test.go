package e2e

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// exitPatience is generous for a busy machine, and far below the timeouts that a process might be waiting out.
const exitPatience = 30 * time.Second

// A process runs until it is stopped or the test ends.
type process struct {
	cmd    *exec.Cmd
	log    string
	signal context.CancelFunc
}

func start(t *testing.T, env []string, binary string, args ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()

	ctx, cancel := context.WithCancel(context.Background())
	p := &process{cmd: exec.CommandContext(ctx, binary, args...), log: log.Name(), signal: cancel}
	// Nothing is inherited: a developer's own KAFKA_BROKERS or OTLP endpoint must not be reached.
	p.cmd.Env = append([]string{"STORAGE_DIR=" + t.TempDir()}, env...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	p.cmd.WaitDelay = exitPatience
	require.NoError(t, p.cmd.Start(), "make test-kafka builds the programs")
	t.Cleanup(func() {
		p.stop()
		if t.Failed() {
			t.Logf("%s:\n%s", filepath.Base(binary), p.output(t))
		}
	})
	return p
}

// stop sends SIGTERM and returns the exit code, which is -1 if the process had to be killed.
func (p *process) stop() int {
	p.signal()
	return p.wait()
}

func (p *process) wait() int {
	_ = p.cmd.Wait() // the exit code says all that the error does
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) output(t *testing.T) string {
	t.Helper()
	return readFile(t, p.log)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

var (
	firstPort  = rand.Int64N(10000)
	portsTaken atomic.Int64
)

// freePort stays below the range that the system hands out, so no connection takes it before the process listens.
func freePort() string {
	for {
		port := strconv.FormatInt(10000+(firstPort+portsTaken.Add(1))%10000, 10)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
}

func freeAddr() string { return "127.0.0.1:" + freePort() }

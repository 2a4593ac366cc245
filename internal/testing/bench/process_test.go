package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// A process is a monitor that was given the link as its KAFKA_BROKERS.
type process struct {
	*stage
	cmd *exec.Cmd
	log bytes.Buffer
}

func (s *stage) start(env []string, command ...string) *process {
	addrs := strings.Join(s.link.addrs(), ",")
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], "$KAFKA_BROKERS", addrs)
	}
	p := &process{stage: s, cmd: exec.CommandContext(s.Context(), command[0], command[1:]...)}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(env, "KAFKA_BROKERS="+addrs), &p.log, &p.log
	require.NoError(s, p.cmd.Start())
	return p
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait() // it was killed
	if p.Failed() {
		p.Log(p.log.String())
	}
}

// field returns a number from one of the process's files in /proc, by its place after a label.
func (p *process) field(file, label string, place int) int {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	require.NoError(p, err)
	_, rest, found := strings.Cut(string(text), label)
	require.True(p, found, "%s has exited", p.cmd.Path)
	n, err := strconv.Atoi(strings.Fields(rest)[place])
	require.NoError(p, err)
	return n
}

func (p *process) cpu() time.Duration {
	const user, system, tick = 11, 12, 10 * time.Millisecond
	return time.Duration(p.field("stat", ") ", user)+p.field("stat", ") ", system)) * tick
}

func (p *process) peakMiB() int { return p.field("status", "VmHWM:", 0) >> 10 }

package chart

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
)

// loopback returns an address of its own for a pod or a control plane, so that each can keep its usual ports.
func loopback() string {
	return fmt.Sprintf("127.%d.%d.%d", 1+rand.IntN(254), rand.IntN(256), 1+rand.IntN(254))
}

// A process runs in the background until it is killed.
type process struct {
	cmd *exec.Cmd
	log string
}

// start lets the program inherit nothing, so that it cannot find a developer's own cluster.
func start(dir string, env []string, program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(dir, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{cmd: exec.Command(program, args...), log: log.Name()}
	p.cmd.Env = append([]string{}, env...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	return p, p.cmd.Start()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	_ = p.cmd.Wait()
}

func (p *process) output() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

package kafkatest

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

//go:embed pom.xml
var pom []byte

// jars returns the folder with the jars of the release under test, which Maven fills on first use.
var jars = sync.OnceValues(func() (string, error) { return fetchJars(Version(), pom) })

// ClassPath returns that of the jars that a Maven project names, for a program that needs others than Kafka's.
func ClassPath(t testing.TB, project string) string {
	t.Helper()
	pom, err := os.ReadFile(project)
	require.NoError(t, err)
	dir, err := fetchJars(fmt.Sprintf("%.8x", sha256.Sum256(pom)), pom)
	require.NoError(t, err)
	return filepath.Join(dir, "*")
}

func fetchJars(name string, pom []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "kafka-jars", name)
	marker, project := filepath.Join(dir, ".complete"), filepath.Join(dir, "pom.xml")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(project, pom, 0o644)); err != nil {
		return "", err
	}
	maven := exec.Command("mvn", "--quiet", "--batch-mode", "--file", project,
		"-Dkafka.version="+Version(), "-DoutputDirectory="+dir, "dependency:copy-dependencies")
	if output, err := maven.CombinedOutput(); err != nil {
		return "", fmt.Errorf("fetching the jars of %s with Maven: %w\n%s", project, err, output)
	}
	return dir, os.WriteFile(marker, nil, 0o644)
}

// These JVMs live for minutes, so they trade peak speed for a quick start and little memory.
var jvmFlags = []string{"-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"}

// The shell's input ends when the test binary does, however that ends.
const watchdog = `trap '' INT TERM HUP; read -r _; kill -9 "$0"`

// A Process is a JVM that has Kafka's jars on its class path. It cannot outlive the test binary.
type Process struct {
	process        *os.Process
	stdout, stderr transcript
	exited         chan struct{}
	err            error // set when exited is closed
}

// Java runs one of Kafka's classes, or a single-file Java program, and returns its standard output.
// The arguments are those of the java command: any JVM flags, the class or file, then the program's own.
func Java(t testing.TB, args ...string) string {
	t.Helper()
	p := StartJava(t, args...)
	require.NoError(t, p.wait())
	return p.Output()
}

// StartJava is [Java] in the background. The process is killed when the test ends.
func StartJava(t testing.TB, args ...string) *Process {
	t.Helper()
	RealOnly(t, "it runs a Java program")
	p, err := startJava(args...)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("java %q:\n%s", args, p.Errors())
		}
	})
	return p
}

func startJava(args ...string) (*Process, error) {
	dir, err := jars()
	if err != nil {
		return nil, err
	}
	p := &Process{exited: make(chan struct{})}
	java := exec.Command("java", slices.Concat(jvmFlags, []string{"-cp", filepath.Join(dir, "*")}, args)...)
	java.Stdout, java.Stderr = &p.stdout, &p.stderr
	if err := java.Start(); err != nil {
		return nil, err
	}
	p.process = java.Process
	guard := exec.Command("sh", "-c", watchdog, strconv.Itoa(java.Process.Pid))
	_, err = guard.StdinPipe()
	if err = errors.Join(err, guard.Start()); err != nil {
		return nil, errors.Join(err, java.Process.Kill(), java.Wait())
	}
	go func() {
		defer close(p.exited)
		p.err = java.Wait()
		_ = guard.Process.Kill()
		_ = guard.Wait()
	}()
	return p, nil
}

// Output returns what the process has written to standard output so far.
func (p *Process) Output() string { return p.stdout.String() }

// Errors returns what the process has written to standard error so far.
func (p *Process) Errors() string { return p.stderr.String() }

// Signal sends the process a signal: SIGTERM lets a consumer leave its group.
func (p *Process) Signal(signal os.Signal) error { return p.process.Signal(signal) }

// Kill ends the process at once, if it still runs.
func (p *Process) Kill() {
	_ = p.process.Kill()
	<-p.exited
}

func (p *Process) wait() error {
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Kill()
	}
	if p.err != nil {
		return fmt.Errorf("java: %w\n%s%s", p.err, p.Output(), p.Errors())
	}
	return nil
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// ConsumerGroupsTool returns the class behind kafka-consumer-groups.sh.
func ConsumerGroupsTool() string {
	if AtLeast(3, 8) {
		return "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
	}
	return "kafka.admin.ConsumerGroupCommand"
}

// ConsoleConsumerTool returns the class behind kafka-console-consumer.sh.
func ConsoleConsumerTool() string {
	if AtLeast(3, 8) {
		return "org.apache.kafka.tools.consumer.ConsoleConsumer"
	}
	return "kafka.tools.ConsoleConsumer"
}

package fleet

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const (
	root    = "../../../"
	fetched = root + "_build/fleet/" // by make fleet
	records = fetched + "run/"       // of the last run
)

// A process has no environment but what it is given, so that it cannot reach a developer's own brokers or backend.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	input io.WriteCloser
}

func start(t *testing.T, name string, env []string, program string, args ...string) *process {
	log, err := os.OpenFile(records+name+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(t, err)
	defer log.Close()
	p := &process{t: t, cmd: exec.Command(program, args...)}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append([]string{}, env...), log, log
	p.input, err = p.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start(), "make fleet builds and fetches the programs")
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	_ = p.cmd.Wait()
}

// A consumer is testdata/consumer.py.
type consumer struct{ *process }

// startConsumer starts at the beginning of the log, unless the options say otherwise.
func startConsumer(t *testing.T, broker, group string, from *topic, options ...string) consumer {
	return consumer{start(t, group, []string{"PYTHONPATH=" + fetched + "python"}, "python3",
		slices.Concat([]string{"testdata/consumer.py", broker, group, from.name, "--set=auto.offset.reset=earliest"}, options)...)}
}

// fail sets off the fault that its options name.
func (c consumer) fail() {
	_, err := fmt.Fprintln(c.input)
	require.NoError(c.t, err)
}

func (c consumer) leave() { require.NoError(c.t, c.input.Close()) }

func startJava(t *testing.T, name string, args ...string) *kafkatest.Process {
	p := kafkatest.StartJava(t, slices.Concat([]string{"-Djava.io.tmpdir=" + t.TempDir(), "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"}, args)...)
	t.Cleanup(func() { require.NoError(t, os.WriteFile(records+name+".log", []byte(p.Errors()), 0o600)) })
	return p
}

func writeFile(t *testing.T, format string, args ...any) string {
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}

func startFlink(t *testing.T, broker, group string, from *topic, checkpoints time.Duration) *kafkatest.Process {
	return startJava(t, group, "-cp", fetched+"flink/*", "--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED",
		"testdata/FlinkJob.java", broker, group, from.name, fmt.Sprint(checkpoints.Milliseconds()))
}

func startStreams(t *testing.T, broker, group string, from *topic, guarantee string) *kafkatest.Process {
	return startJava(t, group, "testdata/StreamsApp.java", broker, group, from.name, guarantee)
}

// startFileSink starts a Connect worker, whose sink has the group connect-file.
func startFileSink(t *testing.T, broker string, from *topic) *kafkatest.Process {
	worker := writeFile(t, `bootstrap.servers=%s
listeners=http://127.0.0.1:0
plugin.discovery=service_load
key.converter=org.apache.kafka.connect.storage.StringConverter
value.converter=org.apache.kafka.connect.storage.StringConverter
offset.storage.file.filename=%s/offsets`, broker, t.TempDir())
	sink := writeFile(t, `name=file
connector.class=org.apache.kafka.connect.file.FileStreamSinkConnector
topics=%s
file=%s`, from.name, os.DevNull)
	return startJava(t, "connect-file", "-cp", fetched+"connect/*", "org.apache.kafka.connect.cli.ConnectStandalone", worker, sink)
}

func startMirrorMaker(t *testing.T, source, target string) {
	startJava(t, "mirrormaker", "-cp", fetched+"connect/*", "org.apache.kafka.connect.mirror.MirrorMaker", writeFile(t, `clusters=source,target
source.bootstrap.servers=%s
target.bootstrap.servers=%s
source->target.enabled=true
source->target.sync.group.offsets.enabled=true
plugin.discovery=service_load
replication.factor=1
checkpoints.topic.replication.factor=1
heartbeats.topic.replication.factor=1
offset-syncs.topic.replication.factor=1
offset.storage.replication.factor=1
status.storage.replication.factor=1
config.storage.replication.factor=1`, source, target), "--clusters", "target")
}

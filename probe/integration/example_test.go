package integration

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestTheExampleRuns(t *testing.T) {
	program := filepath.Join(t.TempDir(), "example")
	build := exec.Command("go", "build", "-o", program, "../example")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as `make build` does, to share its compiled packages
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	t.Parallel()
	s := newStage(t, kafkatest.New(t), 0)
	example := exec.CommandContext(t.Context(), program, "-brokers", strings.Join(s.brokers, ","), "-group", s.group, "-topic", s.topic,
		"-listen", "127.0.0.1:0", "-stall-after", "3s")
	log, err := example.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, example.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	get := func() (int, string) {
		response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}

	s.produce(0, 2)
	s.awaitCommit(0, 2)
	code, _ := get()
	assert.Equal(t, http.StatusOK, code)

	s.cluster.Produce(t, s.topic, 0, kafkatest.Records{Count: 1, Value: []byte("hang")})
	s.await("the example fails", func() bool {
		code, body := get()
		return code == http.StatusServiceUnavailable && strings.Contains(body, "(commit 2, end 3)")
	})
	require.NoError(t, example.Process.Signal(os.Interrupt))
	assert.NoError(t, example.Wait())
}

func TestNeitherModuleRequiresTheOther(t *testing.T) {
	for file, unwanted := range map[string]string{
		"../go.mod":    `replace|opentelemetry|kafkalagreceiver v`,
		"../../go.mod": `kafkalagreceiver/probe`,
	} {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NotRegexp(t, unwanted, string(text), file)
	}
}

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const modulePath = "github.com/kafkalagreceiver/kafkalagreceiver"

// requireLagAndTimeLag runs a collector on a backlog that is an hour old.
func requireLagAndTimeLag(t *testing.T, binary, config string) {
	name, addr, oldest := kafkatest.Prefix(), freeAddr(), time.Now().Add(-time.Hour)
	kafka.CreateTopic(t, name, 0)
	kafka.Produce(t, name, 0, kafkatest.Records{Count: 100, At: oldest})
	kafka.Commit(t, name, name, 58)

	env := []string{"KAFKA_BROKERS=" + kafka.Addrs()[0], "METRICS_ENDPOINT=" + addr, "TELEMETRY_PORT=" + freePort()}
	start(t, env, binary, "--config", config, "--config", "yaml:"+watching(name))

	exporter(addr).awaitValue(t, lagSeries, labels{"group": name}, 42)
	exporter(addr).await(t, func(page samples) error {
		found := page.of("kafka_consumer_group_time_lag_seconds", labels{"group": name})
		if len(found) != 1 || (time.Since(oldest)-time.Duration(found[0].value)*time.Second).Abs() > time.Minute {
			return fmt.Errorf("the time lag is %v", found)
		}
		return nil
	})
}

func TestTheUnpackedArchiveReportsLag(t *testing.T) {
	t.Parallel()
	checkout, user := shell{T: t, dir: root}, shell{T: t, dir: t.TempDir()}
	checkout.run("make", "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST_DIR="+user.dir)

	sum, archive, _ := strings.Cut(strings.TrimSpace(readFile(t, user.dir+"/checksums.txt")), "  ")
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(readFile(t, filepath.Join(user.dir, archive))))), sum)
	named := regexp.MustCompile(`^(otelcol-kafkalag_(.+)_` + runtime.GOOS + "_" + runtime.GOARCH + `)\.tar\.gz$`).FindStringSubmatch(archive)
	require.NotNil(t, named, archive)
	user.run("tar", "-xzf", archive)
	user.dir = filepath.Join(user.dir, named[1])

	assert.Equal(t, "otelcol-kafkalag version "+named[2], user.run("./otelcol-kafkalag", "--version"))
	assert.Equal(t, "kafkalag version "+named[2], user.run("./kafkalag", "--version"))
	requireCommandShowsLag(user, "./kafkalag")
	for _, file := range []string{"LICENSE", "deploy/prometheus/alerts.yaml", "deploy/grafana/kafka-lag.json", "docs/install.md"} {
		assert.Equal(t, readFile(t, root+file), readFile(t, filepath.Join(user.dir, file)))
	}
	requireLagAndTimeLag(t, user.dir+"/otelcol-kafkalag", user.dir+"/deploy/collector/direct.yaml")
}

func TestDistRefusesAnUnknownPlatformBeforeItBuildsAny(t *testing.T) {
	t.Parallel()
	for _, platforms := range []string{"linux/amd64,macos/arm64", "linux", ""} {
		dist := t.TempDir() + "/dist"
		output, err := shell{T: t, dir: root}.try("make", "dist", "PLATFORMS="+platforms, "DIST_DIR="+dist)
		require.Error(t, err)
		assert.Contains(t, output, "write one or more of linux/amd64 linux/arm64 darwin/amd64 darwin/arm64")
		assert.NoDirExists(t, dist)
	}
}

// publish commits the checkout's files, changed ones too, to a repository of their own.
func publish(t *testing.T) shell {
	repository := shell{T: t, dir: t.TempDir(), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	repository.run("git", "init", "--initial-branch", "main")
	repository.run("git", "config", "user.name", "test")
	repository.run("git", "config", "user.email", "test@example.com")
	repository.run("git", "--work-tree", absolute(t, root), "add", "--all")
	repository.run("git", "commit", "--message", "All")
	repository.run("git", "reset", "--hard")
	return repository
}

func TestOnlyTheReleasesTagGivesTheBareVersion(t *testing.T) {
	t.Parallel()
	repository := publish(t)
	release := regexp.MustCompile(`version: (\S+)`).FindStringSubmatch(readFile(t, root+"builder-config.yaml"))[1]
	commit := func() string { return repository.run("git", "rev-parse", "--short", "HEAD") }
	version := func() string {
		return regexp.MustCompile(`dist\.version=(\S+)`).FindStringSubmatch(repository.run("make", "--dry-run", "build"))[1]
	}

	assert.Equal(t, release+"-g"+commit(), version())
	repository.run("git", "tag", "v"+release)
	assert.Equal(t, release, version())
	repository.write("doc.go", "")
	assert.Equal(t, release+"-g"+commit()+"-dirty", version())
	repository.run("git", "commit", "--all", "--message", "More")
	assert.Equal(t, release+"-g"+commit(), version())
}

// stranger has an empty folder, and gets the project by its git URL. Its module cache is its own, so that these commits
// never reach the developer's, from which the other modules are read.
func stranger(t *testing.T) shell {
	s := shell{T: t, dir: t.TempDir()}
	s.env = []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + publish(t).dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
		"GIT_ALLOW_PROTOCOL=file", "GOPRIVATE=" + modulePath, "GOSUMDB=off",
		"GOPROXY=file://" + s.run("go", "env", "GOMODCACHE") + "/cache/download," + s.run("go", "env", "GOPROXY"),
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw " + s.run("go", "env", "GOFLAGS"),
	}
	return s
}

func TestOcbBuildsTheReceiverFromItsGitURL(t *testing.T) {
	t.Parallel()
	user := stranger(t)
	// The other components are the distribution's, which are compiled already.
	ours := regexp.MustCompile(`(?s)receivers:\n.*?\n\n`)
	theirs := regexp.MustCompile(`receivers:\n  - gomod: .*\n`).FindString(readFile(t, root+"README.md"))
	require.Contains(t, theirs, modulePath)
	user.write("builder-config.yaml", ours.ReplaceAllLiteralString(readFile(t, root+"builder-config.yaml"), theirs))

	user.run(absolute(t, builderBinary), "--config", "builder-config.yaml")

	assert.NotContains(t, readFile(t, user.dir+"/_build/go.mod"), "=>")
	requireLagAndTimeLag(t, user.dir+"/_build/otelcol-kafkalag", deploy+"collector/prometheus.yaml")
}

func TestGoGetTakesTheProbeAndNothingOfTheCollector(t *testing.T) {
	t.Parallel()
	user := stranger(t)
	user.write("main.go", readFile(t, root+"probe/example/main.go"))
	user.run("go", "mod", "init", "example.com/service")

	user.run("go", "get", modulePath+"/probe")
	user.run("go", "build", ".")

	assert.NotContains(t, readFile(t, user.dir+"/go.mod"), "=>")
	assert.NotContains(t, readFile(t, user.dir+"/go.sum"), "opentelemetry")
}

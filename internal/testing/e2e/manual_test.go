package e2e

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var yamlBlock = regexp.MustCompile("(?s)```ya?ml\n(.*?)```")

// readers has the program that each kind of sample is written for. The first whose pattern fits reads it.
var readers = []struct {
	pattern string
	read    func(t *testing.T, sample string)
}{
	{`gomod:`, readByOcb},
	{`dd-api-key`, pushAsToDatadog},
	{`(?m)^(receivers|processors|exporters|service):`, readByTheCollector},
	{`(?m)^scrape_configs:`, readAsPrometheusConfig},
	{`(?m)^ +rules:`, func(t *testing.T, sample string) { awaitRules(t, startPrometheus(t, freeAddr(), sample)) }},
	{`^livenessProbe:`, readAsPartOfTheExampleDeployment},
}

func TestEveryYAMLSampleOfTheManualLoads(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(root + "docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, root+"README.md") {
		for _, block := range yamlBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			sample := block[1]
			if filepath.Base(page) == "kubernetes.md" || strings.HasPrefix(sample, "scalingModifiers:") {
				continue // internal/testing/chart gives these to helm and an API server
			}
			t.Run(filepath.Base(page), func(t *testing.T) {
				for _, reader := range readers {
					if regexp.MustCompile(reader.pattern).MatchString(sample) {
						reader.read(t, sample)
						return
					}
				}
				t.Fatalf("nothing reads this sample:\n%s", sample)
			})
		}
	}
}

func readByOcb(t *testing.T, sample string) {
	user := shell{T: t, dir: t.TempDir(), env: []string{"dist.output_path=generated"}}
	user.write("builder-config.yaml", sample)
	user.run(absolute(t, builderBinary), "--config", "builder-config.yaml", "--skip-get-modules", "--skip-compilation")

	release := regexp.MustCompile(`debugexporter (\S+)`).FindStringSubmatch(readFile(t, root+"builder-config.yaml"))[1]
	for _, module := range regexp.MustCompile(`gomod: (\S+) (\S+)`).FindAllStringSubmatch(sample, -1) {
		assert.Contains(t, readFile(t, user.dir+"/generated/components.go"), module[1])
		if module[1] != modulePath {
			assert.Equal(t, release, module[2])
		}
	}
}

func readByTheCollector(t *testing.T, sample string) {
	if strings.Contains(sample, "oauth2client:") { // the distribution lacks that extension, so another stands in
		sample = regexp.MustCompile(`oauth2client:\n(    .*\n)+`).ReplaceAllString(sample, "health_check:\n")
		sample = strings.ReplaceAll(sample, "oauth2client", "health_check")
	}
	sample = strings.ReplaceAll(sample, "/etc/kafka/client.properties", os.DevNull) // validate reads it
	env := []string{"KAFKA_BROKERS=127.0.0.1:9092", "KAFKA_PASSWORD=secret", "KAFKALAG_TOKEN=secret", "SHARD_INDEX=2", "REPLICA=a"}
	p := start(t, env, collectorBinary, "validate", "--config", deploy+"collector/prometheus.yaml", "--config", "yaml:"+sample)
	assert.Zero(t, p.wait(), sample)
}

func readAsPrometheusConfig(t *testing.T, sample string) {
	user, p := shell{T: t, dir: t.TempDir()}, &prometheus{addr: freeAddr()}
	user.write("prometheus.yml", strings.ReplaceAll(sample, "127.0.0.1:8889", freeAddr()))
	user.write("alerts.yaml", readFile(t, deploy+"prometheus/alerts.yaml"))
	p.start(t, user.dir)
	awaitRules(t, p)
}

func awaitRules(t *testing.T, p *prometheus) {
	var loaded struct{ Groups []struct{ Name string } }
	kafkatest.Await(t, func(ctx context.Context) (err error) {
		loaded, err = ask[struct{ Groups []struct{ Name string } }](ctx, p, "rules", nil)
		return err
	})
	assert.NotEmpty(t, loaded.Groups)
}

// internal/testing/chart gives the whole Deployment to an API server.
func readAsPartOfTheExampleDeployment(t *testing.T, sample string) {
	require.NoError(t, yaml.Unmarshal([]byte(sample), &yaml.Node{}))
	words := func(text string) string {
		return strings.Join(strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(text, "")), " ")
	}
	assert.Contains(t, words(readFile(t, root+"probe/example/deployment.yaml")), words(sample))
}

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const (
	listedGroups = `[...document.querySelectorAll("tbody th")].map((name) => name.firstChild.textContent).join(" | ")`
	pageWidth    = `document.documentElement.scrollWidth`
	otherHosts   = `performance.getEntriesByType("resource").map((entry) => entry.name).filter((url) => !url.startsWith(location.origin + "/"))`
)

// The cluster is a fake, since Kafka itself would mend the name that is not UTF-8.
func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	fake := startFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "orders", "quiet"))
	client := connect(t, fake)
	const script = `<img src=x onerror=alert(1)><script>alert("2")</script>`
	names := []string{"..", script, "a/b?c=100%", `"bad\xff"`, strings.Repeat("long", 60)}
	for _, name := range names {
		commitZero(t, client, strings.Replace(name, `"bad\xff"`, "bad\xff", 1), "quiet", 1)
	}
	commitZero(t, client, "worker", "orders", 1)
	addr := freeAddr()
	serve := func(delay string) *collector {
		c := startCollector(t, "prometheus.yaml", fake.ListenAddrs(),
			"receivers: {kafka_lag: {collection_interval: 1s, stall_after: 2s, initial_delay: "+delay+", http: {endpoint: '"+addr+"'}}}")
		c.metrics.await(t, func(samples) error {
			_, err := kafkatest.Get(t.Context(), "http://"+addr)
			return err
		})
		return c
	}
	b := startBrowser(t)

	// One open page follows the receiver from before its first scrape, through a restart, to a consumer that stops.
	waiting := serve("24h")
	b.open("http://" + addr)
	b.eval("window.loadedOnce = true")
	b.awaitText("The first scrape has not ended yet")
	waiting.stop()
	b.awaitText("The receiver does not answer")
	serve("0s")
	b.await(listedGroups, strings.Join(names, " | ")+" | worker")
	assert.NotContains(t, b.eval("document.body.innerText"), "does not answer")
	assert.NotEmpty(t, b.complaints(), "the console misses the failed requests")

	require.NoError(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "orders"}).FirstErr())
	b.await(listedGroups, "worker | "+strings.Join(names, " | "))
	b.awaitText("✖ Stopped")
	assert.Equal(t, phoneWidth, b.eval(pageWidth))
	b.await(`document.querySelector(".skew .troubled").getBoundingClientRect().height > 20`, "true")

	b.press("input[type=search]", "SCRIPT")
	b.await(listedGroups, script)
	assert.Equal(t, "SCRIPT ?q=SCRIPT true", b.eval(`[document.activeElement.value, location.search, window.loadedOnce].join(" ")`))
	assert.Empty(t, b.eval(otherHosts))

	b.eval(`(document.activeElement.blur(), getSelection().selectAllChildren(document.querySelector("tbody th")))`)
	b.awaitText("Paused while text is selected")

	for _, name := range names {
		b.open("http://" + addr)
		b.eval(`[...document.links].find((link) => link.textContent === ` + quote(name) + `).click()`)
		b.await(`document.querySelector("h2")?.textContent`, name)
		assert.Equal(t, phoneWidth, b.eval(pageWidth))
	}
	assert.Empty(t, b.complaints())
}

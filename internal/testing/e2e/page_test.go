package e2e

import (
	"net/http"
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
			"receivers: {kafka_lag: {collection_interval: 1s, stall_after: 2s, groups: [{name: worker}], initial_delay: "+delay+", http: {endpoint: '"+addr+"'}}}")
		c.metrics.await(t, func(samples) error {
			_, err := kafkatest.Get(t.Context(), "http://"+addr)
			return err
		})
		return c
	}
	b := startBrowser(t, phone)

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
	b.await(`document.querySelector(".cause")?.getBoundingClientRect().bottom < innerHeight`, "true")
	assert.Equal(t, "worker", b.eval(`((card) => document.elementFromPoint(card.right - 2, card.bottom - 2).textContent)(document.querySelector("tbody tr").getBoundingClientRect())`),
		"the card's far corner is its link")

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
	b.open("http://" + addr + "?group=worker")
	assert.Equal(t, "true", b.eval(`document.querySelector(".incident").getBoundingClientRect().bottom < innerHeight`))
	for _, query := range []string{"?group=worker", b.eval(`document.querySelector(".incident a").search`), "?view=incidents", "?view=report"} {
		b.open("http://" + addr + query)
		assert.Equal(t, phoneWidth, b.eval(pageWidth), query)
	}
	assert.Empty(t, b.complaints())
}

func TestTheRefreshSwallowsNoClickSelectionOrFocus(t *testing.T) {
	t.Parallel()
	fake := startFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "orders", "quiet"))
	client := connect(t, fake)
	commitZero(t, client, "idler", "quiet", 1)
	commitZero(t, client, "worker", "orders", 1)
	addr := freeAddr()
	c := startCollector(t, "prometheus.yaml", fake.ListenAddrs(),
		"receivers: {kafka_lag: {collection_interval: 1s, stall_after: 2s, groups: [{name: worker}], http: {endpoint: '"+addr+"'}}}")
	c.metrics.awaitValue(t, lagSeries, labels{"group": "worker"}, 0)
	b := startBrowser(t, laptop)
	b.open("http://" + addr)
	b.await(listedGroups, "idler | worker")
	const focused, worker = `document.activeElement.textContent`, `a[href="?group=worker"]`

	// The keyboard reaches a group, and stays on it while its row moves to the top.
	for range 20 {
		if b.eval(focused) != "worker" {
			b.key(tab)
		}
	}
	require.NoError(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "orders"}).FirstErr())
	b.awaitText("Page Stuck")
	assert.Equal(t, "worker | idler", b.eval(listedGroups))
	assert.Equal(t, "worker", b.eval(focused))

	// Most of the time a button is down, and the last click outlasts two refreshes.
	b.eval(`(window.clicks = 0, window.onclick = (event) => { event.preventDefault(); clicks += event.target.matches(` + quote(worker) + `) })`)
	for range 59 {
		b.mouse(worker, buttonDown, pause(60), buttonUp)
	}
	b.mouse(worker, buttonDown, pause(2500), buttonUp)
	assert.Equal(t, "60", b.eval("(window.onclick = null, clicks)"))

	// A double click selects a word of a figure that changes in every scrape.
	b.eval("getSelection().removeAllRanges()")
	b.mouse(`td[data-label="Time lag"] small`, buttonDown, buttonUp, buttonDown, buttonUp)
	selected := b.eval("getSelection()")
	require.NotEmpty(t, selected)
	b.awaitText("Paused while text is selected")
	b.await(`document.body.className`, "old")
	assert.Equal(t, selected, b.eval("getSelection()"))

	// A status that is chosen before any refresh keeps what was typed, and further typing keeps the status.
	b.eval(`(getSelection().removeAllRanges(), filter.elements.q.value = "work", filter.elements.q.dispatchEvent(new Event("input")), document.querySelector('a[data-key="Stopped"]').click())`)
	b.await("location.search", "?status=stopped&q=work")
	b.press("input[type=search]", "x")
	b.awaitText("No group fits the filter")
	assert.Contains(t, b.eval("location.search"), "status=stopped")

	// Back, after two filters, has the fields of the first.
	b.open("http://" + addr + "?topic=orders")
	b.eval(`filter.elements.topic.value = ""`)
	b.press("input[name=topic]", "quiet"+enter)
	b.await(listedGroups, "idler")
	b.send(http.MethodPost, "/back", "{}")
	b.await(listedGroups+` + " " + filter.elements.topic.value`, "worker orders")

	b.open("http://" + addr)
	b.press(worker, enter)
	b.awaitText("What to do:")
	assert.Equal(t, "true", b.eval(`document.querySelector(".graph path.first").getBoundingClientRect().height > 20`))
	assert.Empty(t, b.complaints())

	// Once the receiver is gone, nothing is green.
	b.open("http://" + addr)
	const colour = `getComputedStyle(document.querySelector(".verdict.good")).color === getComputedStyle(document.querySelector("small")).color`
	assert.Equal(t, "false", b.eval(colour))
	c.stop()
	b.awaitText("The receiver does not answer. This is the page as it was at")
	assert.Equal(t, "true 0.6", b.eval(`[`+colour+`, getComputedStyle(report).opacity].join(" ")`))
}

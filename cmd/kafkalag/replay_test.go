package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// In the shop, billing is gone from 14:10 to 14:56, one partition of indexer stands from 19:30 to 20:04, and archiver
// runs every hour.
const shop = "../../testdata/recordings/shop.csv"

// paged returns the group and the hour of each page.
func paged(t *testing.T, args ...string) (pages []string) {
	r := kafkalag(t, append([]string{"replay", shop, "--json"}, args...)...)
	require.Zero(t, r.status, r.stderr)
	var answer struct{ Incidents []history.Incident }
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &answer))
	require.NotNil(t, answer.Incidents)
	for _, i := range answer.Incidents {
		for _, page := range i.Pages {
			pages = append(pages, strings.TrimSpace(fmt.Sprint(i.Team, " ", i.Group, " ", page.From.Hour())))
		}
	}
	return pages
}

func replayConfig(t *testing.T, keys string) string {
	path := filepath.Join(t.TempDir(), "collector.yaml")
	require.NoError(t, os.WriteFile(path, []byte("receivers: {kafka_lag: {habits_file: /not/yet, "+keys+"}}"), 0o600))
	return path
}

func TestReplayShowsThePagesOfItsTimeAndConfig(t *testing.T) {
	assert.Equal(t, []string{"billing 14", "indexer 19"}, paged(t))
	assert.Equal(t, []string{"indexer 19"}, paged(t, "--since", "2026-03-02T16:00:00Z"))
	assert.Empty(t, paged(t, "--until", "2026-03-02T13:00:00+01:00"))
	assert.Equal(t, []string{"money billing 14"}, paged(t, "--config", replayConfig(t, "teams: [{name: money, match: ^bill}], groups: [{name: indexer, page: false}]")))
	assert.Equal(t, []string{"indexer 19"}, paged(t, "--config", replayConfig(t, "group_match: ^ind, stall_after: 30s")))
}

func TestOffHoursHoldAPageBack(t *testing.T) {
	resting := func(end string) []string {
		return paged(t, "--config", replayConfig(t, `groups: [{name: billing, off_hours: [{times: [{start_time: "15:00", end_time: "`+end+`"}], location: Europe/Berlin}]}]`))
	}
	assert.Equal(t, []string{"indexer 19"}, resting("16:00"))
	assert.Equal(t, []string{"billing 14", "indexer 19"}, resting("15:30"), "it is still gone when its rest ends")
}

func TestReplayReadsWellAndShowsProgressOnlyOnATerminal(t *testing.T) {
	r := kafkalag(t, "replay", shop)
	assert.Regexp(t, `^2 pages and \d+ warnings? in 1d\.\nThe history runs from 2026-03-02 00:00 to 2026-03-03 00:00 UTC, with a scrape every 2m\.`, r.stdout)
	assert.Regexp(t, `Mon 2026-03-02 14:1\d  billing: stuck for 4\dm, cause members_gone`, r.stdout)
	assert.Regexp(t, `(?m)^archiver +(5\dm|1h\w*) +\dh\w* +Mon 2026-03-02 23:04$`, r.stdout)
	assert.Regexp(t, `(?m)^billing +\w+ +\dm\w* +Tue 2026-03-03 00:00$`, r.stdout)
	assert.Contains(t, r.stdout, "It has no owners")
	assert.Contains(t, kafkalag(t, "replay", shop, "--config", replayConfig(t, "groups: [{name: billing, page: false}]")).words(), "billing its entry says page: false")
	assert.Empty(t, r.stderr)

	var stdout, stderr strings.Builder
	require.Zero(t, run(t.Context(), []string{"replay", shop}, output{Writer: &stdout}, output{Writer: &stderr, terminal: true}))
	assert.Equal(t, r.stdout, stdout.String())
	assert.Regexp(t, `^Replaying.*\r\x1b\[K$`, stderr.String())
}

func TestSaveLeavesOutOpenIncidentsAndKeepsTheOldFileOnAnError(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "habits.json.gz")
	assert.Equal(t, []string{"billing 14"}, paged(t, "--save", path, "--until", "2026-03-02T14:30:00Z"))
	kafkalag(t, "replay", shop, "--save", path, "--since", "2026-04-01").assertFailed(t, exitError, "fewer than two scrapes")

	habits, err := saved.ReadHabits(path)
	require.NoError(t, err)
	state, err := saved.Decode(habits)
	require.NoError(t, err)
	assert.Len(t, state.Groups, 3)
	text, err := json.Marshal(state)
	require.NoError(t, err)
	assert.NotContains(t, string(text), `"stuck"`)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestReplaysMistakesAreOneLine(t *testing.T) {
	dir := t.TempDir()
	zoneless := filepath.Join(dir, "a.csv")
	require.NoError(t, os.WriteFile(zoneless, []byte("time,group,topic,partition,committed,end\n2026-03-02 00:00,g,t,0,1,2\n"), 0o600))
	for want, args := range map[string][]string{
		"name one history":          {},
		"a.csv: row 2: time":        {zoneless},
		"it is a folder":            {dir},
		"write --prometheus URL":    {"http://127.0.0.1:1"},
		"are for --prometheus":      {shop, "--match", "a=b"},
		"such as 7d":                {shop, "--since", "7"},
		"not before --until":        {shop, "--since", "1d", "--until", "2d"},
		"would overwrite":           {zoneless, "--save", zoneless},
		"cannot write to":           {shop, "--save", filepath.Join(dir, "no", "habits")},
		"groups[0]":                 {shop, "--config", replayConfig(t, "groups: [{page: false}]")},
		"max_partitions":            {shop, "--config", replayConfig(t, "max_partitions: 2")},
		"is not an address":         {"--prometheus", "http://me:hunter2/@127.0.0.1:1"},
		"is not a name and a value": {"--prometheus", "127.0.0.1:1", "--header", "hunter2"},
		"label matchers":            {"--prometheus", "127.0.0.1:1", "--match", "prod"},
	} {
		kafkalag(t, append([]string{"replay"}, args...)...).assertFailed(t, exitError, want)
	}
}

func TestReplayLogsInToPrometheus(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if password != "hunter2" && r.Header.Get("Authorization") != "Bearer hunter2" || r.Header.Get("X-Scope-OrgID") != "shop" || r.URL.Path != "/mimir/api/v1/series" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"status":"success","data":[]}`)
	}))
	defer server.Close()
	ask := func(login string) result {
		return kafkalag(t, "replay", "--prometheus", login+server.Listener.Addr().String()+"/mimir/", "--header", "X-Scope-OrgID: shop")
	}
	t.Setenv(tokenVariable, "")
	ask("").assertFailed(t, exitError, "wants a login")
	ask("me:hunter2@").assertFailed(t, exitError, "it has no offsets")
	t.Setenv(tokenVariable, "hunter2")
	ask("").assertFailed(t, exitError, "it has no offsets")
}

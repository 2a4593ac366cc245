package prometheus

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// These tests are of what is made of the answers. internal/testing/e2e gives the queries to a real Prometheus.

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

const (
	commitName = "kafka_consumergroup_current_offset"
	endName    = "kafka_topic_partition_current_offset"
)

// A series has a sample in each minute for which its value is not absent.
type series struct {
	labels model.LabelSet
	value  func(minute int64) int64
}

// exporter has one commit and one end, which are both the value.
func exporter(labels model.LabelSet, value func(int64) int64) []series {
	log := model.LabelSet{"topic": "orders", "partition": "0"}.Merge(labels)
	return []series{
		{log.Merge(model.LabelSet{"__name__": commitName, "consumergroup": "billing"}), value},
		{log.Merge(model.LabelSet{"__name__": endName}), value},
	}
}

func during(from, to int64, value func(int64) int64) func(int64) int64 {
	return func(minute int64) int64 {
		if minute < from || minute >= to {
			return absent
		}
		return value(minute)
	}
}

func steady(minute int64) int64 { return 1000 + 100*minute }

var nameInQuery = regexp.MustCompile(`__name__="(.*?)"`)

func fake(all []series) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		minuteOf := func(key string) int64 {
			seconds, _ := strconv.ParseFloat(r.FormValue(key), 64)
			return (int64(seconds) - monday.Unix()) / 60
		}
		from, to := minuteOf("start"), minuteOf("end")
		if r.FormValue("time") != "" {
			from, to = minuteOf("time")-24*60, minuteOf("time")
		}
		sets, matrix := []model.LabelSet{}, model.Matrix{}
		for _, s := range all {
			stream := &model.SampleStream{Metric: model.Metric(s.labels)}
			for minute := max(from, 0); minute <= to; minute++ {
				if value := s.value(minute); value != absent {
					stream.Values = append(stream.Values, model.SamplePair{Timestamp: model.TimeFromUnix(monday.Unix() + 60*minute), Value: model.SampleValue(value)})
				}
			}
			if name := nameInQuery.FindStringSubmatch(r.FormValue("query")); stream.Values != nil && name == nil {
				sets = append(sets, s.labels)
			} else if stream.Values != nil && name[1] == string(s.labels["__name__"]) {
				matrix = append(matrix, stream)
			}
		}
		data, _ := json.Marshal(sets)
		if r.FormValue("query") != "" {
			data, _ = json.Marshal(matrix)
			data = fmt.Appendf(nil, `{"resultType":"matrix","result":%s}`, data)
		}
		fmt.Fprintf(w, `{"status":"success","data":%s}`, data)
	}
}

type reading struct{ commit, end lag.Maybe[int64] }

// read returns the one commit and end of each minute that has a scrape.
func read(t *testing.T, handler http.Handler, minutes int64, match ...matcher) (map[int64]reading, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	all := map[int64]reading{}
	for scrape, err := range History(t.Context(), Options{Address: server.URL, Match: match, Since: monday.Add(-time.Minute), Until: monday.Add(time.Duration(minutes-1) * time.Minute)}) {
		if err != nil {
			return nil, err
		}
		var r reading
		for _, row := range scrape.Rows {
			r = reading{lag.Larger(r.commit, row.Committed), lag.Larger(r.end, row.End)}
		}
		minute := int64(scrape.At.Sub(monday) / time.Minute)
		require.NotContains(t, all, minute)
		all[minute] = r
	}
	return all, nil
}

func both(value int64) reading { return reading{lag.Known(value), lag.Known(value)} }

func TestEachStepComesOnceThroughPagesGapsAndNewPods(t *testing.T) {
	const minutes = 4 * 24 * 60
	got, err := read(t, fake(append(
		exporter(model.LabelSet{"instance": "a", "pod": "a"}, during(0, 1000, steady)),
		exporter(model.LabelSet{"instance": "b", "pod": "b"}, during(3000, minutes, steady))...)), minutes)
	require.NoError(t, err)
	require.Len(t, got, minutes-2000)
	for minute, r := range got {
		require.Equal(t, both(steady(minute)), r, minute)
	}
}

func TestAReplicaThatIsBehindTakesNothingBack(t *testing.T) {
	got, err := read(t, fake(append(
		exporter(model.LabelSet{"instance": "a"}, func(m int64) int64 { return during(0, 10, func(int64) int64 { return steady(m) })(m % 12) }),
		exporter(model.LabelSet{"instance": "b"}, func(m int64) int64 { return steady(m) - 150 })...)), 100)
	require.NoError(t, err)
	require.Len(t, got, 100)
	for m := range int64(99) {
		require.GreaterOrEqual(t, got[m+1].commit.Or(-1), got[m].commit.Or(0), m)
		require.GreaterOrEqual(t, got[m+1].end.Or(-1), got[m].end.Or(0), m)
	}
}

func TestARewindThatTheReplicasSeeIsKept(t *testing.T) {
	rewound := func(m int64) int64 { return steady(m % 50) }
	got, err := read(t, fake(append(exporter(model.LabelSet{"instance": "a"}, rewound), exporter(model.LabelSet{"instance": "b"}, rewound)...)), 100)
	require.NoError(t, err)
	assert.Equal(t, both(steady(0)), got[50])
}

func TestLagGivesWhatAMonitorLeavesOut(t *testing.T) {
	seven := func(int64) int64 { return 7 }
	for want, all := range map[reading][]series{
		{lag.Known(steady(5) - 7), lag.Known(steady(5))}: {
			{model.LabelSet{"__name__": "kminion_kafka_topic_partition_high_water_mark", "topic_name": "orders", "partition_id": "0"}, steady},
			{model.LabelSet{"__name__": "kminion_kafka_consumer_group_topic_partition_lag", "group_id": "billing", "topic_name": "orders", "partition_id": "0"}, seven},
		},
		{lag.Known(steady(5)), lag.Known(steady(5) + 7)}: {
			{model.LabelSet{"__name__": "kafka_consumer_group_offset_ratio", "group": "billing", "topic": "orders", "partition": "0"}, steady},
			{model.LabelSet{"__name__": "kafka_consumer_group_lag_ratio", "group": "billing", "topic": "orders", "partition": "0"}, seven},
		},
	} {
		got, err := read(t, fake(all), 10)
		require.NoError(t, err)
		assert.Equal(t, want, got[5])
	}
}

func TestClustersAreNeverMixed(t *testing.T) {
	other := func(m int64) int64 { return 500 + 20*m }
	for name, c := range map[string]struct {
		ours, theirs model.LabelSet
		a, b         func(int64) int64
		want         string
	}{
		"by their label":      {model.LabelSet{"cluster": "eu", "pod": "a"}, model.LabelSet{"cluster": "us", "pod": "b"}, steady, steady, `differ in cluster ["eu" "us"]: choose one, as with --match 'cluster="eu"'`},
		"by their offsets":    {model.LabelSet{"instance": "a"}, model.LabelSet{"instance": "b"}, steady, other, `instance ["a" "b"]`},
		"by their topics":     {model.LabelSet{"job": "a"}, model.LabelSet{"job": "b", "topic": "clicks"}, steady, steady, `job ["a" "b"]`},
		"one after the other": {model.LabelSet{"site": "a"}, model.LabelSet{"site": "b"}, during(0, 50, steady), during(60, 100, other), `site ["a" "b"]`},
		"on different days":   {model.LabelSet{"site": "a"}, model.LabelSet{"site": "b"}, during(0, 1400, steady), during(3000, 3100, other), `site ["a" "b"]`},
	} {
		_, err := read(t, fake(append(exporter(c.ours, c.a), exporter(c.theirs, c.b)...)), 4000)
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestShardsAndARenamedClusterAreOne(t *testing.T) {
	first, second := exporter(model.LabelSet{"pod": "0"}, steady), exporter(model.LabelSet{"pod": "1", "topic": "clicks"}, steady)
	first[1].labels["shard"], second[1].labels["shard"] = "0", "1"
	_, err := read(t, fake(append(first, second...)), 10)
	assert.NoError(t, err)

	renamed := append(exporter(model.LabelSet{"cluster": "old"}, during(0, 5, steady)), exporter(model.LabelSet{"cluster": "new"}, during(5, 10, steady))...)
	got, err := read(t, fake(renamed), 10, matcher{"cluster", "=~", "old|new"})
	assert.NoError(t, err)
	assert.Len(t, got, 10)
}

func TestAnAnswerThatIsNotWholeIsAnError(t *testing.T) {
	for want, c := range map[string]struct {
		status int
		body   string
	}{
		"may be partial: store down":        {200, `{"status":"success","warnings":["store down"],"data":{"resultType":"matrix","result":[]}}`},
		"refused a query: too many samples": {422, `{"status":"error","errorType":"execution","error":"too many\nsamples"}`},
		"refused a query: server error":     {502, "<html>\n</html>"},
		"cut short":                         {200, `{"status":"success","data":{"resultType":"matrix","result":[`},
		"wants a login":                     {401, ""},
	} {
		good := fake(exporter(nil, steady))
		_, err := read(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("step") == "" || r.FormValue("start") < strconv.FormatInt(monday.Add(day).Unix(), 10) {
				good(w, r)
				return
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}), 3000)
		assert.ErrorContains(t, err, want)
	}
}

func TestCommitsWithoutEndsAreNoHistory(t *testing.T) {
	_, err := read(t, fake(exporter(nil, steady)[:1]), 10)
	assert.ErrorIs(t, err, ErrNoSeries)
}

func TestAMatchIsReadAsPeopleTypeIt(t *testing.T) {
	want := Match{{"cluster", "=", "prod"}, {"consumergroup", "=~", `a\.b`}}
	for _, text := range []string{`{cluster="prod", consumergroup=~"a\\.b"}`, `cluster=prod,consumergroup=~a\.b`, ` cluster = 'prod' , consumergroup=~'a\.b', `} {
		got, err := ParseMatch(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	assert.Equal(t, `{__name__="end",cluster="prod"}`, metric{monitor: monitors[0], name: "end", tells: ends}.selector(want), "an end has no group")
	for _, text := range []string{"", "prod", `cluster="prod`, `up{a="b"}`} {
		_, err := ParseMatch(text)
		assert.Error(t, err, text)
	}
}

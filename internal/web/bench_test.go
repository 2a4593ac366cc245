package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// BenchmarkAnswers has 5,000 groups of 100 partitions, the default max_partitions. It leaves out the rests between turns.
func BenchmarkAnswers(b *testing.B) {
	report := &lag.Report{Up: true}
	for g := range 5000 {
		partitions := make([]lag.PartitionLag, 100)
		for p := range partitions {
			partitions[p] = standing(lag.OK, int64(g*p%997), time.Second)
		}
		if g%10 == 0 {
			partitions[g%97] = standing(lag.Stalled, 1e6, time.Duration(g)*time.Minute)
		}
		report.Groups = append(report.Groups, group(fmt.Sprintf("service-%04d", g), partitions...))
		report.Groups[g].DesiredReplicas = lag.Known[int64](3)
	}
	s := emptyStage()
	request := func(target string) *http.Request { return httptest.NewRequest(http.MethodGet, target, nil) }
	for _, route := range []struct {
		name string
		make func() answer
	}{
		{"publish", func() answer { s.Publish(report); return answer{} }},
		{"first page", func() answer { s.Publish(report); return s.page(request("/")) }},
		{"page", func() answer { return s.page(request("/")) }},
		{"filtered page", func() answer { return s.page(request("/?q=service-4")) }},
		{"group page", func() answer { return s.page(request("/?group=service-4000")) }},
		{"list", func() answer { return s.groupsJSON(request("/api/v1/groups")) }},
		{"group", func() answer { return s.about("service-4000", s.groupJSON) }},
		{"scale", func() answer { return s.about("service-4000", s.scaleJSON) }},
	} {
		b.Run(route.name, func(b *testing.B) {
			s.Publish(report)
			size := len(route.make().body)
			for b.Loop() {
				route.make()
			}
			b.ReportMetric(float64(size), "bytes")
		})
	}
}

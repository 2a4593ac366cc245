package series

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

func TestAnIncidentLinksToItsGroup(t *testing.T) {
	links := func(page, group string) (found []string) {
		for _, m := range WithLinks(Metrics(metadata.NewDefaultMetricsBuilderConfig(), "prod", lag.Shard{}), page) {
			(&Cursor{Visit: func(p *Point) {
				for i, key := range m.Keys {
					if key.Name == "url" {
						found = append(found, p.Attributes[i].Text)
					}
				}
			}}).Group(m, &lag.GroupReport{Name: group, Incident: &lag.Incident{}})
		}
		return found
	}
	assert.Equal(t, []string{"https://a/lag/?group=b%26page%3D2+%23%22%3C%FF"}, links("https://a/lag", "b&page=2 #\"<\xff"))
	assert.Equal(t, []string{"https://a/"}, links("https://a/", strings.Repeat("é", 100)))
	assert.Empty(t, links("", "b"))
}

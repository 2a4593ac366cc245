package series

import (
	"net/url"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// longestLink keeps a point as small as the shipped batches need it to be.
const longestLink = 500

// WithLinks gives incidents the attribute url, which leads to their group or topic on the status page at that address.
// Without an address it changes nothing.
func WithLinks(metrics []*Metric, page string) []*Metric {
	for _, m := range metrics {
		if page != "" && m.Name == "kafka.topic.incident" {
			m.Constants = append(m.Constants, Constant{Key{"url", pcommon.ValueTypeStr}, text(strings.TrimSuffix(page, "/") + "/#topics")})
		}
		if page == "" || m.Name != "kafka.consumer_group.incident" {
			continue
		}
		place, read := len(m.Keys), m.group
		m.Keys = append(m.Keys, Key{"url", pcommon.ValueTypeStr})
		m.group = func(c *Cursor, g *lag.GroupReport) {
			if g.Incident != nil {
				c.point.Attributes[place] = text(groupURL(page, g.Name))
				read(c, g)
			}
		}
	}
	return metrics
}

// groupURL leads to a group's page, or to the list of groups if its name is too long.
func groupURL(page, group string) string {
	page = strings.TrimSuffix(page, "/") + "/" // the page's own links are relative
	if link := page + "?group=" + url.QueryEscape(group); len(link) <= longestLink {
		return link
	}
	return page
}

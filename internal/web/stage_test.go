package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

const interval = 15 * time.Second

// A stage is a site with a manual clock.
type stage struct {
	*Site
	now lag.Moment
}

func emptyStage() *stage {
	s := &stage{now: lag.Moment{Wall: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}}
	s.Site = NewSite("prod", lag.Shard{}, interval, func() lag.Moment { return s.now })
	return s
}

// Publish gives each group its status, as the engine does.
func (s *stage) Publish(report *lag.Report) {
	judged := *report
	judged.Groups = slices.Clone(report.Groups)
	for i := range judged.Groups {
		judged.Groups[i].Status = verdict.GroupStatus(&judged.Groups[i])
	}
	s.History().Add(&judged, s.now, func(string) bool { return false })
	s.Site.Publish(&judged)
}

func stageOf(groups ...lag.GroupReport) *stage {
	s := emptyStage()
	s.Publish(&lag.Report{Up: true, Groups: groups})
	return s
}

func (s *stage) ask(method, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequest(method, target, nil))
	return response
}

func (s *stage) get(target string) *httptest.ResponseRecorder { return s.ask(http.MethodGet, target) }

var tag = regexp.MustCompile(`<[^>]*>`)

// read returns a page's words, with one space between each.
func (s *stage) read(target string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(s.get(target).Body.String(), " "))), " ")
}

// find returns what the pattern's group matches in a page's source, each time.
func (s *stage) find(target, pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.get(target).Body.String(), -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (s *stage) listed(target string) []string {
	return s.find(target, `<th scope="row"><a href="[^"]*">([^<]*)</a>`)
}

func group(name string, partitions ...lag.PartitionLag) lag.GroupReport {
	g := lag.GroupReport{Name: name, Policy: lag.Policy{DelayTarget: time.Minute}, State: lag.Stable, Protocol: lag.Classic, Members: lag.Known[int64](1)}
	g.Outlook.PagesAfter = lag.Known(4 * time.Minute)
	for i := range partitions {
		partitions[i].Index = int32(i)
	}
	if len(partitions) > 0 {
		g.Topics = []lag.GroupTopic{{Name: "orders", Partitions: lag.Pack(partitions...)}}
	}
	return g
}

func standing(status lag.Status, unread int64, timeLag time.Duration) lag.PartitionLag {
	return lag.PartitionLag{Status: status, Backlog: lag.Known(lag.Backlog{Unread: unread}), TimeLag: lag.Known(timeLag)}
}

var (
	caughtUp   = standing(lag.OK, 0, 0)
	unreadable = lag.PartitionLag{Status: lag.Unknown}
)

// awkwardNames maps a group's name to how the page shows it.
var awkwardNames = map[string]string{
	"<script>alert(1)</script>": "<script>alert(1)</script>",
	`"quoted" 'twice' & <b>`:    `"quoted" 'twice' & <b>`,
	"a/b":                       "a/b",
	"a%2Fb":                     "a%2Fb",
	"a//b/../c/":                "a//b/../c/",
	"a":                         "a",
	"a/scale":                   "a/scale",
	"a/history":                 "a/history",
	"history":                   "history",
	"scale":                     "scale",
	"/":                         "/",
	".":                         ".",
	"..":                        "..",
	"100%":                      "100%",
	"what?q=1#x+y;z":            "what?q=1#x+y;z",
	"заказы":                    "заказы",
	"a ":                        `"a "`,
	"bad\xff":                   `"bad\xff"`,
	"bad\xfe":                   `"bad\xfe"`,
	"line\r\nSet-Cookie: a=b":   `"line\r\nSet-Cookie: a=b"`,
	"mirror\u202e\x00":          `"mirror\u202e\x00"`,
}

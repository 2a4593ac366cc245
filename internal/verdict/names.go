package verdict

import (
	"regexp"
	"strings"
)

var (
	console = regexp.MustCompile(`^(console-consumer-\d+|console-share-consumer(-\d+)?)$`)
	helper  = regexp.MustCompile(`^(cg-control-|spark-kafka-source-|kafka-supervisor-)|_offset_consumer_|-(schemahistory|dbhistory)$`)
	// A UUID, a long hexadecimal number, or the end of a Kubernetes pod's name.
	random = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}|-[2-9b-df]{8,10}-[2-9b-df-hj-np-tv-xz]{5}$`)
	// A part of a name that tells deployments of one service apart: a version, a colour, a date or a commit's hash.
	variant   = regexp.MustCompile(`^(v?\d+|v[a-z]|rc\d+|blue|green|red|black|canary|old|new|next|[a-f]*\d[0-9a-f]{5,}|[0-9a-f]{5,}\d[a-f]*)$`)
	version   = regexp.MustCompile(`v\d+$`)
	separator = regexp.MustCompile(`[-_.:/ ]+`)
	// What clients call themselves unless they are told otherwise.
	defaultClientID = regexp.MustCompile(`(?i)^(|rdkafka|sarama|kgo|kafkajs|kafka-go|ruby-kafka|karafka|(console-)?consumer(-\d+)?|(aio)?kafka-(python-)?\d.*|.*\(github.com/segmentio/kafka-go\))$`)
)

// A name is what a group's name tells of it.
type name struct {
	console, helper, random bool
	stem                    string // without what differs between two deployments
}

func (h *hearing) named() *name { return h.nameOf(h.Name) }

func (j *Judgment) nameOf(group string) *name {
	if j.name == nil {
		var stem []string
		for _, part := range separator.Split(strings.ToLower(random.ReplaceAllString(group, "-")), -1) {
			if part != "" && !variant.MatchString(part) {
				stem = append(stem, version.ReplaceAllString(part, ""))
			}
		}
		j.name = &name{console.MatchString(group), helper.MatchString(group), random.MatchString(group), strings.Join(stem, "-")}
	}
	return j.name
}

package tracker

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	separators = "._-"
	deadLetter = `(?i:dlt|dlq|dead[._-]?letters?(?:[._-]?(?:queue|topic))?)`
)

var (
	// A whole part of a name, or the end of one in camel case.
	deadLetterName = regexp.MustCompile(`^(?:(.*?)[._-]+)??` + deadLetter + `(?:[._-]+(.*))?$|^(.*[a-z0-9])(?:DL[TQ]|Dl[tq]|DeadLetters?(?:Queue|Topic)?)$`)
	streamsName    = regexp.MustCompile(`-(changelog|repartition)$`)
	retryName      = regexp.MustCompile(`(?i)(^|[._-])retr(y|ies)\d*([._-]|$)`)
)

// HoldsDeadLetters reports whether a topic is a dead-letter topic, by its entry or else by its name.
func HoldsDeadLetters(topic string, entry lag.TopicEntry) bool {
	_, byName := deadLetterStem(topic)
	return entry.DeadLetters.Or(byName)
}

// deadLetterStem reports whether a name is a dead-letter topic's, and returns the part of it that may name its source.
func deadLetterStem(name string) (stem string, is bool) {
	parts := deadLetterName.FindStringSubmatch(name)
	if parts == nil || streamsName.MatchString(name) {
		return "", false
	}
	return cmp.Or(parts[1:]...), true
}

// matchedStem returns what is left of a name without the part that an entry matches: orders, for orders-parked and -parked$.
func matchedStem(name string, match *regexp.Regexp) string {
	if match == nil {
		return ""
	}
	return strings.Trim(match.ReplaceAllString(name, ""), separators)
}

// mayRest reports whether a topic gets records only when something fails, or only when another topic does.
func mayRest(name string) bool { return retryName.MatchString(name) || streamsName.MatchString(name) }

// sourceOf finds the topic that a stem names: by itself, beside a group that reads it, or as the only topic of a group.
func (t *Tracker) sourceOf(stem string) *Watch {
	if topic := t.topics[stem]; topic != nil {
		return topic.watch
	}
	for _, g := range t.reported {
		if !strings.Contains(stem, g.Name) {
			continue
		}
		rest := strings.Trim(strings.TrimSuffix(strings.TrimPrefix(stem, g.Name), g.Name), separators)
		if at, found := g.find(rest); found || rest == "" && len(g.Topics) == 1 {
			if source := g.Topics[at].Produced.watch; !source.DeadLetters {
				return source
			}
		}
	}
	return nil
}

package verdict

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

var topicActions = map[lag.Kind]string{
	lag.KindSilent:      "Check that the topic's producer runs, and read its log. If the topic may be quiet for so long, give it an entry under topics with silent_after.",
	lag.KindDeadLetters: "Read the headers of the newest dead letters, or the consumer's log, for the error. Keep the records until the cause is mended, and then send them again.",
}

func (h *topicHearing) silenceSummary(after lag.Maybe[time.Duration]) string {
	text := fmt.Sprintf("No record has come to %q since %s, which is %s ago", h.Name, h.clock(h.LastRecord), span(h.Gap()))
	if !h.Exact {
		text = fmt.Sprintf("No record has come to %q for at least %s, since we looked at %s", h.Name, span(h.Gap()), h.clock(h.LastRecord))
	}
	switch usual := h.Usual.Usual; {
	case h.Entry.SilentAfter > 0:
		text += ", against a silent_after of " + span(h.Entry.SilentAfter)
	case h.Gap() <= after.Or(never): // its history has changed since
	case usual < time.Minute:
		text += ", though at that hour records usually come all the time"
	default:
		text += ", though at that hour its gaps are usually " + span(usual.Round(time.Minute)) + " at most"
	}
	return text + h.readBy("it", h.Name) + "."
}

func (h *topicHearing) floodSummary() string {
	letters, estimated := h.Records(h.Flood.Letters)
	count := records(letters)
	if estimated {
		count = "about " + count
	}
	text := fmt.Sprintf("The dead-letter topic %q has got %s since %s", h.Name, count, h.clock(h.Flood.Since))
	switch share, known := h.share(h.Flood); {
	case !known:
	case share > 1.2:
		text += fmt.Sprintf(", which is over 100%% of what %q got in that time", h.Source.Name)
	case share < 0.01:
		text += fmt.Sprintf(", which is under 1%% of what %q got in that time", h.Source.Name)
	default:
		text += fmt.Sprintf(", which is %.0f%% of what %q got in that time", 100*min(share, 1), h.Source.Name)
	}
	usual, _ := h.usualLetters()
	if usual, _ = h.Records(usual); usual > 0 {
		text += fmt.Sprintf(", against a usual %d at most in %s", usual, span(tracker.LetterWindow))
	}
	if h.Source != nil {
		text += h.readBy(strconv.Quote(h.Source.Name), h.Source.Name)
	}
	return text + "."
}

// readBy is a clause that names the first few groups that read a topic, or nothing if none does.
func (s *scrape) readBy(subject, topic string) string {
	const named = 5
	if s.readers == nil {
		s.readers = map[string][]*tracker.Group{}
		for _, g := range s.Groups {
			for _, t := range g.Topics {
				if !t.Abandoned {
					s.readers[t.Name] = append(s.readers[t.Name], g)
				}
			}
		}
	}
	readers := s.readers[topic]
	var names []string
	for _, g := range readers[:min(len(readers), named)] {
		names = append(names, strconv.Quote(lag.Text(g.Name)))
	}
	if len(readers) > named {
		names = append(names, fmt.Sprintf("%d more", len(readers)-named))
	}
	switch last := len(names) - 1; last {
	case -1:
		return ""
	case 0:
		return fmt.Sprintf("; %s is read by group %s", subject, names[0])
	default:
		return fmt.Sprintf("; %s is read by groups %s and %s", subject, strings.Join(names[:last], ", "), names[last])
	}
}

// silenceOutlook is for a group whose lag of 0 would pass for health.
func silenceOutlook(silent []*lag.GroupTopic) string {
	more := ""
	if len(silent) > 1 {
		more = fmt.Sprintf(" (as have %d more of its topics)", len(silent)-1)
	}
	return fmt.Sprintf("It has nothing to read on %q only because that topic has been silent since %s%s; it does not page, but its data may be stale.",
		silent[0].Name, silent[0].Silence.Began.Format("2 Jan 15:04 UTC"), more)
}

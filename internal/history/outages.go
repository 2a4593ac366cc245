package history

import (
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// FoldOutages puts one incident in the place of all those that share an outage.
func FoldOutages(incidents []*Incident) []*Incident {
	folded, outages := make([]*Incident, 0, len(incidents)), map[int64]*Incident{}
	for _, i := range incidents {
		if i.Outage.IsZero() {
			folded = append(folded, i)
			continue
		}
		if outages[i.Outage.Unix()] == nil {
			outage := &Incident{ID: ID(OfOutage, "", i.Outage), Of: OfOutage, Began: i.Outage, Since: i.Since, Outage: i.Outage}
			folded, outages[i.Outage.Unix()] = append(folded, outage), outage
		}
		outages[i.Outage.Unix()].Groups = append(outages[i.Outage.Unix()].Groups, i)
	}
	for _, outage := range outages {
		outage.sumUp()
	}
	return folded
}

// OutageAction is the first thing to do in an outage.
const OutageAction = "Look at what the groups share, before you look at any one of them."

// sumUp has an outage page from the first of its groups' pages to the last.
func (i *Incident) sumUp() {
	var pages, lives []Page
	for _, g := range i.Groups {
		pages, lives = append(pages, g.Pages...), append(lives, Page{g.Since, g.Closed})
	}
	i.Kind, i.Summary, i.Action, i.Closed, i.Pages = lag.KindStuck, i.Groups[0].Shared+".", OutageAction, spanOf(lives).To, []Page{}
	step := Step{i.Since, i.Kind, lag.Warning, i.Cause, i.Summary, i.Action}
	if len(pages) > 0 {
		i.Pages = append(i.Pages, spanOf(pages))
		step.At, step.Severity = i.Pages[0].From, lag.Page
	}
	i.Steps = []Step{step}
}

func spanOf(spans []Page) Page {
	whole := slices.MinFunc(spans, func(a, b Page) int { return a.From.Compare(b.From) })
	for _, s := range spans {
		if end, ended := s.To.Get(); !ended || whole.To.IsKnown() && end.After(whole.To.Or(end)) {
			whole.To = s.To
		}
	}
	return whole
}

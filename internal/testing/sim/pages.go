package sim

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"

// pages counts, by group, how often a pager would go off: whenever a page opens, or becomes one of another kind.
type pages map[string]*pager

type pager struct {
	open    lag.Kind
	count   int64
	changes int64 // of its incidents' kinds, severities or causes
}

func (p pages) count(report *lag.Report) {
	for _, g := range report.Groups {
		if p[g.Name] == nil {
			p[g.Name] = &pager{}
		}
		switch pager := p[g.Name]; {
		case g.Severity == lag.Known(lag.Page):
			if g.Incident.Kind != pager.open {
				pager.open, pager.count = g.Incident.Kind, pager.count+1
			}
		case g.Severity.IsKnown():
			pager.open = ""
		}
	}
	for _, e := range report.Events {
		if e.Name == lag.IncidentChanged && p[e.Group] != nil {
			p[e.Group].changes++
		}
	}
}

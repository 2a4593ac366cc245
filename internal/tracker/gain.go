package tracker

// A Throughput is how fast a whole group read while it was late, and so had work for every member that could take it.
type Throughput struct {
	Members int
	Rate    float64 // records a second
}

// gain is the factor by which a group must read faster for added members to have helped.
const gain = 1.1

// observeGain compares a late group's throughput with what it was before it last grew.
func (g *Group) observeGain() {
	now, late := Throughput{Members: len(g.Consumers)}, 0
	for _, c := range g.Consumers {
		consumed, _, measured := c.Saturated()
		if c.Late() {
			late++
		}
		if !measured && c.Late() {
			return
		}
		now.Rate += consumed
	}
	switch before := g.throughput; {
	case now.Members == 0: // it is rebalancing
	case late == 0:
		if g.hasCaughtUp() {
			g.throughput, g.NoGain = Throughput{}, false
		}
	case 2*late <= now.Members: // most members lack work, so the total is what is produced for them
		g.throughput, g.NoGain = Throughput{}, false
	case before.Members == 0 || now.Members <= before.Members || now.Rate > gain*before.Rate:
		g.throughput, g.NoGain = now, false
	default:
		// A few more members cannot be told from noise.
		g.NoGain = float64(now.Members) >= alike*float64(before.Members)
	}
}

func (g *Group) hasCaughtUp() bool {
	for row := range g.Rows() {
		if row.Load != nil && row.Load.Strain != Calm {
			return false
		}
	}
	return true
}

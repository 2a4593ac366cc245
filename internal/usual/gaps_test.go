package usual

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A shop sells nothing in one night hour of three, and now and then in an hour of the day. Such gaps gather at night,
// and yet follow no schedule.
func TestGapsThatComeByChanceAreAllowed(t *testing.T) {
	const lives, learning = 20, 8 * 24
	alarms := 0
	for seed := range uint64(lives) {
		var h History
		r, last := rand.New(rand.NewPCG(seed, 0)), time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
		for hours, at := 0, last; hours < 6*7*24; hours, at = hours+1, at.Add(time.Hour) {
			if r.IntN(100) < 2 && at.Hour() >= 7 || r.IntN(3) == 0 && at.Hour() < 7 {
				continue
			}
			var signs Signs
			if hours > learning && at.Sub(last) > h.AllowGap(at, last, 2*time.Hour).Allowed() {
				alarms, signs = alarms+1, Alarm
			}
			h.Add(at, at.Sub(last), signs)
			last = at.Add(time.Hour)
			h.Add(at.Add(30*time.Minute), 0, 0)
			h.Add(last, 0, 0)
		}
		assert.Less(t, h.AllowGap(last, last, 2*time.Hour).Allowed(), 9*time.Hour)
	}
	assert.LessOrEqual(t, alarms, lives/2)
}

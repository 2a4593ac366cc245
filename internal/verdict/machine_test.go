package verdict

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// The rules themselves are tested by the timelines in testdata, which internal/testing/sim runs.

func TestAnAlarmOpensAndClosesOnlyOnWhatLasts(t *testing.T) {
	// A scrape a minute finds the trouble present, holding, unknown or gone. The phases are inactive, pending, open and closing.
	for found, want := range map[string]string{
		"ppp...":    "ppocci",
		"pp.ppp":    "ppippo",
		"pp??p":     "ppppo",
		"hhh":       "iii",
		"ppph.h.p.": "ppoocococ",
		"ppp.???..": "ppoccccci",
	} {
		var (
			alarm Alarm
			got   []byte
		)
		for _, f := range found {
			alarm = alarm.Next(Condition{Present: f == 'p', Holds: f == 'h', Unknown: f == '?', OpenAfter: 2 * time.Minute, CloseAfter: 3 * time.Minute}, time.Minute)
			got = append(got, "ipoc"[alarm.Phase])
		}
		assert.Equal(t, want, string(got), found)
	}
}

func TestDeploymentsOfOneServiceHaveOneStem(t *testing.T) {
	stem := func(group string) string { return new(Judgment).nameOf(group).stem }
	for _, alike := range []string{
		"pay-api-v2", "pay_api.V10", "pay-api-blue", "green-pay-api", "pay-apiV3", "pay-api-1.4.2", "pay-api-20261231", "pay-api-3f2b8c1",
		"pay-api-8c0b4a3e-5d1f-4c57-9a55-0f6f3f6f1b11", "pay-api-7d9f8b6c5-x2k4p",
	} {
		assert.Equal(t, "pay-api", stem(alike), alike)
	}
	for _, other := range []string{"pay-api-eu", "pay-api-s3", "pay-api-retry", "pay-api-facade", "pay"} {
		assert.NotEqual(t, "pay-api", stem(other), other)
	}
}

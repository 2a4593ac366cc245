package distribution

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/kafkalagreceiver/kafkalagreceiver"
)

func TestTheGarbageCollectorIsTunedUnlessTheUserHas(t *testing.T) {
	const users = 77
	defer debug.SetGCPercent(debug.SetGCPercent(users))
	for _, c := range []struct {
		gogc  string
		split bool
		want  int
	}{{"", true, gcPercent}, {"", false, gcPercentForWholeScrapes}, {"77", false, users}} {
		t.Setenv("GOGC", c.gogc)
		f := NewFactory()
		config := f.CreateDefaultConfig().(*kafkalagreceiver.Config)
		config.SplitScrapes = c.split
		_, err := f.CreateMetrics(t.Context(), receivertest.NewNopSettings(f.Type()), config, consumertest.NewNop())
		require.NoError(t, err)
		require.Equal(t, c.want, debug.SetGCPercent(users), c)
	}
}

package sim

import (
	"flag"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var threshold = flag.Int64("threshold", 12_000, "KEDA's lagThreshold, and lag_per_replica, in the scaling scenarios")

// A scaler gives the HPA its metric, as a replica count.
type scaler struct {
	name      string
	tolerance float64
	scaling   lag.Maybe[lag.Scaling] // for the receiver, if the scaler has one
	call      func(*deployment, lag.GroupReport) (replicas float64, answered bool)
}

// byCPU aims at 70%. A pod that waits for a dependency uses none.
func byCPU() scaler {
	return scaler{name: "CPU", tolerance: 0.1, call: func(d *deployment, _ lag.GroupReport) (float64, bool) {
		var read int64
		for _, p := range d.pods {
			read, p.read = read+p.read, 0
		}
		return float64(read) / hpaSyncPeriod.Seconds() / (0.7 * podRate), true
	}}
}

// byKEDA asks Kafka at the moment of the HPA's sync, so its figure is fresher than a scrape's.
func byKEDA() scaler {
	return scaler{name: "KEDA", call: func(d *deployment, _ lag.GroupReport) (float64, bool) {
		var unread int64
		for _, l := range d.lanes {
			unread += l.log.End - l.commit
		}
		return float64(unread) / float64(*threshold), true
	}}
}

func byLag() scaler { return byReceiver("`lag_per_replica`", lag.Known(*threshold)) }

func untuned() scaler { return byReceiver("nothing tuned", lag.Maybe[int64]{}) }

func byReceiver(name string, lagPerReplica lag.Maybe[int64]) scaler {
	return scaler{
		name:    name,
		scaling: lag.Known(lag.Scaling{LagPerReplica: lagPerReplica, MembersPerReplica: 1}),
		call: func(_ *deployment, group lag.GroupReport) (float64, bool) {
			replicas, told := group.DesiredReplicas.Get()
			return float64(replicas), told
		},
	}
}

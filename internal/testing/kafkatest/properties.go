package kafkatest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A release ignores the properties that it does not know.
var testProperties = map[string]string{
	// Tests stamp records by a manual clock, days ahead of the broker's or weeks behind it.
	"log.message.timestamp.after.max.ms": "9223372036854775807",
	"log.retention.hours":                "-1",

	"transaction.state.log.num.partitions":             "1",
	"transaction.state.log.replication.factor":         "1",
	"transaction.state.log.min.isr":                    "1",
	"share.coordinator.state.topic.num.partitions":     "1",
	"share.coordinator.state.topic.replication.factor": "1",
	"share.coordinator.state.topic.min.isr":            "1",

	"broker.heartbeat.interval.ms":             "500",
	"replica.fetch.backoff.ms":                 "100",
	"group.initial.rebalance.delay.ms":         "0",
	"group.consumer.heartbeat.interval.ms":     "500",
	"group.consumer.min.heartbeat.interval.ms": "500",
	"group.share.heartbeat.interval.ms":        "500",
	"group.share.min.heartbeat.interval.ms":    "500",

	"auto.leader.rebalance.enable":   "false",
	"log.cleaner.dedupe.buffer.size": "4194304",
	"log.index.size.max.bytes":       "262144",
	"num.network.threads":            "2",
	"num.io.threads":                 "4",
}

func (a *apache) properties(id int) map[string]string {
	var bound, advertised, protocols []string
	for _, l := range a.listeners() {
		protocols = append(protocols, l.Name+":"+l.Protocol)
		if l != controller || id < a.config.Controllers {
			bound = append(bound, l.Name+"://"+a.ports[l.Name][id].addr())
		}
		if proxies := a.config.Proxies[l.Name]; proxies != nil {
			advertised = append(advertised, l.Name+"://"+proxies[id])
		} else if l != controller {
			advertised = append(advertised, l.Name+"://"+a.addrs(l)[id])
		}
	}
	properties := map[string]string{
		"log.dirs":                         a.path(id, "data"),
		"listeners":                        strings.Join(bound, ","),
		"advertised.listeners":             strings.Join(advertised, ","),
		"listener.security.protocol.map":   strings.Join(protocols, ","),
		"inter.broker.listener.name":       plaintext.Name,
		"offsets.topic.num.partitions":     strconv.Itoa(2 * a.config.Brokers),
		"offsets.topic.replication.factor": strconv.Itoa(min(a.config.Brokers, 3)),
	}
	if needsZooKeeper() {
		maps.Copy(properties, a.zooKeeperProperties(id))
	} else {
		maps.Copy(properties, a.kraftProperties(id))
	}
	maps.Copy(properties, testProperties)
	maps.Copy(properties, a.config.Properties)
	return properties
}

func (a *apache) kraftProperties(id int) map[string]string {
	roles := "broker"
	if id < a.config.Controllers {
		roles += ",controller"
	}
	var voters []string
	for voter, addr := range a.addrs(controller)[:a.config.Controllers] {
		voters = append(voters, fmt.Sprintf("%d@%s", voter, addr))
	}
	return map[string]string{
		"node.id":                   strconv.Itoa(id),
		"process.roles":             roles,
		"controller.listener.names": controller.Name,
		"controller.quorum.voters":  strings.Join(voters, ","),
	}
}

func writeProperties(file string, properties map[string]string) error {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		text.WriteString(key + "=" + properties[key] + "\n")
	}
	return os.WriteFile(file, []byte(text.String()), 0o600)
}

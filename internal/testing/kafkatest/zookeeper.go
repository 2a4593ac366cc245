package kafkatest

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"time"
)

// In 2.8.2 a KRaft node cannot read the metadata log back, so no second broker can join and none can restart.
// Clusters of that age run on ZooKeeper anyway.
func needsZooKeeper() bool { return !AtLeast(3, 0) }

const zooKeeperTick, zooKeeperSession = 500 * time.Millisecond, 6 * time.Second

// startZooKeeper gives it the port that the first controller would have had.
func (a *apache) startZooKeeper() (err error) {
	p, file := a.ports[controller.Name][0], filepath.Join(a.dir, "zookeeper.properties")
	if err := writeProperties(file, map[string]string{
		"dataDir":            filepath.Join(a.dir, "zookeeper"),
		"clientPortAddress":  "127.0.0.1",
		"clientPort":         strconv.Itoa(p.number),
		"tickTime":           fmt.Sprint(zooKeeperTick.Milliseconds()),
		"admin.enableServer": "false",
		"forceSync":          "no",
	}); err != nil {
		return err
	}
	if a.zooKeeper, err = startJava("org.apache.zookeeper.server.ZooKeeperServerMain", file); err != nil {
		return err
	}
	return await(func(context.Context) error {
		conn, err := net.Dial("tcp", p.addr())
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (a *apache) zooKeeperProperties(id int) map[string]string {
	return map[string]string{
		"broker.id":                       strconv.Itoa(id),
		"zookeeper.connect":               a.ports[controller.Name][0].addr(),
		"zookeeper.session.timeout.ms":    fmt.Sprint(zooKeeperSession.Milliseconds()),
		"zookeeper.connection.timeout.ms": fmt.Sprint(Patience.Milliseconds()),
	}
}

// A broker exits if ZooKeeper still holds the session of its last life.
func (a *apache) awaitSessionExpiry() {
	time.Sleep(time.Until(a.lastKill.Add(zooKeeperSession + 2*zooKeeperTick)))
}

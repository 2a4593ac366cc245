package probe

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/settings"
)

// DefaultStallAfter is the window of a probe made without [WithStallAfter].
const DefaultStallAfter = 3 * time.Minute

// An Option changes how a probe judges.
type Option func(*settings.Settings)

// WithStallAfter sets the window: how long a partition may have unread records and a commit that does not move.
// It must be above the slowest record's handling time plus the commit interval.
func WithStallAfter(window time.Duration) Option {
	return func(s *settings.Settings) { s.Window = window }
}

// WithIgnoreReadErrors keeps a replica live while the probe cannot read from Kafka, so that an outage restarts nobody.
// The price is that a replica that alone has lost its way to Kafka stays live too.
func WithIgnoreReadErrors() Option {
	return func(s *settings.Settings) { s.IgnoreReadErrors = true }
}

func validate(brokers []string, group string, config *sarama.Config, window time.Duration) error {
	switch {
	case len(brokers) == 0:
		return errors.New("no brokers are given")
	case group == "":
		return errors.New("the group is empty")
	case config == nil:
		return errors.New("the sarama config is nil")
	case config.Consumer.Offsets.AutoCommit.Enable && window <= config.Consumer.Offsets.AutoCommit.Interval:
		return fmt.Errorf("the stall window of %s is not above the commit interval of %s (Consumer.Offsets.AutoCommit.Interval)",
			window, config.Consumer.Offsets.AutoCommit.Interval)
	case window <= 0:
		return fmt.Errorf("the stall window of %s is not above 0", window)
	}
	for i, address := range brokers {
		_, port, err := net.SplitHostPort(address)
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil { // the address is not quoted: a URL may hold a password
			return fmt.Errorf("brokers[%d] is not of the form host:port", i)
		}
	}
	return nil
}

// Command example is a sarama consumer with a liveness probe. It hangs on a record whose value is "hang".
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

var (
	brokers    = flag.String("brokers", "localhost:9092", "the brokers, separated by commas")
	group      = flag.String("group", "example", "the consumer group")
	topic      = flag.String("topic", "example", "the topic to read")
	listen     = flag.String("listen", "localhost:8080", "where to serve /livez")
	stallAfter = flag.Duration("stall-after", time.Minute, "how long unread records may wait for a commit")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	addresses := strings.Split(*brokers, ",")
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest

	p, err := probe.New(addresses, *group, config, probe.WithStallAfter(*stallAfter))
	if err != nil {
		return err
	}
	defer p.Close()
	http.Handle("/livez", p)

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	log.Printf("serving http://%s/livez", listener.Addr())
	go func() { log.Fatal(http.Serve(listener, nil)) }()

	// A Kafka outage is waited out here. Exiting would be a restart by another name.
	for {
		err := consume(ctx, addresses, config, p.Wrap(printer{}))
		if ctx.Err() != nil {
			return nil
		}
		log.Printf("trying again: %v", err)
		time.Sleep(time.Second)
	}
}

func consume(ctx context.Context, addresses []string, config *sarama.Config, handler sarama.ConsumerGroupHandler) error {
	consumers, err := sarama.NewConsumerGroup(addresses, *group, config)
	if err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil {
		err = consumers.Consume(ctx, []string{*topic}, handler)
	}
	return errors.Join(err, consumers.Close())
}

type printer struct{}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for {
		select {
		case <-session.Context().Done():
			return nil
		case record, open := <-claim.Messages():
			if !open {
				return nil
			}
			log.Printf("%s/%d: offset %d", record.Topic, record.Partition, record.Offset)
			if string(record.Value) == "hang" {
				<-session.Context().Done()
				return nil
			}
			session.MarkMessage(record, "")
		}
	}
}

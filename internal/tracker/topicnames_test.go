package tracker

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDeadLetterTopicsAreKnownByTheirNames(t *testing.T) {
	for name, source := range map[string]string{
		"orders.DLT": "orders", "orders-dlt": "orders", "orders_dlq": "orders", "dlq.orders": "orders", "DLQ_orders": "orders", "shop.orders.v2.dlq": "shop.orders.v2",
		"orders-dead-letter": "orders", "orders.deadletters": "orders", "dead-letter-queue-orders": "orders", "ordersDLQ": "orders", "OrdersDeadLetter": "Orders",
		"orders.dlq.v1": "orders", "dlq-lcc-1a2b3c": "lcc-1a2b3c", "dlq": "",
	} {
		stem, is := deadLetterStem(name)
		assert.True(t, is, name)
		assert.Equal(t, source, stem, name)
	}
	for _, name := range []string{"orders", "bundlt", "dlqueue", "letters", "deadline", "ADLT", "dlq-replayer-counts-changelog"} {
		_, is := deadLetterStem(name)
		assert.False(t, is, name)
	}
}

func TestTopicsThatFillOnlyOnFailureMayRest(t *testing.T) {
	for name, rests := range map[string]bool{"orders-retry-1000": true, "orders.RETRY": true, "app-counts-repartition": true, "orders": false, "retrying": false} {
		assert.Equal(t, rests, mayRest(name), name)
	}
}

package receiver_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestConsumerProtocolGroup(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1)
	s.fill("orders", 100, 100)
	first := s.joinBy(kafkatest.Consumer, "billing", "orders")
	first.commit(10)
	second := s.joinBy(kafkatest.Consumer, "billing", "orders")

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 90, "billing/orders/1": 100})
	r.has("members", values{"billing": 2})
	r.has("state", values{"billing/stable/consumer/false": 1})
	require.Contains(t, []values{
		{"billing/orders/0/" + first.ClientID: 1, "billing/orders/1/" + second.ClientID: 1},
		{"billing/orders/0/" + second.ClientID: 1, "billing/orders/1/" + first.ClientID: 1},
	}, s.after(stallAfter).live["owner"])
}

func TestGroupThatSwitchesProtocol(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	m := s.join("billing", "orders")
	m.commit(10)
	s.scrape()
	m.Leave(t)

	m = s.joinBy(kafkatest.Consumer, "billing", "orders")
	r := s.after(stallAfter)
	r.has("state", values{"billing/stable/consumer/false": 1})
	r.has("owner", values{"billing/orders/0/" + m.ClientID: 1})
	r.hasStatus("billing/orders/0", "stalled")

	m.Leave(t)
	r = s.after(interval)
	r.has("members", values{"billing": 0})
	r.hasStatus("billing/orders/0", "stopped")
}

func TestProtocolVersionCap(t *testing.T) {
	s := newStage(t)
	s.settings.Kafka.ProtocolVersion = "2.8.0"
	if s.fake != nil {
		s.fake.Intercept(func(x kafkatest.Exchange) {
			if x.Request.Key() != kmsg.ApiVersions.Int16() {
				assertSpeaks(t, kversion.V2_8_0(), x)
			}
		})
	}
	s.topic("orders", 0)
	s.flow("orders", 0, 1, time.Hour)
	s.join("billing", "orders").commit(1800)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 1800})
	r.has("members", values{"billing": 1})
	r.hasTimeLag("billing/orders/0", 30*time.Minute)
}

func assertSpeaks(t *testing.T, release *kversion.Versions, x kafkatest.Exchange) {
	highest, known := release.LookupMaxKeyVersion(x.Request.Key())
	assert.True(t, known && x.Request.GetVersion() <= highest,
		"broker %d got %s v%d", x.Broker, kmsg.NameForKey(x.Request.Key()), x.Request.GetVersion())
}

func TestShareGroup(t *testing.T) {
	s := newStage(t)
	s.topic("jobs", 0)
	s.fill("jobs", 100)
	m := s.joinBy(kafkatest.Share, "workers", "jobs")
	m.Accept(t, 30)

	r := s.scrape()
	r.has("lag", values{"workers/jobs/0": 70})
	r.has("members", values{"workers": 1})
	r.has("state", values{"workers/stable/share/false": 1})
	r.lacks("time_lag", "status")
	s.after(stallAfter).hasStatus("workers/jobs/0", "stalled")

	m.Accept(t, 70)
	r = s.after(interval)
	r.has("lag", values{"workers/jobs/0": 0})
	r.lacks("status")
}

func TestNamedGroupThatTheBrokerDoesNotList(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka lists every group")
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.expect("billing")
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if listing, ok := x.Response.(*kmsg.ListGroupsResponse); ok {
			listing.Groups = nil
		}
	})

	for range 2 {
		r := s.after(interval)
		r.has("lag", values{"billing/orders/0": 90})
		r.has("state", values{"billing/empty/classic/true": 1})
	}
}

func TestClusterHalfwayThroughAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the brokers share one set of jars")
	releases := []*kversion.Versions{kversion.V2_8_0(), kversion.V3_9_0(), kversion.Tip()}
	s.fake.Intercept(func(x kafkatest.Exchange) {
		release := releases[x.Broker]
		offer, ok := x.Response.(*kmsg.ApiVersionsResponse)
		if !ok {
			assertSpeaks(t, release, x)
			return
		}
		offer.ApiKeys = slices.DeleteFunc(offer.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool { return !release.HasKey(api.ApiKey) })
		for i, api := range offer.ApiKeys {
			highest, _ := release.LookupMaxKeyVersion(api.ApiKey)
			offer.ApiKeys[i].MaxVersion = min(api.MaxVersion, highest)
		}
	})
	s.topic("orders", 0, 1, 2)
	s.topic("payments", 0, 1, 2)
	lags, members := values{}, values{}
	for broker := range int32(3) {
		s.flow("orders", broker, 1, time.Hour)
		s.begin("payments", broker, 1).Commit(t)
		joined := s.groupOn(broker)
		memberless := s.cluster.GroupOn(t, s.prefix+"h", broker)[len(s.prefix):]
		s.join(joined, "orders").commit(1800, 1800, 1800)
		s.commit(memberless, "payments", 1, 1, 1)
		members[joined], members[memberless] = 1, 0
		for partition := range 3 {
			lags[fmt.Sprint(joined, "/orders/", partition)], lags[fmt.Sprint(memberless, "/payments/", partition)] = 1800, 0
		}
	}

	s.scrape()
	r := s.after(stallAfter)
	r.has("lag", lags)
	r.has("members", members)
	for partition, unread := range lags {
		if unread > 0 {
			r.hasTimeLag(partition, 30*time.Minute+stallAfter)
			r.hasStatus(partition, "stalled")
		}
	}
}

package kafka

import (
	"errors"
	"slices"
	"strings"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// errOmitted stands for a group or partition that was asked about and is not in the answer.
var errOmitted = errors.New("the broker left it out of its answer")

var errTooLarge = errors.New("its answer is too large to read")

// faultOf explains an error about one subject. An error that is already a fault keeps its own broker and subject.
func (s *Session) faultOf(err error, broker string, subject lag.Subject) lag.Fault {
	return explain(err, broker, subject, s.client.settings.Origin)
}

func reasonOf(err error) lag.Reason { return explain(err, "", lag.Subject{}, conn.Origin{}).Reason }

func explain(err error, broker string, subject lag.Subject, origin conn.Origin) lag.Fault {
	if fault, ok := errors.AsType[lag.Fault](err); ok {
		fault.Cause = strings.Join(strings.Fields(fault.Cause), " ") // one line, whatever the other side said
		return fault
	}
	fault := lag.Fault{Reason: lag.Other, Broker: broker, Subject: subject, Cause: strings.TrimPrefix(err.Error(), "kafka server: ")}
	code, _ := errors.AsType[sarama.KError](err)
	switch {
	case code == sarama.ErrGroupAuthorizationFailed:
		fault.Reason, fault.Remedy = lag.Authorization, "grant Describe on the group"
	case code == sarama.ErrTopicAuthorizationFailed:
		fault.Reason, fault.Remedy = lag.Authorization, "grant Describe on the topic, or on all topics that the group reads"
	case code == sarama.ErrClusterAuthorizationFailed:
		fault.Reason, fault.Remedy = lag.Authorization, "grant Describe on groups and topics"
	case code == sarama.ErrUnknownTopicOrPartition:
		fault.Reason, fault.Cause, fault.Remedy = lag.UnknownTopic, "it does not exist", "create the topic, or take it out of the groups entry that lists it"
	case code == sarama.ErrRequestTimedOut:
		fault.Reason, fault.Remedy = lag.Timeout, "check the broker's load and its storage"
	case slices.Contains(coordinatorCodes, code):
		fault.Reason, fault.Remedy = lag.NoCoordinator, "if this lasts, look for offline partitions of __consumer_offsets"
	case slices.Contains(leaderCodes, code):
		fault.Reason, fault.Remedy = lag.NoLeader, "if this lasts, look for offline partitions and the brokers that hold them"
	case errors.Is(err, errTooLarge) && subject.Kind != lag.OfNeither:
		fault.Remedy = "look for huge metadata in its members' subscriptions, or leave it out with group_exclude"
	case errors.Is(err, errTooLarge):
		fault.Remedy = "grant this user Describe on fewer topics and groups, and give the others a receiver of their own"
	case errors.Is(err, errIndescribable):
		fault.Remedy = "raise or remove protocol_version"
	case errors.Is(err, conn.ErrUnsupported):
		fault.Subject, fault.Remedy = lag.Subject{}, origin.KeyOrFlag("raise or remove protocol_version; ", "")+"Kafka before 1.0 is not supported"
	default:
		fault.Remedy = "see the broker's log"
	}
	return fault
}

var (
	coordinatorCodes = []sarama.KError{
		sarama.ErrOffsetsLoadInProgress, sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer,
	}
	leaderCodes = []sarama.KError{
		sarama.ErrLeaderNotAvailable, sarama.ErrNotLeaderForPartition, sarama.ErrReplicaNotAvailable, sarama.ErrKafkaStorageError,
		sarama.ErrFencedLeaderEpoch, sarama.ErrUnknownLeaderEpoch, sarama.ErrOffsetNotAvailable,
	}
)

// mayHaveMoved reports whether asking again, after looking up the leader or coordinator, could help.
func mayHaveMoved(err error) bool {
	if code, ok := errors.AsType[sarama.KError](err); ok {
		return code == sarama.ErrUnknownTopicOrPartition || slices.Contains(coordinatorCodes, code) || slices.Contains(leaderCodes, code)
	}
	fault, ok := errors.AsType[lag.Fault](err)
	return ok && fault.Subject.Kind == lag.OfNeither && (fault.Reason == lag.Unreachable || fault.Reason == lag.Timeout)
}

// errorOf turns an error code into an error, which is nil for none.
func errorOf[Code ~int16](code Code) error {
	if code == 0 {
		return nil
	}
	return sarama.KError(code)
}

// requestFault explains a request that failed on a new connection.
func (c *Client) requestFault(err error) lag.Fault {
	switch {
	case !conn.HungUp(err):
		return lag.Fault{
			Reason: lag.Other,
			Cause:  "cannot read its answer (" + err.Error() + ")",
			Remedy: c.settings.Origin.KeyOrFlag("if this is not Apache Kafka, try a lower protocol_version", "check that it is a Kafka broker"),
		}
	case c.settings.Login.Mechanism == "" && c.layout.Load() == nil:
		// A SASL listener tells anyone its versions, and hangs up on whatever else comes before a login.
		return lag.Fault{
			Reason: lag.Authentication,
			Cause:  "it hung up on our first question, so it probably requires a SASL login",
			Remedy: c.settings.Origin.AddLogin(),
		}
	default:
		return lag.Fault{Reason: lag.Unreachable, Cause: "it closed the connection (" + err.Error() + ")", Remedy: "see the broker's log"}
	}
}

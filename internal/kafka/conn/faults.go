package conn

import (
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// HungUp reports whether the other side closed the connection.
func HungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// TooLarge reports whether an answer was left unread for its size.
func TooLarge(err error) bool {
	decoding, _ := errors.AsType[sarama.PacketDecodingError](err)
	return errors.Is(err, ErrLargeFrame) || strings.HasPrefix(decoding.Info, "message of length")
}

// SilenceFault is the fault of a broker that let a request run out.
func (s Settings) SilenceFault() lag.Fault {
	return lag.Fault{
		Reason: lag.Timeout,
		Cause:  "it did not answer in time",
		Remedy: "check whether it is hung, overloaded or throttling this client; on a large or distant cluster, raise " + s.Origin.KeyOrFlag("timeout", "--timeout"),
	}
}

func (s Settings) dialFault(address string, err error) lag.Fault {
	if slices.Contains(s.Brokers, address) {
		return lag.Fault{Reason: lag.Unreachable, Cause: "cannot connect (" + err.Error() + ")", Remedy: "check that it runs, and its address" + s.Origin.InBrokers()}
	}
	return lag.Fault{
		Reason: lag.Unreachable,
		Cause:  "cannot connect to the address that the cluster advertises for it (" + err.Error() + ")",
		Remedy: "check that it runs, and that its advertised.listeners can be reached from here",
	}
}

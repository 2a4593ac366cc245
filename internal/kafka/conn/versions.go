package conn

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// versions are the versions of each request that one broker accepts. Brokers differ during an upgrade.
type versions map[kmsg.Key]versionRange

type versionRange struct{ lowest, highest int16 }

// ErrUnsupported is returned before anything is sent, since a broker hangs up on a version that it does not know.
var ErrUnsupported = errors.New("it accepts no version of the request that we can send")

func (c *Conn) askVersions() (versions, error) {
	response, err := roundTrip[*kmsg.ApiVersionsResponse](c, kmsg.NewPtrApiVersionsRequest())
	if err != nil {
		return nil, err
	}
	if response.ErrorCode != 0 {
		return nil, fmt.Errorf("%w: ApiVersions failed with code %d", ErrMalformed, response.ErrorCode)
	}
	v := versions{}
	for _, api := range response.ApiKeys {
		v[kmsg.Key(api.ApiKey)] = versionRange{api.MinVersion, api.MaxVersion}
	}
	return v, nil
}

// Version returns the highest version between ours that the broker accepts.
func (c *Conn) Version(key kmsg.Key, lowest, highest int16) (int16, error) {
	theirs, known := c.versions[key]
	version := min(highest, theirs.highest)
	if !known || version < max(lowest, theirs.lowest) {
		return 0, fmt.Errorf("%s: %w", key.Name(), ErrUnsupported)
	}
	return version, nil
}

// ofController reports whether these are the requests of a KRaft controller, which votes and has no logs to read.
func (v versions) ofController() bool {
	_, votes := v[kmsg.Vote]
	_, hasLogs := v[kmsg.ListOffsets]
	return votes && !hasLogs
}

// limitTo drops what the given release of Kafka did not have.
func (v versions) limitTo(release string) {
	if release == "" {
		return
	}
	limits := kversion.FromString(release)
	for key, theirs := range v {
		if highest, had := limits.LookupMaxKeyVersion(key.Int16()); had {
			v[key] = versionRange{theirs.lowest, min(theirs.highest, highest)}
		} else {
			delete(v, key)
		}
	}
}

// CheckProtocolVersion reports whether requests can be limited to those of a release of Kafka.
func CheckProtocolVersion(release string) error {
	if limits := kversion.FromString(release); limits == nil || !limits.HasKey(kmsg.SASLAuthenticate.Int16()) {
		return errors.New(`write a Kafka release from "1.0.0" to "4.4.0", or leave it out to use what each broker supports`)
	}
	return nil
}

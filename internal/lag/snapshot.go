package lag

import "time"

// A Partition names one partition of a topic.
type Partition struct {
	Topic string
	Index int32
}

// A TopicID tells a recreated topic from its namesake. It is zero on brokers that have no topic ids.
type TopicID [16]byte

// A Topic is what Metadata says about a topic.
type Topic struct {
	ID         TopicID
	Partitions int
	Leaders    []int32 // broker ids, by partition
	Shortfalls []Shortfall
}

// A Listing is the brokers' answer to "which groups are there?".
type Listing struct {
	Groups   []string // sorted
	Answered bool     // at least one broker answered
	Complete bool     // every coordinator answered, so a group that is not listed is not merely out of sight
}

// A Protocol is the way in which a group's members share its partitions.
type Protocol string

// The protocols, as the protocol attribute spells them.
const (
	Classic         Protocol = "classic"
	Consumer        Protocol = "consumer"
	Streams         Protocol = "streams"
	Share           Protocol = "share"
	UnknownProtocol Protocol = "unknown"
)

// A State is Kafka's name for a group's state, in snake case, or one of our own two.
type State string

// The states that the receiver itself tells apart.
const (
	Stable       State = "stable"
	Empty        State = "empty"
	Missing      State = "missing"
	UnknownState State = "unknown"
)

// A Group is what its coordinator said about a group in one scrape.
type Group struct {
	Protocol    Protocol
	Description Maybe[Description]
	Commits     Maybe[Commits]
	Missing     bool // Kafka has nothing on it
	Denied      bool // we may not describe it
}

// A Description is a group's state and members.
type Description struct {
	State      State
	Members    []Member
	RestoreLag Maybe[int64] // changelog records that a Streams application has yet to restore
}

// A Member is one consumer of a group.
type Member struct {
	ID string // a new one each time that it joins
	Owner
	Assigned   Maybe[map[string][]int32]
	Subscribed Maybe[[]string]
}

// An Owner is how an operator finds a member's process.
type Owner struct {
	ClientID   string `json:"client_id"`
	ClientHost string `json:"client_host"`
}

// Commits holds a group's commits by topic and partition.
type Commits map[string]ByIndex[Commit]

// Set adds one commit.
func (c Commits) Set(topic string, index int32, commit Commit) {
	c[topic] = c[topic].With(index, commit)
}

// A Commit is a group's place in one partition. For a share group that is its start offset.
type Commit struct {
	Offset   Natural[int64] // unknown when the coordinator failed on this partition
	ShareLag Natural[int64]
}

// Offsets are the two ends of a partition's log. The leader read End at some time between Asked and Answered.
type Offsets struct {
	Start, End int64
	Asked      time.Duration // on the monotonic clock
	Answered   Moment
}

// A Lookup asks a leader for the first record stamped at or after a time, or for the newest timestamp.
type Lookup struct {
	At     int64 // Unix milliseconds
	Newest bool
}

// A Hit is the record that a lookup found.
type Hit struct {
	Offset int64
	At     int64 // Unix milliseconds
}

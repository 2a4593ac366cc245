package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The Lasting types are the part of a record that no scrape could rebuild, and that storage keeps over a restart.
// They hold plain values. Their durations are spans, or readings of the group's own clock, and never of one process's.
//
// Their JSON is the stored format. A field may be added if its zero value suits older stores; any other change takes
// a new version and a migration.
type (
	// A LastingGroup is the lasting part of a [Group].
	LastingGroup struct {
		// Watched is the group's own clock. It runs only while the group can be read.
		Watched time.Duration `json:"watched"`

		Appeared   bool                     `json:"appeared,omitzero"`    // while we watched the cluster
		HadMembers bool                     `json:"had_members,omitzero"` // ever
		FirstAlive lag.Maybe[time.Duration] `json:"first_alive,omitzero"` // it had members or made progress
		LastAlive  lag.Maybe[time.Duration] `json:"last_alive,omitzero"`

		Habit        Habit    `json:"habit,omitzero"`
		Step         Step     `json:"step,omitzero"`
		ExactCommits int      `json:"exact_commits,omitzero"` // in a row, that a mirrored group would not make
		Capacity     Capacity `json:"capacity,omitzero"`
		Judgment     Judgment `json:"judgment,omitzero"`
	}

	// A Judgment is what the verdict on a group carries from one scrape to the next. Its times are on the group's clock.
	Judgment struct {
		Incident *lag.Incident `json:"incident,omitempty"`
		Urgent   bool          `json:"urgent,omitzero"` // the incident is a page, or would be but for page: false

		Since      map[lag.Kind]time.Duration `json:"since,omitempty"`      // when each kind of trouble began, while it lasts
		LostAt     lag.Maybe[time.Duration]   `json:"lost_at,omitzero"`     // the last loss
		UnwellAt   time.Duration              `json:"unwell_at,omitzero"`   // the incident last had a reason to stay open
		StallingAt time.Duration              `json:"stalling_at,omitzero"` // a commit last stood still for half of the window
		ExcusedAt  lag.Maybe[time.Duration]   `json:"excused_at,omitzero"`  // its trouble last did not page because of what group it is
		Late       Lateness                   `json:"late,omitzero"`
		Risk       Risk                       `json:"risk,omitzero"`
	}

	// A Lateness follows a group that is over its target.
	Lateness struct {
		For     time.Duration `json:"for"`      // it has not been draining, less the time for which it has
		FromAge time.Duration `json:"from_age"` // the least age of its records at their commit, meanwhile
	}

	// A Risk follows a group whose oldest unread record is near the end of its retention.
	Risk struct {
		Since    lag.Maybe[time.Duration] `json:"since"`
		Headroom time.Duration            `json:"headroom"` // then
		Closing  bool                     `json:"closing"`  // retention was gaining on the commit, up to then
	}

	// A LastingTopic is the lasting part of a [GroupTopic].
	LastingTopic struct {
		Abandoned  bool  `json:"abandoned,omitzero"`   // the members have left it for other topics, and the group's entry does not list it
		Orphaned   bool  `json:"orphaned,omitzero"`    // no member subscribes to it, and yet it was not left: its readers died, or assign it to themselves
		ReachedEnd bool  `json:"reached_end,omitzero"` // a commit has been seen with nothing after it
		Remainder  int64 `json:"remainder,omitzero"`   // the lag at which the group rests here
		Usual      Usual `json:"usual,omitzero"`
	}

	// Usual is the rate at which a topic is produced to while a group keeps up with it.
	Usual struct {
		Rate float64       `json:"rate"`
		Over time.Duration `json:"over"`
	}

	// A LastingPartition is the lasting part of a [Partition].
	LastingPartition struct {
		LastCommit lag.Maybe[int64] `json:"commit,omitzero"`
		FirstEnd   lag.Maybe[int64] `json:"first_end,omitzero"` // the end when the group came by the partition, while there is no commit

		// Stalled is the stall clock: how long there have been unread records with the commit standing still.
		// It never goes by a record's timestamp, and it stands while the partition cannot be read.
		Stalled time.Duration `json:"stalled,omitzero"`
		Since   int64         `json:"since,omitzero"` // when the stall began, in Unix seconds; only for people to read
		Grace   time.Duration `json:"grace,omitzero"` // must yet pass before the stall may page

		Delay     time.Duration `json:"delay,omitzero"`      // its time lag in the scrape in which its commit last moved, or 0 once it has caught up
		LateSince int64         `json:"late_since,omitzero"` // in Unix seconds

		LastOwner *lag.Owner `json:"last_owner,omitzero"`
		Rest      Rest       `json:"rest,omitzero"`
		Loss      Loss       `json:"loss,omitzero"`

		HasMoved     bool `json:"has_moved,omitzero"`
		Excused      bool `json:"excused,omitzero"`       // Grace must also pass before it counts as stuck
		Late         bool `json:"late,omitzero"`          // Delay was too long
		OwnerChanged bool `json:"owner_changed,omitzero"` // during the stall
		PassedOver   bool `json:"passed_over,omitzero"`   // while it was stuck, its owner kept up on another partition
	}
)

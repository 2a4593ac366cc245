package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The Lasting types are the part of a record that no scrape could rebuild, and that storage keeps over a restart.
// Their durations are spans, or readings of the group's own clock, and never of one process's. Times are Unix seconds.
//
// Their JSON is the stored format. A field may be added if its zero value suits older stores; any other change takes
// a new version and a migration.
type (
	// A LastingGroup is the lasting part of a [Group].
	LastingGroup struct {
		// Watched is the group's own clock. It runs only while the group can be read.
		Watched time.Duration `json:"watched"`

		Appeared   bool  `json:"appeared,omitzero"`    // while we watched the cluster
		HadMembers bool  `json:"had_members,omitzero"` // ever
		FirstSeen  int64 `json:"first_seen,omitzero"`
		AliveFrom  int64 `json:"alive_from,omitzero"` // the first time that it had members or made progress
		AliveAt    int64 `json:"alive_at,omitzero"`   // the last
		ActiveAt   int64 `json:"active_at,omitzero"`  // the last time that it made progress

		RestedAt  time.Duration `json:"rested_at,omitzero"`  // the last scrape within its off_hours, on its clock
		RestedFor time.Duration `json:"rested_for,omitzero"` // how long those had lasted by then
		Alarmed   bool          `json:"alarmed,omitzero"`    // the verdict takes its waits for trouble, and not for a precedent

		Step         Step     `json:"step,omitzero"`
		ExactCommits int      `json:"exact_commits,omitzero"` // in a row, that a mirrored group would not make
		Capacity     Capacity `json:"capacity,omitzero"`
	}

	// A LastingTopic is the lasting part of a [GroupTopic].
	LastingTopic struct {
		Abandoned  bool    `json:"abandoned,omitzero"`   // the members have left it for other topics, and the group's entry does not list it
		Strayed    bool    `json:"strayed,omitzero"`     // they have left it, and read nothing else
		Orphaned   bool    `json:"orphaned,omitzero"`    // no member subscribes to it, and yet it was not left: its readers died, or assign it to themselves
		ReachedEnd bool    `json:"reached_end,omitzero"` // a commit has been seen with nothing after it
		Remainder  int64   `json:"remainder,omitzero"`   // the lag at which the group rests here
		Traffic    Traffic `json:"usual,omitzero"`
		Habit      Habit   `json:"habit,omitzero"`
	}

	// Traffic is the rate at which a topic is produced to while a group keeps up with it.
	Traffic struct {
		Rate float64       `json:"rate"`
		Over time.Duration `json:"over"`
	}

	// A LastingPartition is the lasting part of a [Partition], but for its Trouble.
	LastingPartition struct {
		LastOwner  *lag.Owner         `json:"last_owner,omitzero"`
		LastCommit lag.Natural[int64] `json:"commit,omitzero"`
		High       int64              `json:"high,omitzero"`  // the highest commit that was seen
		Quiet      time.Duration      `json:"quiet,omitzero"` // neither the commit nor the end has moved
		Delay      time.Duration      `json:"delay,omitzero"` // its time lag in the scrape in which its commit last moved, or 0 once it has caught up
		Since      uint32             `json:"since,omitzero"` // when the stall began; only for people to read
		LateSince  uint32             `json:"late_since,omitzero"`
		HasMoved   bool               `json:"has_moved,omitzero"`
	}

	// A LastingTrouble is the lasting part of a [Trouble].
	LastingTrouble struct {
		FirstEnd lag.Natural[int64] `json:"first_end,omitzero"` // the end when the group came by the partition, while there is no commit
		Escape   int64              `json:"escape,omitzero"`    // the commit that will show that it has got past its rewinds

		// The stall clocks never go by a record's timestamp. They stand while the partition cannot be read, and in off_hours.
		Stalled  time.Duration `json:"stalled,omitzero"`  // records have been unread, with the commit standing still
		Owing    time.Duration `json:"owing,omitzero"`    // records have been owed, with the commit at no new height
		Attended time.Duration `json:"attended,omitzero"` // the part of Owing in which the group was at work, and not catching up

		Loss Loss `json:"loss,omitzero"`

		Rewinds      int8 `json:"rewinds,omitzero"`       // since its last new height; one from near that height counts twice
		LeftBehind   bool `json:"left_behind,omitzero"`   // a long stall of another partition has ended during this one
		Rested       bool `json:"rested,omitzero"`        // on records that it did not owe, since its commit last moved
		Late         bool `json:"late,omitzero"`          // Delay was too long
		OwnerChanged bool `json:"owner_changed,omitzero"` // during the stall
		NewOwner     bool `json:"new_owner,omitzero"`     // to another client or host
		Accompanied  bool `json:"accompanied,omitzero"`   // another partition has stood still too, at some time in the stall
	}
)

package api

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Review sums up a stretch of time. Each of its lists has the worst first.
type Review struct {
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Complete bool      `json:"complete"` // it covers all the time that was asked for
	Notes    []string  `json:"notes"`    // why not
	Team     string    `json:"team,omitempty"`

	Groups       int       `json:"groups"`
	Pages        int       `json:"pages"`
	Warnings     int       `json:"warnings"`      // incidents that never paged
	WithinTarget *float64  `json:"within_target"` // from 0 to 1
	DaysFrom     time.Time `json:"days_from"`     // shares and peaks go by whole days, from here

	ByCause      Rows[CauseRow]    `json:"by_cause"`
	Targets      Rows[TargetRow]   `json:"targets"`
	Headroom     Rows[HeadroomRow] `json:"headroom"`
	WouldNotPage Rows[ExcuseRow]   `json:"would_not_page"`
	Unused       Rows[UnusedRow]   `json:"unused"`
	Paging
}

// Paging says which part of its lists an answer has.
type Paging struct {
	Page     int `json:"page"`
	LastPage int `json:"last_page"`
}

// A Row is one of a review's.
type Row interface {
	CauseRow | TargetRow | HeadroomRow | ExcuseRow | UnusedRow
}

// Rows are the part of a list that is on one page.
type Rows[R Row] struct {
	Total int `json:"total"`
	Rows  []R `json:"rows"`
}

// A CauseRow sums one subject's incidents of one kind and cause.
type CauseRow struct {
	Of       history.Subject `json:"of"`
	Group    string          `json:"group,omitempty"`
	Topic    string          `json:"topic,omitempty"`
	Team     string          `json:"team,omitempty"`
	Kind     lag.Kind        `json:"kind"`
	Cause    lag.Cause       `json:"cause"`
	Pages    int             `json:"pages"`
	Paged    Seconds         `json:"paged_seconds"`
	Warnings int             `json:"warnings"`
	Warned   Seconds         `json:"warned_seconds"`
	Last     time.Time       `json:"last"` // when the last of them opened
	LastID   string          `json:"last_id"`
}

// A TargetRow is a group's share of time within its target.
type TargetRow struct {
	Group        string  `json:"group"`
	WithinTarget float64 `json:"within_target"`
	Late         Seconds `json:"late_seconds"`
	Watched      Seconds `json:"watched_seconds"`
}

// A HeadroomRow sets a group's peak traffic against what it was seen to manage.
type HeadroomRow struct {
	Group      string     `json:"group"`
	Peak       *float64   `json:"peak_rate"`
	Capacity   *float64   `json:"capacity_rate"`
	MeasuredAt *time.Time `json:"measured_at"`
	Used       *float64   `json:"capacity_used"` // 1 if the peak takes all of it
}

// An ExcuseRow is a group that would not page if it died now.
type ExcuseRow struct {
	Group   string `json:"group"`
	Because string `json:"because"`
}

// An UnusedRow is a group with no sign of life for a week.
type UnusedRow struct {
	Group      string     `json:"group"`
	IdleSince  time.Time  `json:"idle_since"`
	LastActive *time.Time `json:"last_active"`
	Command    string     `json:"command"` // empty for a name that no command line can carry
}

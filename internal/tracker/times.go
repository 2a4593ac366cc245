package tracker

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Searches are the timestamp lookups that would make some ages more exact, by partition.
type Searches map[lag.Partition]Search

// A Search proposes lookups in one partition, a few at a time, and takes in their answers.
type Search interface {
	Done() bool
	Next(limit int) []lag.Lookup
	Learn(lookup lag.Lookup, answer lag.Maybe[lag.Hit])
}

// tidyScrapes is how often a partition's history of times is thinned, unless lookups add to it.
const tidyScrapes = 4

// ReadTimes takes each time lag, time span and newest age from the histories, and returns the searches that would
// tell more. Once those have run, call [Tracker.FinishTimes].
func (t *Tracker) ReadTimes() Searches {
	for row := range t.rows() {
		t.readTimesOf(row)
	}
	for _, topic := range t.topics {
		t.readNewestAge(topic)
	}
	return t.searches()
}

// FinishTimes reads again what the searches were about, and counts the time lags that are not settled.
func (t *Tracker) FinishTimes() (unsettled int64) {
	for row := range t.rows() {
		log := row.log()
		if log.searched {
			t.readTimesOf(row)
		}
		if row.unsettled {
			unsettled++
		}
		if log.searched || row.Topic.Produced.tidies(t.scrapes) {
			if log.partial = log.partial || !row.Known(); row.Unread() > 0 && row.Group.Protocol != lag.Share {
				log.stands = append(log.stands, row.oldest.Or(0)+row.tolerated())
			}
		}
	}
	for _, topic := range t.topics {
		t.readNewestAge(topic)
		for i := range topic.logs {
			log := &topic.logs[i]
			if log.Fresh && (log.searched || topic.tidies(t.scrapes)) {
				if t.settings.TimeSpans || topic.wantsNewestAge() {
					log.stands = append(log.stands, log.End-1)
				}
				log.ages.Tidy(log.stands, !log.partial)
			}
			log.stands, log.partial, log.searched = nil, false, false
		}
	}
	clear(t.questions)
	return unsettled
}

func (t *Topic) tidies(scrape int) bool { return (scrape+t.serial)%tidyScrapes == 0 }

// ask notes a question that lookups could answer better.
func (t *Tracker) ask(p lag.Partition, question age.Question) {
	if !slices.Contains(t.questions[p], question) {
		t.questions[p] = append(t.questions[p], question)
	}
}

func (t *Tracker) searches() Searches {
	if len(t.questions) == 0 {
		return nil
	}
	searches := make(Searches, len(t.questions))
	for p, questions := range t.questions {
		log := &t.topics[p.Topic].logs[p.Index]
		searches[p], log.searched = log.ages.Search(questions), questions[0].Retention == 0
	}
	t.questions = map[lag.Partition][]age.Question{}
	return searches
}

func (r Row) question(offset int64) age.Question {
	return age.Question{Offset: offset, DelayTarget: r.Group.Policy.DelayTarget, Resolution: r.Group.resolution}
}

func (t *Tracker) readTimesOf(row Row) {
	switch row.unsettled = false; {
	case !row.Known() || row.Group.Protocol == lag.Share:
		row.TimeLag = lag.NaturalOf(lag.UnknownFor[time.Duration](row.Backlog().Reason()))
		return
	case row.CaughtUp(row.Unread()):
		row.TimeLag = lag.KnownNatural[time.Duration](0)
		return
	}
	log := row.log()
	// Without lookups, what the sightings alone tell still spares healthy groups an inspection.
	wait := func(offset int64) (lag.Maybe[time.Duration], bool) {
		wait, settled, open := log.ages.Answer(row.question(offset))
		if open && t.settings.TimeLags && !log.searched {
			t.ask(row.ID(), row.question(offset))
		}
		return wait, settled
	}
	// The records that are tolerated may have lain there for days.
	timeLag, settled := wait(row.oldest.Or(0) + row.tolerated())
	if row.TimeLag, row.unsettled = lag.NaturalOf(timeLag), !settled && t.settings.TimeLags; t.settings.TimeLags && t.settings.TimeSpans {
		wait(log.End - 1)
	}
}

// TimeSpan is how much older the oldest unread record is than the newest.
func (t *Tracker) TimeSpan(row Row) lag.Maybe[time.Duration] {
	switch {
	case !t.settings.TimeLags || !t.settings.TimeSpans || !row.TimeLag.IsKnown() || row.unsettled:
		return lag.Maybe[time.Duration]{}
	case row.TimeLag.Or(0) == 0:
		return lag.Known[time.Duration](0)
	}
	newest, settled := row.log().ages.Wait(row.question(row.log().End - 1))
	return lag.KnownIf(max(row.TimeLag.Or(0)-newest.Or(0), 0), settled)
}

// wantsNewestAge holds until the topic's end is seen to move.
func (t *Topic) wantsNewestAge() bool {
	if t.movedAt.IsKnown() {
		return false
	}
	_, known := t.endSum()
	return known
}

// readNewestAge asks about the last record of each partition that has one.
func (t *Tracker) readNewestAge(topic *Topic) {
	if topic.newestAge = (lag.Maybe[time.Duration]{}); !t.settings.NewestAges || !topic.wantsNewestAge() {
		return
	}
	var newest lag.Maybe[time.Duration]
	allSettled := true
	for i := range topic.logs {
		if log := &topic.logs[i]; log.End > log.Start {
			question := age.Question{Offset: log.End - 1, DelayTarget: t.settings.Selection.Default.DelayTarget, Resolution: t.settings.Resolution}
			wait, settled, open := log.ages.Answer(question)
			if open && !log.searched {
				t.ask(lag.Partition{Topic: topic.Name, Index: int32(i)}, question)
			}
			newest, allSettled = lag.Known(min(wait.Or(0), newest.Or(wait.Or(0)))), allSettled && settled
		}
	}
	if allSettled {
		topic.newestAge = newest
	}
}

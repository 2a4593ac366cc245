package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/web"
)

// A cluster is the receiver's engine and API, in this process.
type cluster struct {
	brokers []string
	client  *kafka.Client
	engine  *engine.Engine
	site    *web.Site
	timeout time.Duration

	stallAfter, interval time.Duration
	first, last          *lag.Report
	began                time.Time // when the first report was made
	told                 bool
}

func (o *options) kafkaSource(groups []string, waiting bool) (*source, error) {
	settings, err := o.connection()
	if err != nil {
		return nil, err
	}
	selection, err := o.selection(groups)
	if err != nil {
		return nil, err
	}
	clock, interval := systemClock(), o.interval.Duration
	c := &cluster{
		brokers: settings.Brokers,
		client:  kafka.NewClient(settings, clock),
		engine: engine.New(engine.Settings{
			Interval: interval, Selection: selection, InspectRecords: true, Clock: clock,
			// With no time lag to go by, the engine looks for a marker at once, and not only when a lag has lasted.
			Needs: engine.Needs{TimeLags: !waiting, Retention: !waiting},
		}),
		site:    web.NewSite(settings.Brokers[0], lag.Shard{}, interval, clock),
		timeout: o.lookTimeout(waiting), stallAfter: selection.Default.StallAfter, interval: interval,
	}
	return &source{cluster: c}, nil
}

func systemClock() lag.Clock {
	origin := time.Now()
	return func() lag.Moment {
		now := time.Now()
		return lag.Moment{Wall: now.Round(0), Monotonic: now.Sub(origin)}
	}
}

func (o *options) connection() (conn.Settings, error) {
	client, file := login.Client{Brokers: o.bootstrapServers}, "a file for --command-config"
	if o.commandConfig != "" {
		var err error
		if client, err = login.Load(o.commandConfig, o.bootstrapServers); err != nil {
			return conn.Settings{}, fmt.Errorf("--command-config: %w", err)
		}
		if file = o.commandConfig; len(client.Brokers) == 0 {
			return conn.Settings{}, fmt.Errorf("%s has no bootstrap.servers: add --bootstrap-server HOST:PORT", file)
		}
	}
	brokers, problems := login.Addresses(client.Brokers, client.Protocol, login.FileCures(file))
	if problems != nil {
		return conn.Settings{}, fmt.Errorf("the bootstrap server: %w", problems[0])
	}
	return conn.Settings{
		Brokers: brokers, ClientID: "kafkalag", DialTimeout: config.DefaultDialTimeout, TLS: client.TLS, Login: client.Login,
		Origin: conn.Origin{Flags: true, Properties: file},
	}, nil
}

// selection has every topic, as Kafka's own tool shows them. A group that is named is asked for even if no broker lists it.
func (o *options) selection(groups []string) (lag.Selection, error) {
	s := lag.Selection{MaxPartitions: math.MaxInt32, Default: config.DefaultPolicy(o.interval.Duration)}
	if o.delayTarget.Duration != 0 {
		s.Default.DelayTarget, s.Default.LearnTarget = o.delayTarget.Duration, false
	}
	if o.stallAfter.Duration != 0 {
		s.Default.StallAfter, s.Default.LearnWindow = o.stallAfter.Duration, false
	}
	if shortest := config.ShortestStall(o.interval.Duration); s.Default.StallAfter < shortest {
		return s, fmt.Errorf("--stall-after is under two looks: write at least %s, or a shorter --interval", shortest)
	}
	var known bool
	if s.Default.Uncommitted, known = config.ParseUncommitted(o.uncommitted); !known {
		return s, fmt.Errorf("--uncommitted is %q: write earliest, latest or ignore", o.uncommitted)
	}
	for _, name := range groups {
		s.Groups.Exclude, s.Entries = regexp.MustCompile(""), append(s.Entries, lag.Entry{Name: name, Policy: s.Default})
	}
	return s, nil
}

func (c *cluster) scrape(ctx context.Context) {
	c.last = c.engine.Scrape(ctx, c.client.Begin(c.timeout))
	if c.first == nil {
		c.first, c.began = c.last, time.Now()
	}
	c.site.Publish(c.last)
}

// settle scrapes. The first time it goes on for a few scrapes, while the engine has left something for the next one.
func (c *cluster) settle(ctx context.Context) {
	const mostScrapes = 4
	isFirst, deadline := c.first == nil, time.Now().Add(c.timeout/2)
	c.scrape(ctx)
	for i := 1; isFirst && i < mostScrapes && c.last.Up && time.Now().Before(deadline) && (c.last.Unsettled > 0 || i == 1 && inDoubt(c.last)); i++ {
		c.scrape(ctx)
	}
	c.told = c.told || c.watched() > c.stallAfter+2*c.interval || c.allTold()
}

// inDoubt reports whether a commit lies outside its log, which the engine believes only when it has seen it twice.
func inDoubt(report *lag.Report) bool {
	for row := range report.Rows() {
		if backlog, known := row.Backlog.Get(); known && (backlog.Ahead || row.Commit.Or(backlog.From) < backlog.From) {
			return true
		}
	}
	return false
}

func (c *cluster) watched() time.Duration { return time.Since(c.began) }

// allTold reports whether watching on would tell nothing: each partition is read to its end, is ok and moving, or is stuck.
func (c *cluster) allTold() bool {
	type key struct {
		group string
		lag.Partition
	}
	before := map[key]lag.Maybe[int64]{}
	for row := range c.first.Rows() {
		before[key{row.Group.Name, row.Partition()}] = row.Commit
	}
	for row := range c.last.Rows() {
		backlog, _ := row.Backlog.Get()
		commit := before[key{row.Group.Name, row.Partition()}]
		moving := row.Status == lag.OK && (backlog.Unread == 0 || commit.IsKnown() && commit != row.Commit)
		if !moving && !slices.Contains([]lag.Status{lag.Stalled, lag.Stopped, lag.Uncommitted, lag.Blocked, lag.Unsubscribed}, row.Status) {
			return false
		}
	}
	return c.last.Up
}

func (c *cluster) names(ctx context.Context) []string {
	session := c.client.Begin(c.timeout)
	defer session.End()
	if !session.Topics(ctx, nil).IsKnown() {
		return nil
	}
	return session.ListGroups(ctx).Groups
}

// checkTopics fails on one that does not exist, or that we may not describe, and on a cluster that cannot be read.
func (c *cluster) checkTopics(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	session := c.client.Begin(c.timeout)
	topics, up := session.Topics(ctx, names).Get()
	for _, f := range session.End() {
		switch {
		case f.Reason == lag.UnknownTopic:
			return fmt.Errorf("there is no %s: %s", f.Subject, cmp.Or(didYouMean(f.Subject.Name, slices.Sorted(maps.Keys(topics))), "check --topic"))
		case f.Subject.Kind == lag.OfTopic || !up:
			return fmt.Errorf("cannot read Kafka: %w; %s", f, f.Remedy)
		}
	}
	return nil
}

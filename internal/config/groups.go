package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// PolicyConfig is what is expected of a group. What an entry leaves unset comes from the top level, and what that
// leaves unset has its default.
type PolicyConfig struct {
	DelayTarget  *time.Duration `mapstructure:"delay_target,omitempty"`
	StallAfter   *time.Duration `mapstructure:"stall_after,omitempty"`
	Uncommitted  string         `mapstructure:"uncommitted,omitempty"`
	ToleratedLag *int64         `mapstructure:"tolerated_lag,omitempty"`

	_ struct{}
}

// GroupConfig is one entry of groups.
type GroupConfig struct {
	Name         string   `mapstructure:"name"`
	Match        string   `mapstructure:"match"`
	Topics       []string `mapstructure:"topics"`
	PolicyConfig `mapstructure:",squash"`

	Page     *bool            `mapstructure:"page,omitempty"`
	OffHours []OffHoursConfig `mapstructure:"off_hours,omitempty"`
	Scaling  *ScalingConfig   `mapstructure:"scaling,omitempty"`

	_ struct{}
}

// TeamConfig is one entry of teams.
type TeamConfig struct {
	Name  string `mapstructure:"name"`
	Match string `mapstructure:"match"`

	_ struct{}
}

// ScalingConfig asks for a replica count. With nothing set, the count follows time lag and rates.
type ScalingConfig struct {
	LagPerReplica     *int64 `mapstructure:"lag_per_replica,omitempty"`
	MembersPerReplica *int64 `mapstructure:"members_per_replica,omitempty"`

	_ struct{}
}

// Unmarshal takes a scaling key with no value for an empty block.
func (g *GroupConfig) Unmarshal(conf *confmap.Conf) error {
	if on, isSwitch := conf.Get("scaling").(bool); isSwitch {
		return fmt.Errorf("scaling is a block, not %t: write scaling: {} for a replica count, or delete it for none", on)
	}
	for _, key := range []string{"lag_per_replica", "members_per_replica"} {
		// An unset environment variable must not pick the other mode.
		if path := "scaling" + confmap.KeyDelimiter + key; conf.IsSet(path) && conf.Get(path) == nil {
			return fmt.Errorf("scaling.%s has no value: write a number, or delete the key", key)
		}
	}
	if conf.Get("off_hours") != nil && !isListOfBlocks(conf.Get("off_hours")) {
		return errors.New("off_hours is a list of blocks: write one such as [{weekdays: [saturday, sunday], location: Europe/Berlin}]")
	}
	if err := conf.Unmarshal(g); err != nil {
		return err
	}
	if g.Scaling == nil && conf.IsSet("scaling") {
		g.Scaling = &ScalingConfig{}
	}
	return nil
}

// Select turns the keys into what the engine takes, for scrapes that come once per interval.
func Select(c SelectionConfig, interval time.Duration, m *Mistakes) lag.Selection {
	s := lag.Selection{
		Groups:        lag.Filter{Match: m.pattern("group_match", c.GroupMatch), Exclude: m.exclusion("group_exclude", c.GroupExclude)},
		Topics:        lag.Filter{Match: m.pattern("topic_match", c.TopicMatch), Exclude: m.exclusion("topic_exclude", c.TopicExclude)},
		Default:       c.over(DefaultPolicy(interval), interval, "", m),
		TopicEntries:  c.topics(interval, m),
		Teams:         c.teams(m),
		MaxPartitions: c.MaxPartitions,
		Shard:         c.Shard.checked(m),
	}
	if c.MaxPartitions <= 0 {
		m.Add("max_partitions", fmt.Sprintf("%d is not above zero: write how many (group, partition) pairs to report at most", c.MaxPartitions))
	}
	for i, g := range c.Groups {
		key := fmt.Sprintf("groups[%d]", i)
		switch {
		case g.Name != "" && g.Match != "":
			m.Add(key, fmt.Sprintf("it has both name %q and match %q: keep name for one group, or match for several", g.Name, g.Match))
		case g.Name == "" && g.Match == "":
			m.Add(key, "it has neither name nor match: write name for one group, or match for several")
		}
		entry := lag.Entry{Name: g.Name, Match: m.pattern(key+".match", g.Match), Policy: g.over(s.Default, interval, key+".", m)}
		if problem := nameProblem(g.Name); problem != "" {
			m.Add(key+".name", problem)
		}
		if earlier := slices.IndexFunc(s.Entries, func(e lag.Entry) bool { return hides(e, entry) }); earlier >= 0 {
			m.Add(key, fmt.Sprintf("%q can never apply, since the first entry that fits a group wins and groups[%d], %q, fits too: move it above that entry, or merge the two",
				g.Name+g.Match, earlier, c.Groups[earlier].Name+c.Groups[earlier].Match))
		}
		entry.Policy.NoPage = g.Page != nil && !*g.Page
		entry.OffHours = offHours(g.OffHours, key+".off_hours", m)
		if g.Scaling != nil {
			entry.Policy.Scaling = lag.Known(g.Scaling.checked(key+".scaling.", m))
		}
		for _, topic := range g.Topics {
			if topic = strings.TrimSpace(topic); !topicName.MatchString(topic) {
				m.Add(key+".topics", fmt.Sprintf("%q is not a topic's name: list each topic in full, not a pattern", topic))
			}
			entry.Topics = append(entry.Topics, topic)
		}
		s.Entries = append(s.Entries, entry)
	}
	return s
}

func (c SelectionConfig) teams(m *Mistakes) (teams []lag.Team) {
	for i, team := range c.Teams {
		key := fmt.Sprintf("teams[%d]", i)
		if strings.TrimSpace(team.Name) == "" {
			m.Add(key+".name", "it is empty: write the name by which the team's alerts are routed")
		}
		if team.Match == "" {
			m.Add(key+".match", "it is empty: write a pattern for the team's groups and topics, such as ^pay-, or .* for all that are left")
		}
		match := m.pattern(key+".match", team.Match)
		if earlier := slices.IndexFunc(teams, func(t lag.Team) bool { return hides(lag.Entry{Match: t.Match}, lag.Entry{Match: match}) }); earlier >= 0 {
			m.Add(key, fmt.Sprintf("%q can never apply, since the first team that fits a group wins and teams[%d], %q, fits too: move it above that team",
				team.Match, earlier, c.Teams[earlier].Match))
		}
		teams = append(teams, lag.Team{Name: team.Name, Match: match})
	}
	return teams
}

// hides reports whether an earlier entry fits every group that a later one does.
func hides(earlier, later lag.Entry) bool {
	switch {
	case later.Match != nil:
		return earlier.Match != nil && covers(earlier.Match, later.Match)
	case earlier.Match != nil:
		return later.Name != "" && earlier.Match.MatchString(later.Name)
	default:
		return later.Name != "" && later.Name == earlier.Name
	}
}

// topicName is wider than Kafka's own rule, since services that imitate Kafka allow more.
var topicName = regexp.MustCompile(`^[^\s*^$|,?\\]+$`)

// over returns the policy with what is set here in place of its own.
func (p PolicyConfig) over(policy lag.Policy, interval time.Duration, prefix string, m *Mistakes) lag.Policy {
	if p.DelayTarget != nil {
		policy.DelayTarget, policy.LearnTarget = *p.DelayTarget, false
		m.Positive(prefix+"delay_target", policy.DelayTarget)
	}
	if p.StallAfter != nil {
		policy.StallAfter, policy.LearnWindow = *p.StallAfter, false
		if m.Positive(prefix+"stall_after", policy.StallAfter) && policy.StallAfter < ShortestStall(interval) {
			m.Add(prefix+"stall_after", fmt.Sprintf("%s is under two collection intervals, so one late commit would look like a stall: write at least %s",
				policy.StallAfter, ShortestStall(interval)))
		}
	}
	if p.ToleratedLag != nil {
		if policy.ToleratedLag = *p.ToleratedLag; policy.ToleratedLag < 0 {
			m.Add(prefix+"tolerated_lag", fmt.Sprintf("%d is negative: write 0 or more", policy.ToleratedLag))
		}
	}
	if p.Uncommitted != "" {
		var known bool
		if policy.Uncommitted, known = ParseUncommitted(p.Uncommitted); !known {
			m.Add(prefix+"uncommitted", fmt.Sprintf("%q is not known: write earliest, latest or ignore", p.Uncommitted))
		}
	}
	return policy
}

// ParseUncommitted takes a value of the key uncommitted, in either case.
func ParseUncommitted(text string) (from lag.NoCommit, known bool) {
	from, known = map[string]lag.NoCommit{"earliest": lag.FromEarliest, "latest": lag.FromLatest, "ignore": lag.Ignore}[strings.ToLower(text)]
	return from, known
}

func (c *ScalingConfig) checked(prefix string, m *Mistakes) lag.Scaling {
	scaling := lag.Scaling{MembersPerReplica: 1}
	if c.LagPerReplica != nil {
		if scaling.LagPerReplica = lag.Known(*c.LagPerReplica); *c.LagPerReplica <= 0 {
			m.Add(prefix+"lag_per_replica", fmt.Sprintf("%d is not above zero: write how many unread records call for one replica, or leave it out to scale on time lag", *c.LagPerReplica))
		}
	}
	if c.MembersPerReplica != nil {
		if scaling.MembersPerReplica = *c.MembersPerReplica; scaling.MembersPerReplica <= 0 {
			m.Add(prefix+"members_per_replica", fmt.Sprintf("%d is not above zero: write how many consumers one replica runs, or leave it out for 1", scaling.MembersPerReplica))
		}
	}
	return scaling
}

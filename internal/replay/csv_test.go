package replay

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	head  = "time,group,topic,partition,committed,end\n"
	clean = head + "1772409600,billing,orders,0,5,7\n1772409600,,orders,1,,9\n1772409660,billing,orders,0,,8\n"
)

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func readAll(text string) (all []Scrape, err error) {
	for scrape, err := range CSV(iotest.OneByteReader(strings.NewReader(text))) {
		if err != nil {
			return nil, err
		}
		all = append(all, Scrape{scrape.At, slices.Clone(scrape.Rows)})
	}
	return all, nil
}

func TestARecordingMeansTheSameHoweverItWasSaved(t *testing.T) {
	n, orders := lag.Known[int64], lag.Partition{Topic: "orders"}
	want := []Scrape{
		{monday, []Row{{Group: "billing", Partition: orders, Committed: n(5), End: n(7)}, {Partition: lag.Partition{Topic: "orders", Index: 1}, End: n(9)}}},
		{monday.Add(time.Minute), []Row{{Group: "billing", Partition: orders, End: n(8)}}},
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	quoted := regexp.MustCompile(`[^,\n]+`).ReplaceAllString(clean, `"$0"`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":               clean,
		"semicolons":          with(",", ";"),
		"a byte-order mark":   "\uFEFF" + clean,
		"UTF-16 with tabs":    utf16,
		"CRLF":                with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"exponents":           with(",7\n", ",7.00e+00\n"),
		"no last newline":     strings.TrimSpace(clean),
		"capitals":            with(head, strings.ToUpper(head)),
		"another order":       regexp.MustCompile(`(?m)^(\w+),(.*)$`).ReplaceAllString(clean, "$2,$1"),
		"other columns":       with("\n", ",note\n"),
		"empty rows":          with("\n", "\n\n,,,,,\n \n"),
		"quotes":              quoted,
		"all at once":         "\uFEFF" + strings.NewReplacer(",", ";", "\n", "\r\n\"\";;\r\n").Replace(quoted),
		"spaces":              with(",", " , "),
		"a title":             "Offsets, by group\n\n" + clean,
		"files joined":        with("1772409660", head+"1772409660"),
		"decimal points":      with(",7\n", ",7.0\n", "1772409600", "1772409600.000"),
		"-1 for no commit":    with(",,8", ",-1,8"),
		"RFC 3339":            with("1772409600", "2026-03-02T00:00:00Z", "1772409660", "2026-03-02T01:01:00+01:00"),
		"a database's times":  with("1772409600", "2026-03-02 00:00:00+00", "1772409660", "2026-03-01 19:01:00 -0500"),
		"one time, two forms": with("1772409600,,", "2026-03-02 00:00:00 UTC,,"),
	} {
		got, err := readAll(text)
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, got, name)
		}
	}
}

func TestAQuotedNameMayHoldAnything(t *testing.T) {
	got, err := readAll(head + "60,\"a,\"\"b\"\"\nc\",orders,0,1,2\n60,d,orders,0,1,2\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"a,\"b\"\nc", "d"}, []string{got[0].Rows[0].Group, got[0].Rows[1].Group})
}

func TestAMistakeIsOneLineThatNamesItsRow(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "row 1: there is no header",
		clean[len(head):]:                        "row 1: there is no header",
		"time,group,topic,partition,lag,end\n":   "row 1: the column committed is missing",
		"end," + head:                            "row 1: two columns are called end",
		head + "60,b,t,0,1.23E+11,2":             `row 2: committed: "1.23E+11"`,
		clean + "\n1772409600,b,orders,0,1,2":    "row 6: the time goes back, from 1772409660 to 1772409600",
		head + "2026-03-02T00:00:00,b,t,0,1,2":   `row 2: time: "2026-03-02T00:00:00" has no zone`,
		head + "02/03/2026 00:00,b,t,0,1,2":      `row 2: time: "02/03/2026 00:00" has no zone`,
		head + "46083.5,b,t,0,1,2":               "does not count seconds from 1970",
		head + "1772409600000,b,t,0,1,2":         "does not count seconds from 1970",
		head + "NaN,b,t,0,1,2":                   "does not count seconds from 1970",
		head + "1.77241E+09,b,t,0,1,2":           "may have lost digits",
		head + ",b,t,0,1,2":                      `row 2: time: "" is not a time`,
		head + "60,b,t,2000000000,1,2":           `row 2: partition: "2000000000" is not a whole number from 0 to 999999`,
		head + "60,b,t,,1,2":                     "row 2: it has no partition",
		head + "60,b,,0,1,2":                     "row 2: it has no topic",
		head + "60,b,t,0,1.000,2":                `row 2: committed: "1.000"`,
		head + "60,b,t,0,-7,2":                   `row 2: committed: "-7"`,
		head + "60,b,t,0,1,99999999999999999999": "row 2: end:",
		head + "60,b,t,0,1":                      "row 2: it has 5 cells, and the header has 6",
		head + "60,b,t,0,1,234,567":              "row 2: it has 7 cells",
		clean + "1772409660,\"b,t,0,1,2\n":       `row 5: extraneous or missing "`,
	} {
		_, err := readAll(text)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "\n")
		}
	}
	_, err := readAll(strings.ReplaceAll(clean+"x\n", "\n", "\r\n"))
	assert.ErrorContains(t, err, "row 5")
	for _, err := range CSV(strings.NewReader(head + strings.Repeat("x", 2*longestRow))) {
		assert.ErrorContains(t, err, "row 2: it is too long")
	}
}

func BenchmarkCSV(b *testing.B) {
	const rows = 200_000
	text := []byte("time,group,topic,partition,committed,end,members,owner\n")
	for i := range rows {
		text = fmt.Appendf(text, "%d,group-%d,topic-%[2]d,%d,%d,%d,3,client-%[2]d\n", 1772409600+i/2000*60, i%2000/10, i%10, 100_000_000+i, 100_000_050+i)
	}
	for b.Loop() {
		for _, err := range CSV(bytes.NewReader(text)) {
			require.NoError(b, err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An output is a stream, and what it can show.
type output struct {
	io.Writer
	terminal, colour bool
	size             func() (width, height int) // of a terminal
	width, height    int                        // that a view must fit, on a screen that is redrawn; otherwise 0
}

func outputTo(file *os.File) output {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return output{Writer: file, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "", size: func() (width, height int) {
		width, height, _ = term.GetSize(int(file.Fd()))
		return width, height
	}}
}

// A style is the parameter of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
)

// paint is the one way in which text from Kafka or a receiver gets into a table or a note.
func (o output) paint(s style, text string) string {
	if text = printable(text); !o.colour || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// sentence ends in a newline. On a terminal it is broken between words, since --watch cuts long lines off.
func (o output) sentence(s style, indent, text string) string {
	width := 0
	if o.terminal {
		width, _ = o.size()
	}
	var lines []string
	for word := range strings.SplitSeq(printable(text), " ") {
		if last := len(lines) - 1; last >= 0 && (width <= 0 || columns(indent+lines[last]+word) < width) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = indent + o.paint(s, lines[i]) + "\n"
	}
	return strings.Join(lines, "")
}

func printable(text string) string { return lag.Printable(text) }

// printableJSON escapes the control characters that JSON lets stand, which leaves its meaning as it was.
func printableJSON(text []byte) string {
	var shown strings.Builder
	for _, char := range strings.TrimSpace(string(text)) {
		switch {
		case unicode.IsPrint(char):
			shown.WriteRune(char)
		case char >= ' ': // the others can only be space between values
			for _, unit := range utf16.AppendRune(nil, char) {
				fmt.Fprintf(&shown, `\u%04x`, unit)
			}
		}
	}
	return shown.String() + "\n"
}

var plainName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:/@+=-]*$`)

// quoted puts a name in quotes if it could otherwise be taken for several columns, or for another name.
func quoted(name string) string {
	if name == "" || strings.ContainsAny(name, ` "\`) || printable(name) != name {
		return strconv.Quote(name)
	}
	return name
}

// columns is how wide a terminal shows printable text.
func columns(text string) (n int) {
	for _, char := range text {
		if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, char) {
			n++
		}
	}
	return n
}

// cutTo ends a line that is too wide with an ellipsis. It passes over the sequences that paint it.
func cutTo(width int, line string) string {
	if width <= 0 || columns(paints.ReplaceAllString(line, "")) <= width {
		return line
	}
	kept, used, inSequence := 0, 0, false
	for at, char := range line {
		if kept = at; inSequence || char == '\x1b' {
			inSequence = char != 'm'
		} else if used += columns(string(char)); used >= width {
			break
		}
	}
	if strings.Contains(line, "\x1b") {
		return line[:kept] + "\x1b[0m…"
	}
	return line[:kept] + "…"
}

var paints = regexp.MustCompile("\x1b[^m]*m")

// brief writes a duration in its two largest units, as 4m39s or 2d3h.
func brief(d time.Duration) string {
	switch {
	case d <= 0:
		return "0s"
	case d < time.Second:
		return "<1s"
	}
	const day = 24 * time.Hour
	units := []time.Duration{day, time.Hour, time.Minute, time.Second}
	i := 0
	for d < units[i] {
		i++
	}
	text := fmt.Sprintf("%d%c", d/units[i], "dhms"[i])
	if i+1 < len(units) && d%units[i] >= units[i+1] {
		text += fmt.Sprintf("%d%c", d%units[i]/units[i+1], "dhms"[i+1])
	}
	return text
}

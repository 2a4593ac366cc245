package lag

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable spells out what a terminal would act on, or could not show.
func Printable(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		char, size := utf8.DecodeRuneInString(text)
		if strconv.IsPrint(char) && (char != utf8.RuneError || size > 1) {
			shown.WriteString(text[:size])
		} else {
			shown.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return shown.String()
}

package receiver

import (
	"regexp"
	"slices"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// printing returns a logger whose lines are safe on a terminal. They hold names that strangers chose, and zap escapes
// nothing in a message, and only ASCII's control characters in a field.
func printing(logger *zap.Logger) *zap.Logger {
	return logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return printableCore{core} }))
}

type printableCore struct{ zapcore.Core }

func (c printableCore) With(fields []zap.Field) zapcore.Core {
	return printableCore{c.Core.With(printableFields(fields))}
}

func (c printableCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !c.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, c)
}

// Write has the inner core check the entry, since that is where it samples.
func (c printableCore) Write(entry zapcore.Entry, fields []zap.Field) error {
	entry.Message = lag.Printable(entry.Message)
	c.Core.Check(entry, nil).Write(printableFields(fields)...)
	return nil
}

func printableFields(fields []zap.Field) []zap.Field {
	fields = slices.Clone(fields)
	for i, field := range fields {
		if err, isError := field.Interface.(error); isError {
			fields[i] = zap.String(field.Key, printableField(err.Error()))
		} else {
			fields[i].String = printableField(field.String)
		}
	}
	return fields
}

// unescapedByZap is all but the control characters that JSON escapes, which a reader of the log gets back as they were.
var unescapedByZap = regexp.MustCompile(`[^\x00-\x1f]+`)

func printableField(text string) string {
	return unescapedByZap.ReplaceAllStringFunc(text, lag.Printable)
}

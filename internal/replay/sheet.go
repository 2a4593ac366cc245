package replay

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A sheet splits CSV into cells. A month has tens of millions of rows, so one with no quotes is split where it lies in
// the buffer, and only the others go through encoding/csv, which reads from the same buffer.
type sheet struct {
	in        *bufio.Reader
	quoted    *csv.Reader
	separator byte

	row   int      // the last one that was read, from 1
	cells [][]byte // of that, until the next is read
	text  []byte   // of a row with quotes
}

const longestRow = 256 << 10

func newSheet(in io.Reader) *sheet {
	buffered := bufio.NewReaderSize(transform.NewReader(in, transform.Chain(unicode.BOMOverride(transform.Nop), loneCRs{})), longestRow)
	quoted := csv.NewReader(buffered)
	quoted.FieldsPerRecord, quoted.ReuseRecord = -1, true
	return &sheet{in: buffered, quoted: quoted}
}

// loneCRs turns the line endings of Excel's "CSV (Macintosh)" into LF, and leaves CRLF as it is.
type loneCRs struct{ transform.NopResetter }

func (loneCRs) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	n, _, err := transform.Nop.Transform(dst, src, atEOF)
	if n == len(src) && !atEOF && bytes.HasSuffix(src, []byte("\r")) {
		n, err = n-1, transform.ErrShortSrc
	}
	for i := 0; ; i++ {
		next := bytes.IndexByte(dst[i:n], '\r')
		if next < 0 {
			return n, n, err
		}
		if i += next; i+1 == len(src) || src[i+1] != '\n' {
			dst[i] = '\n'
		}
	}
}

// peekLine returns the next line with its ending, and leaves it in the buffer.
func (s *sheet) peekLine() ([]byte, error) {
	for size := s.in.Buffered(); ; size = max(size+1, s.in.Buffered()) {
		text, err := s.in.Peek(size)
		switch end := bytes.IndexByte(text, '\n'); {
		case end >= 0:
			return text[:end+1], nil
		case errors.Is(err, bufio.ErrBufferFull):
			return nil, errors.New("it is too long for a row of CSV")
		case errors.Is(err, io.EOF) && len(text) > 0:
			return text, nil
		case err != nil:
			return nil, err
		}
	}
}

// readEachWay reads a line while the separator is not known, and returns its cells for each that it could be.
func (s *sheet) readEachWay() (map[byte][][]byte, error) {
	s.row++
	line, err := s.peekLine()
	if err != nil {
		return nil, err
	}
	readings := map[byte][][]byte{}
	for _, separator := range []byte(",;\t|") {
		readings[separator] = bytes.Split(bytes.ReplaceAll(line, []byte(`"`), nil), []byte{separator})
	}
	_, err = s.in.Discard(len(line))
	return readings, err
}

func (s *sheet) read() error {
	s.row++
	line, err := s.peekLine()
	if err != nil {
		return err
	}
	if s.cells = s.cells[:0]; bytes.IndexByte(line, '"') >= 0 {
		return s.readQuoted()
	}
	from, separator, cells := 0, s.separator, s.cells
	for i, char := range line {
		if char == separator {
			cells, from = append(cells, line[from:i]), i+1
		}
	}
	s.cells = append(cells, line[from:])
	_, err = s.in.Discard(len(line))
	return err
}

func (s *sheet) readQuoted() error {
	s.quoted.Comma, s.quoted.TrimLeadingSpace = rune(s.separator), s.separator != '\t'
	cells, err := s.quoted.Read()
	if malformed, is := errors.AsType[*csv.ParseError](err); is {
		return malformed.Err // its line counts only the rows with quotes
	}
	s.text = s.text[:0]
	for _, cell := range cells {
		s.text = append(s.text, cell...)
		s.cells = append(s.cells, s.text[len(s.text)-len(cell):])
	}
	return err
}

package text

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/lines"
	"github.com/pointglass/pointglass/internal/format/fault"
)

// sampleRows is how many rows the layout is judged by.
const sampleRows = 500

// layout is what the start of a file shows of all of it.
type layout struct {
	separator byte
	numbers   numbers
	// preamble is the lines before the first row, and rows are the first few.
	preamble []line
	rows     [][][]byte
	first    line
	// numeric has an entry for each cell of a row.
	numeric []bool
	// count is the number of rows that the file promises, or -1.
	count int
}

type line struct {
	text   []byte
	number int
	offset int64
}

// isComment also covers the rows of empty cells that spreadsheets leave.
func isComment(text []byte, separator byte) bool {
	if c := text[0]; c-'0' < 10 || c == '-' {
		return false
	}
	text = bytes.TrimLeft(text, " \t\"")
	if bytes.HasPrefix(text, []byte("#")) {
		return !isMissing(split(nil, text, separator)[0])
	}
	return len(bytes.Trim(text, separators+"\"\r")) == 0 || text[0] == '%' || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```"))
}

// countOf returns the number on a line that has nothing else, or -1.
func countOf(text []byte) int {
	text = bytes.Trim(text, separators+"\"\r")
	if len(text) > 12 {
		return -1
	}
	n, err := strconv.ParseUint(string(text), 10, 62)
	if err != nil {
		return -1
	}
	return int(n)
}

func detect(r *io.SectionReader) (*layout, error) {
	in, err := lines.NewHeader(r)
	if err != nil {
		return nil, err
	}
	var head []line
	for rows := 0; rows < sampleRows; {
		offset := in.Offset
		text, ok := in.Next()
		if !ok {
			break
		}
		if strings.Contains(strings.TrimRight(text, "\x00"), "\x00") {
			return nil, fault.Broken("line %d: the file is not text", in.Number)
		}
		if strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }) != "" {
			if head = append(head, line{[]byte(text), in.Number, offset}); !isComment([]byte(text), ' ') {
				rows++
			}
		}
	}
	l, most := &layout{count: -1}, 0
	for _, separator := range []byte(separators) {
		if numeric, votes := shape(head, separator); votes > most {
			l.separator, l.numeric, most = separator, numeric, votes
		}
	}
	if most == 0 {
		return nil, noRows(head)
	}
	if len(l.numeric) > limit.Columns {
		return nil, fault.Unsupported("a row has %d values, over the limit of %d", len(l.numeric), limit.Columns)
	}
	for _, line := range head {
		cells := split(nil, line.text, l.separator)
		switch comment := isComment(line.text, l.separator); {
		case l.rows == nil && (comment || !l.isRow(line.text, cells)):
			l.preamble = append(l.preamble, line)
			l.count = max(l.count, countOf(line.text))
		case !comment:
			if l.rows = append(l.rows, cells); len(l.rows) == 1 {
				l.first = line
			}
		}
	}
	if l.rows == nil {
		return nil, noRows(head)
	}
	l.numbers = detectNumbers(l.rows, l.separator)
	return l, nil
}

func noRows(head []line) error {
	if len(head) == 0 {
		return fault.Unsupported("the file holds no points")
	}
	last := head[len(head)-1]
	return fault.Unsupported("the file holds no points: no line has three numbers (line %d is %.60q)", last.number, last.text)
}

// shape finds the commonest number of cells among the lines that hold three
// numbers, and returns which of the cells are numbers and how many lines agree.
func shape(head []line, separator byte) (numeric []bool, votes int) {
	type tally struct {
		lines   int
		numeric []bool
	}
	tallies := map[int]*tally{}
	for _, line := range head {
		if isComment(line.text, separator) {
			continue
		}
		cells := split(nil, line.text, separator)
		if len(cells) < 3 {
			continue
		}
		marks, numbers := make([]bool, len(cells)), 0
		for i, cell := range cells {
			if marks[i] = isNumber(cell); marks[i] {
				numbers++
			}
		}
		if numbers < 3 {
			continue
		}
		t := tallies[len(cells)]
		if t == nil {
			t = &tally{numeric: marks}
			tallies[len(cells)] = t
		}
		// A column with any number in it is one of numbers, so that its bad
		// cells are reported and the columns do not shift.
		for i, mark := range marks {
			t.numeric[i] = t.numeric[i] || mark
		}
		if t.lines++; t.lines > votes {
			numeric, votes = t.numeric, t.lines
		}
	}
	return numeric, votes
}

// isRow tells the first row from the titles, names and counts before it. A
// damaged row counts as a row, so that it is reported and not dropped.
func (l *layout) isRow(text []byte, cells [][]byte) bool {
	if countOf(text) >= 0 {
		return false
	}
	numbers, words, garbled, missing := 0, 0, 0, 0
	for i, cell := range cells {
		switch {
		case isNumber(cell):
			numbers++
		case isMissing(cell):
			// Dashes also underline a heading, and stand for no unit.
			if len(bytes.Trim(cell, "-")) > 0 {
				missing++
			}
		case i >= len(l.numeric) || l.numeric[i]:
			if words++; bytes.ContainsAny(cell, "0123456789") && !bytes.ContainsFunc(cell, unicode.IsLetter) {
				garbled++
			}
		}
	}
	if len(cells) == len(l.numeric) {
		return numbers+garbled > words-garbled || words == 0 && missing > 0
	}
	return numbers >= 2 && words == 0
}

package text

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pointglass/pointglass/format/internal/lines"
	"github.com/pointglass/pointglass/internal/format/fault"
)

// separators are in the order in which they win a tie. A space stands for any
// run of white space.
const separators = ";\t|, "

// split appends the cells of line, without their quotes and outer spaces.
func split(cells [][]byte, line []byte, separator byte) [][]byte {
	if separator == ' ' && bytes.IndexByte(line, '"') < 0 {
		return lines.Fields(cells, line)
	}
	if separator == ' ' {
		line = bytes.TrimSpace(line)
	}
	start, quoted := 0, false
	for i, c := range line {
		if c == '"' {
			quoted = !quoted
		} else if !quoted && (c == separator || separator == ' ' && c == '\t') {
			if separator != ' ' || i > start {
				cells = append(cells, trim(line[start:i]))
			}
			start = i + 1
		}
	}
	return append(cells, trim(line[start:]))
}

func trim(cell []byte) []byte {
	outer := func(c byte) bool { return c <= ' ' || c == '"' || c == '\'' }
	for len(cell) > 0 && outer(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && outer(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

var missingWords = []string{"", "-", "--", "?", "na", "n/a", "<na>", "null", "none", "#n/a", "#nv", "#num!", "#value!", "#div/0!"}

func isMissing(cell []byte) bool {
	return len(cell) < 8 && slices.Contains(missingWords, strings.ToLower(string(cell)))
}

// reading is what a cell means when nothing else is known of the file.
type reading struct {
	value float64
	// mark is the decimal mark that the cell has, or that its groups imply.
	mark byte
	// grouped says that the digits are in groups, as in 1.234,5.
	grouped bool
	// ambiguous says that mark could also separate thousands, as in 1,234.
	ambiguous bool
}

var (
	groupedDigits = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+))([.,]\d*)?$`)
	typography    = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", " ", "'", " ", "\xa0", " ")
)

func read(cell []byte) (r reading, ok bool) {
	word := strings.TrimSpace(typography.Replace(string(cell)))
	if m := groupedDigits.FindStringSubmatch(word); m != nil {
		group := m[1][len(m[1])-4]
		switch {
		case m[2] != "" && m[2][0] == group:
			return r, false
		case m[2] == "" && group != ' ' && strings.Count(word, string(group)) == 1:
			r.ambiguous = true
		default:
			word = strings.ReplaceAll(m[1], string(group), "") + m[2]
			if group != ' ' {
				r.grouped, r.mark = true, '.'+','-group
			}
		}
	}
	if i := strings.IndexAny(word, ".,"); i >= 0 {
		r.mark = word[i]
	}
	r.value, ok = lines.Number([]byte(strings.Replace(word, ",", ".", 1)), '.')
	return r, ok
}

// isNumber reports whether cell is a number in any dialect.
func isNumber(cell []byte) bool {
	_, ok := lines.Number(cell, '.')
	if !ok {
		_, ok = read(cell)
	}
	return ok
}

// numbers is how a file writes its numbers.
type numbers struct {
	point byte
	// groups says that the other mark separates thousands.
	groups bool
	// eitherMark says that the first rows had no mark to go by.
	eitherMark bool
}

// detectNumbers trusts cells that can be read in one way only.
func detectNumbers(rows [][][]byte, separator byte) numbers {
	var sure, seen, grouped [256]bool
	for _, cells := range rows {
		for _, cell := range cells {
			if sure['.'] && bytes.IndexByte(cell, ',') < 0 {
				continue
			}
			if r, ok := read(cell); ok {
				seen[r.mark] = true
				sure[r.mark] = sure[r.mark] || !r.ambiguous
				grouped[r.mark] = grouped[r.mark] || r.grouped
			}
		}
	}
	switch {
	case sure[','] && !sure['.']:
		return numbers{point: ',', groups: grouped[',']}
	case separator == ';' && !seen['.']:
		// Spreadsheets use semicolons because the comma is their decimal mark.
		return numbers{point: ',', eitherMark: !seen[',']}
	}
	return numbers{point: '.', groups: sure['.'] && !sure[',']}
}

// parse returns NaN for a cell that is empty or marked as missing.
func (n numbers) parse(cell []byte) (float64, error) {
	if v, ok := lines.Number(cell, n.point); ok {
		return v, nil
	}
	if isMissing(cell) {
		return math.NaN(), nil
	}
	r, ok := read(cell)
	switch {
	case !ok:
		return 0, fault.Broken("%.40q is not a number", cell)
	case !r.ambiguous || r.mark == n.point || n.eitherMark:
		return r.value, nil
	case n.groups:
		return math.Round(r.value * 1000), nil
	}
	return 0, fault.Unsupported("%q is ambiguous: %q may be a decimal mark or a thousands separator; save the file with decimal points and no thousands separators", cell, r.mark)
}

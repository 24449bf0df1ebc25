package lines

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func agreesWithStrconv(word string) error {
	got, ok := Number([]byte(word), '.')
	want, err := strconv.ParseFloat(word, 64)
	if err == nil && !strings.ContainsAny(word, "xX_") && (!ok || math.Abs(got-want) > 5e-16*math.Abs(want) || math.IsNaN(got) != math.IsNaN(want)) {
		return fmt.Errorf("%q gives %v, %v; want %v", word, got, ok, want)
	}
	return nil
}

func TestNumberAgreesWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Float64().Draw(t, "value")
		for _, style := range []string{"%g", "%f", "%.18e", "%.3f", "%+.25f", "%E"} {
			if err := agreesWithStrconv(fmt.Sprintf(style, v)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestNumberRefusesNearMisses(t *testing.T) {
	for _, word := range []string{"", "-", ".", "1e", "1e+", "e5", "1.2.3", "1,5", "1 2", "0x10", "1_0", "--1", "nano", "2024-01-02"} {
		if v, ok := Number([]byte(word), '.'); ok {
			t.Errorf("%q gives %v", word, v)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, word := range []string{"-1.5e-3", "nan", "18446744073709551616", ".5", "1e400"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if err := agreesWithStrconv(word); err != nil {
			t.Fatal(err)
		}
	})
}

func TestRowsKeepTheirLineNumbersAcrossParts(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := strings.Repeat("1 2 3"+end+end, 100_000) + "last"
		index, err := Scan(t.Context(), Of([]byte(text)), 1, nil)
		if err != nil || index.Rows != 100_001 {
			t.Fatalf("%q: %d rows, %v", end, index.Rows, err)
		}
		part, _ := index.Span(100_000, 1)
		err = index.Each(part, new([]byte), func(row int, line []byte) error {
			if row == 100_000 {
				return fmt.Errorf("%s", line)
			}
			return nil
		})
		if part == 0 || fmt.Sprint(err) != "line 200001: last" {
			t.Errorf("%q: part %d, %v", end, part, err)
		}
	}
}

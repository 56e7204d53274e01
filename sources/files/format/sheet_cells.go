package format

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"qis/sources/files/infer"
)

// cellSpeller writes the values of a workbook as a clean CSV file would have them.
type cellSpeller struct {
	in     *Input
	styles []cellFormat
	// from1904 is set where days count from 1904, as on old Macs.
	from1904 bool
}

func (w *cellSpeller) formatAt(style int) cellFormat {
	if style < 0 || style >= len(w.styles) {
		return cellFormat{}
	}
	return w.styles[style]
}

func (w *cellSpeller) plainText(value string) string {
	if w.in.AllText {
		return value
	}
	return infer.Trim(value)
}

func (w *cellSpeller) numberText(value string, format cellFormat) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	if moment, ok := format.moment(number, w.from1904); ok {
		return moment
	}
	// A spreadsheet writes 4.4 as 4.4000000000000004. The digits of an integer stand as they are.
	if size := math.Abs(number); !infer.AllDigits(strings.TrimPrefix(value, "-")) {
		style := byte('f')
		if size >= 1e21 || (size < 1e-9 && size != 0) {
			style = 'e'
		}
		value = strconv.FormatFloat(number, style, -1, 64)
	}
	if infer.AllDigits(value) {
		value = strings.Repeat("0", max(0, format.digits-len(value))) + value
	}
	if w.in.DecimalMark == "," {
		value = strings.Replace(value, ".", ",", 1)
	}
	return numberMark + value
}

// cellFormat is the part of a number format that changes what a number means.
type cellFormat struct {
	date, clock, elapsed bool
	// digits is the width that zeros pad a code to, as in 00000.
	digits int
}

func (f cellFormat) moment(days float64, from1904 bool) (string, bool) {
	const millisADay, pastYear9999, leapDay1900 = 24 * 60 * 60 * 1000, 2_958_466, 60
	if !f.date && !f.clock || days < 0 || days >= pastYear9999 || math.IsNaN(days) {
		return "", false
	}
	millis, epoch := int64(math.Round(days*millisADay)), time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < leapDay1900:
		epoch = epoch.AddDate(0, 0, 1) // spreadsheets count a 29 February 1900
	}
	switch at := time.UnixMilli(epoch.UnixMilli() + millis).UTC(); {
	case f.elapsed, !f.date && millis < millisADay:
		return fmt.Sprintf("%02d%s", millis/time.Hour.Milliseconds(), at.Format(":04:05.999")), true
	case !f.clock && millis%millisADay == 0:
		return at.Format(time.DateOnly), true
	default:
		return at.Format(time.DateTime + ".999"), true
	}
}

type styleSheet struct {
	Formats []numberFormat `xml:"numFmts>numFmt"`
	Styles  []cellStyle    `xml:"cellXfs>xf"`
}

type numberFormat struct {
	ID   int    `xml:"numFmtId,attr"`
	Code string `xml:"formatCode,attr"`
}

type cellStyle struct {
	Format int `xml:"numFmtId,attr"`
}

func (s *styleSheet) cellFormats() []cellFormat {
	custom := map[int]cellFormat{}
	for _, format := range s.Formats {
		custom[format.ID] = formatOfCode(format.Code)
	}
	formats := make([]cellFormat, len(s.Styles))
	for i, style := range s.Styles {
		var ok bool
		formats[i], ok = custom[style.Format]
		if !ok {
			formats[i] = builtInFormat(style.Format)
		}
	}
	return formats
}

// builtInFormat knows the formats that have a number and no code, those of East Asia and Thailand too.
func builtInFormat(id int) cellFormat {
	within := func(first, last int) bool { return first <= id && id <= last }
	return cellFormat{
		date:    within(14, 17) || id == 22 || within(27, 31) || within(34, 36) || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 22) || within(32, 33) || within(45, 47) || within(75, 80),
		elapsed: id == 46 || id == 79,
	}
}

var (
	elapsedCode = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	decoration  = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`)
)

func formatOfCode(code string) cellFormat {
	code = strings.ToLower(code)
	if elapsedCode.MatchString(code) {
		return cellFormat{clock: true, elapsed: true}
	}
	if strings.Trim(code, "0") == "" {
		return cellFormat{digits: len(code)}
	}
	code, _, _ = strings.Cut(decoration.ReplaceAllString(code, ""), ";")
	clock := strings.ContainsAny(code, "hs")
	return cellFormat{date: strings.ContainsAny(code, "dy") || (!clock && strings.Contains(code, "m")), clock: clock}
}

package files

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/sources/files/format"
	"qis/sources/files/infer"
)

// Options settles what a file leaves open. The zero value suits most files.
type Options struct {
	// CacheDir keeps loaded copies between runs. Empty means a temporary folder that Close removes.
	CacheDir string `json:"-"`
	// Separator is one character, or "tab".
	Separator string
	// Encoding is that of text without a byte-order mark. Empty means UTF-8.
	Encoding string
	// DecimalMark is "." or ",".
	DecimalMark string
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// HeaderRow is the line that holds the column names, or 0 where none does.
	HeaderRow *int
	// LastRow is the line of the last row, "end" or "above_total".
	LastRow string
	// Quote is one character, or "none".
	Quote string
	// Comments are what the lines to skip start with.
	Comments []string
	// Nulls are the cells that stand for null.
	Nulls []string
	// AllText reads every cell as a String, just as it is written.
	AllText bool
	// Types overrides inference, by "table.column".
	Types map[string]catalog.Type
	// Keys holds the primary key of a table.
	Keys map[string][]string
	// Indexes holds the lists of a table's columns that links use.
	Indexes map[string][][]string
	// Tables holds the XPath of each table's records, in XML and JSON.
	Tables map[string]string
	// Repeated names the elements that are related tables even where no record has two.
	Repeated []string
	Limits   Limits
	// Quiet is how long a file must have gone unwritten to count as whole.
	Quiet time.Duration `json:"-"`
	Log   *slog.Logger  `json:"-"`
	// Progress is told how far a long load has come, and "" when it ends.
	Progress func(status string) `json:"-"`
}

// UsualQuiet is the Quiet for a file that may be rewritten in place.
const UsualQuiet = time.Second

// Limits bounds what is loaded.
type Limits = format.Limits

// settings are Options that have been checked.
type settings struct {
	Options
	reading format.Settings
	types   map[string]map[string]catalog.Type
}

var spelledCharacters = map[string]string{
	"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "point": ".",
}

func character(text string) string {
	if spelled, ok := spelledCharacters[strings.ToLower(text)]; ok {
		return spelled
	}
	return text
}

// Check finds the mistakes that New would, for a file that is not there yet.
func (o Options) Check() error {
	_, err := o.check()
	return err
}

func (o Options) check() (*settings, error) {
	s := &settings{Options: o}
	s.DecimalMark = character(o.DecimalMark)
	s.DateOrder = strings.ToLower(o.DateOrder)
	s.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	s.reading = format.Settings{
		Options:   infer.Options{Nulls: o.Nulls, AllText: o.AllText, DecimalMark: s.DecimalMark, DateOrder: s.DateOrder},
		Separator: character(o.Separator), EncodingStated: o.Encoding != "",
		HeaderRow: o.HeaderRow, Repeated: o.Repeated, Limits: o.Limits, Log: s.Log,
	}
	switch {
	case s.reading.Separator != "" && !format.CanSeparate(s.reading.Separator):
		return nil, fmt.Errorf(`separator: %q cannot separate cells: write one character, such as ";", or tab`, o.Separator)
	case !slices.Contains([]string{"", ".", ","}, s.DecimalMark):
		return nil, fmt.Errorf(`decimal: %q is neither "." nor ","`, o.DecimalMark)
	case !slices.Contains([]string{"", "dmy", "mdy"}, s.DateOrder):
		return nil, fmt.Errorf("date_order: %q is neither dmy nor mdy", o.DateOrder)
	case o.HeaderRow != nil && *o.HeaderRow < 0:
		return nil, fmt.Errorf("header_row: %d is neither a line number nor 0, for no header", *o.HeaderRow)
	}
	for table, key := range o.Keys {
		if len(key) == 0 || len(slices.Compact(slices.Sorted(slices.Values(key)))) < len(key) {
			return nil, fmt.Errorf("keys: the key of %q must list one or more columns, each once", table)
		}
	}
	if err := s.checkLines(); err != nil {
		return nil, err
	}
	var err error
	if s.reading.Encoding, err = format.EncodingNamed(o.Encoding); err != nil {
		return nil, err
	}
	if s.types, err = typesByTable(o.Types); err != nil {
		return nil, err
	}
	if s.reading.Selectors, err = format.SelectorsOf(o.Tables); err != nil {
		return nil, err
	}
	return s, nil
}

// checkLines reads the options that say which lines are rows.
func (s *settings) checkLines() error {
	reading := &s.reading
	reading.Comments = s.Comments
	reading.QuoteStated = s.Quote != ""
	if !strings.EqualFold(s.Quote, "none") {
		reading.Quote = cmp.Or(s.Quote, `"`)
	}
	reading.LastRow = strings.ToLower(s.LastRow)
	reading.LastLine, _ = strconv.Atoi(s.LastRow)
	switch quote := reading.Quote; {
	case quote != "" && quote != `"` && (!format.CanSeparate(quote) || quote == reading.Separator || quote == " "):
		return fmt.Errorf(`quote: %q cannot quote a cell: write one character, such as "'", or none`, s.Quote)
	case reading.LastLine < 1 && !slices.Contains([]string{"", "end", infer.AboveTotal}, reading.LastRow):
		return fmt.Errorf("last_row: %q is not a line number, end or %s", s.LastRow, infer.AboveTotal)
	case s.HeaderRow != nil && reading.LastLine > 0 && reading.LastLine < *s.HeaderRow:
		return fmt.Errorf("last_row: line %d is above header_row", reading.LastLine)
	case slices.Contains(s.Comments, ""):
		return errors.New("comment: every line starts with empty text: write a mark such as \"#\"")
	}
	return nil
}

func typesByTable(types map[string]catalog.Type) (map[string]map[string]catalog.Type, error) {
	byTable := map[string]map[string]catalog.Type{}
	for name, t := range types {
		parts := catalog.SplitName(name)
		if len(parts) != 2 {
			return nil, fmt.Errorf("types: %q is not table.column (double quotes protect a dot in a name)", name)
		}
		if byTable[parts[0]] == nil {
			byTable[parts[0]] = map[string]catalog.Type{}
		}
		byTable[parts[0]][parts[1]] = t
	}
	return byTable, nil
}

// declaredTypes gives the entries of `types` for a table, under the names of its columns.
func (s *settings) declaredTypes(table string, columns []string) map[string]catalog.Type {
	own, types := byName(columns), map[string]catalog.Type{}
	for name, t := range lookUp(s.types, table) {
		if column := lookUp(own, name); column != "" {
			types[column] = t
		}
	}
	return types
}

func byName(names []string) map[string]string {
	found := make(map[string]string, len(names))
	for _, name := range names {
		found[name] = name
	}
	return found
}

// lookUp ignores case, as all of qis.yaml does, where there is no exact match and one other.
func lookUp[T any](entries map[string]T, name string) T {
	found, exact := entries[name]
	if exact {
		return found
	}
	var matches []T
	for key, entry := range entries {
		if strings.EqualFold(key, name) {
			matches = append(matches, entry)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return found
}

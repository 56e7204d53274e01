package vocabulary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

const umlsPrefix = "UMLS:"

var (
	conceptsFile = regexp.MustCompile(`(?i)MRCONSO\.RRF(\.gz)?(\?.*)?$`)
	conceptID    = regexp.MustCompile(`^C[A-Z]?\d+$`)
)

func isUMLS(location string) bool {
	info, err := os.Stat(location)
	return conceptsFile.MatchString(location) || err == nil && info.IsDir()
}

// umlsFiles are in the order in which they are read. columns is the least that a row has.
var umlsFiles = []struct {
	name    string
	columns int
	read    func(b *builder, row []string)
}{
	{"MRCONSO.RRF", 18, (*builder).umlsName},
	{"MRDEF.RRF", 8, (*builder).umlsDefinition},
	{"MRREL.RRF", 16, (*builder).umlsRelation},
	{"MRCUI.RRF", 7, (*builder).umlsHistory},
}

// Files lists the paths that the vocabulary at a location may be read from. An address has none.
func Files(location string) (paths []string) {
	switch {
	case IsAddress(location):
	case !isUMLS(location):
		paths = append(paths, location)
	default:
		for _, file := range umlsFiles {
			paths = append(paths, umlsLocations(location, file.name)...)
		}
	}
	return paths
}

// umlsLocations lists where a file of a release may be.
func umlsLocations(location, name string) (candidates []string) {
	for _, name := range []string{name, name + ".gz", strings.ToLower(name), strings.ToLower(name) + ".gz"} {
		switch address, err := url.Parse(location); {
		case IsAddress(location) && err == nil:
			candidates = append(candidates, address.JoinPath("..", name).String())
		case conceptsFile.MatchString(location):
			candidates = append(candidates, filepath.Join(filepath.Dir(location), name))
		default:
			candidates = append(candidates, filepath.Join(location, name))
		}
	}
	return candidates
}

func loadUMLS(ctx context.Context, location string, options Options) (*Vocabulary, error) {
	options.Language = umlsLanguage(options.Language)
	b := newBuilder(options)
	b.Prefixes[""] = umlsPrefix
	for i, file := range umlsFiles {
		candidates := umlsLocations(location, file.name)
		if i == 0 && conceptsFile.MatchString(location) {
			candidates = []string{location}
		}
		text, err := openFirst(ctx, candidates)
		if i > 0 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = errors.Join(eachRow(text, file.columns, func(row []string) { file.read(b, row) }), text.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
	}
	return b.finish()
}

func openFirst(ctx context.Context, locations []string) (io.ReadCloser, error) {
	for _, location := range locations {
		if file, err := open(ctx, location); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, fs.ErrNotExist
}

func eachRow(file io.Reader, columns int, read func(row []string)) error {
	text, err := decode(file)
	if err != nil {
		return err
	}
	if _, err := text.Peek(1); errors.Is(err, io.EOF) {
		return errors.New("it is empty, as after a failed copy")
	}
	return eachLine(text, func(line string) error {
		switch row := strings.Split(strings.TrimSpace(line), "|"); {
		case len(row) == 1 && row[0] == "", row[0] == "CUI" || row[0] == "CUI1": // a header is not RRF, but people add one
		case len(row) < columns || len(row) > columns+1:
			return fmt.Errorf("a row needs %d fields, each followed by |, and this one has %d", columns, len(row)-1)
		case !conceptID.MatchString(row[0]):
			return errors.New("a row starts with a concept's id, such as C0000005")
		default:
			read(row)
		}
		return nil
	})
}

// umlsLanguages are those whose codes in UMLS are not ISO 639-3's.
var umlsLanguages = map[string]string{
	"eu": "BAQ", "zh": "CHI", "cs": "CZE", "nl": "DUT", "fr": "FRE", "de": "GER", "el": "GRE", "hr": "SCR",
}

func umlsLanguage(code string) string {
	code = cmp.Or(code, "en")
	if base, err := language.ParseBase(code); err == nil && len(code) == 2 {
		code = cmp.Or(umlsLanguages[base.String()], base.ISO3())
	}
	return strings.ToUpper(code)
}

func suppressed(flag string) bool { return flag == "O" || flag == "E" || flag == "Y" }

// umlsName reads CUI|LAT|TS|LUI|STT|SUI|ISPREF|AUI|SAUI|SCUI|SDUI|SAB|TTY|CODE|STR|SRL|SUPPRESS|CVF.
// A concept is obsolete if all its names are suppressed.
func (b *builder) umlsName(row []string) {
	term, text, withdrawn := b.term(umlsPrefix+row[0]), strings.Clone(row[14]), suppressed(row[16])
	if withdrawn {
		if term.Label == "" {
			term.Label, term.Obsolete = text, true
		}
		return
	}
	if term.Obsolete {
		term.Label, term.Obsolete = "", false
	}
	fit := 0
	for _, holds := range []bool{row[1] == b.Language, row[1] == "ENG", row[2] == "P", row[4] == "PF", row[6] == "Y"} {
		fit *= 2
		if holds {
			fit++
		}
	}
	b.label(term, text, fit)
}

// umlsDefinition reads CUI|AUI|ATUI|SATUI|SAB|DEF|SUPPRESS|CVF. No field gives the language,
// but a translation's source is named after it, as MSHFRE is.
func (b *builder) umlsDefinition(row []string) {
	term, source, fit := b.terms[umlsPrefix+row[0]], row[4], 1
	if term == nil || suppressed(row[6]) {
		return
	}
	if strings.HasSuffix(source, b.Language) {
		fit = 2
	} else if len(source) > len("MSH") && slices.Contains([]string{"MSH", "MDR", "SCT"}, source[:3]) {
		fit = 0
	}
	b.define(term, strings.Clone(row[5]), fit)
}

// umlsRelation reads CUI1|AUI1|STYPE1|REL|CUI2|AUI2|STYPE2|RELA|RUI|SRUI|SAB|SL|RG|DIR|SUPPRESS|CVF,
// in which REL and RELA say what the second concept is to the first.
func (b *builder) umlsRelation(row []string) {
	first, second := b.terms[umlsPrefix+row[0]], b.terms[umlsPrefix+row[4]]
	if first == nil || second == nil || suppressed(row[14]) {
		return
	}
	switch relation := row[3]; {
	case relation == "PAR" && !slices.Contains(first.Parents, second.ID):
		first.Parents = append(first.Parents, second.ID)
	case relation == "CHD" && !slices.Contains(second.Parents, first.ID):
		second.Parents = append(second.Parents, first.ID)
	case relation == "RB":
		b.relate(first.ID, "RB", second.ID)
	case relation == "RN":
		b.relate(second.ID, "RB", first.ID)
	}
	if slices.Contains(b.Relations, row[7]) {
		b.relate(second.ID, row[7], first.ID)
	}
}

// umlsHistory reads CUI1|VER|REL|RELA|MAPREASON|CUI2|MAPIN, which says what became of a retired concept.
func (b *builder) umlsHistory(row []string) {
	if term := b.terms[umlsPrefix+row[0]]; term != nil && !term.Obsolete {
		return
	}
	term := b.term(umlsPrefix + row[0])
	term.Obsolete = true
	if row[2] == "SY" && row[5] != "" {
		term.ReplacedBy = append(term.ReplacedBy, umlsPrefix+row[5])
	} else if row[5] != "" {
		term.Consider = append(term.Consider, umlsPrefix+row[5])
	}
}

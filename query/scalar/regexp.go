package scalar

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
)

// A regular expression is PostgreSQL's, less what cannot be matched in time that is linear in the text:
// back references and look-around. These bounds keep one quick to compile, in the gateway and in a source.
const (
	maxRegexpBytes = 1000
	maxRegexpSteps = 2000
	maxRepeats     = 255
	// maxInnerAnchors keeps PostgreSQL from taking time that doubles with each.
	maxInnerAnchors = 4
)

// RegexpUse says how a regular expression is to be matched.
type RegexpUse struct {
	IgnoreCase bool
	// Extracts is set where it matters which text matches, and not only whether any does.
	Extracts bool
	// Midway is set where the text is the rest of a longer one, so that ^ matches nowhere.
	Midway bool
}

// regexps spares each row the compiling of its pattern.
var regexps = struct {
	sync.RWMutex
	byUse map[RegexpUse]map[string]*regexp.Regexp
}{byUse: map[RegexpUse]map[string]*regexp.Regexp{}}

// Regexp compiles a pattern, or says what is wrong with it.
func Regexp(pattern Value, use RegexpUse) (*regexp.Regexp, error) {
	const maxKept = 256
	regexps.RLock()
	compiled := regexps.byUse[use][string(pattern)]
	regexps.RUnlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := compileRegexp(string(pattern), use)
	if err != nil {
		return nil, fmt.Errorf("the regular expression %s is not valid: %w", Excerpt(string(pattern)), err)
	}
	regexps.Lock()
	defer regexps.Unlock()
	if kept := regexps.byUse[use]; kept == nil || len(kept) == maxKept {
		regexps.byUse[use] = map[string]*regexp.Regexp{}
	}
	regexps.byUse[use][string(pattern)] = compiled
	return compiled, nil
}

// CheckRegexp refuses a pattern that Regexp would.
func CheckRegexp(pattern Value) error {
	_, err := Regexp(pattern, RegexpUse{})
	return err
}

func compileRegexp(pattern string, use RegexpUse) (*regexp.Regexp, error) {
	if len(pattern) > maxRegexpBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxRegexpBytes)
	}
	t := &translation{use: use}
	rest, caseless := strings.CutPrefix(pattern, "(?i)")
	t.rest = rest
	t.out.WriteString("(?s)")
	if caseless || use.IgnoreCase {
		t.out.WriteString("(?i)")
	}
	for t.rest != "" {
		if err := t.next(); err != nil {
			return nil, err
		}
	}
	parsed, err := syntax.Parse(t.out.String(), syntax.Perl)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(string(mistake.Code))
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > maxRegexpSteps {
		return nil, errors.New("it repeats too much")
	}
	if innerAnchors(parsed.Simplify(), true, true) > maxInnerAnchors {
		return nil, fmt.Errorf("it has ^ or $ more than %d times away from its ends", maxInnerAnchors)
	}
	compiled, err := regexp.Compile(t.out.String())
	if err == nil && use.Extracts {
		compiled.Longest()
	}
	return compiled, err
}

// innerAnchors counts those in a part of a pattern, which may be the pattern's first or its last.
func innerAnchors(part *syntax.Regexp, first, last bool) (count int) {
	if part.Op == syntax.OpBeginText && !first || part.Op == syntax.OpEndText && !last {
		return 1
	}
	for i, sub := range part.Sub {
		switch part.Op {
		case syntax.OpConcat:
			count += innerAnchors(sub, first && i == 0, last && i == len(part.Sub)-1)
		case syntax.OpAlternate, syntax.OpCapture:
			count += innerAnchors(sub, first, last)
		default:
			count += innerAnchors(sub, false, false)
		}
	}
	return count
}

// translation writes a pattern of PostgreSQL's as one of Go's.
type translation struct {
	use  RegexpUse
	rest string
	out  strings.Builder
	// repeatable is set after something that a quantifier may follow.
	repeatable bool
}

// classes are by Unicode, as in a database whose locale is.
var classes = map[string]string{
	"alpha": `\pL`, "digit": `0-9`, "alnum": `\pL\p{Nd}`, "upper": `\p{Lu}`, "lower": `\p{Ll}`, "word": `\pL\p{Nd}_`,
	"space": `\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}`,
	"blank": `\t `, "xdigit": `0-9A-Fa-f`, "punct": `\pP\pS`,
}

var (
	classEscapes = map[byte]string{'d': "digit", 's': "space", 'w': "word"}
	quantifier   = regexp.MustCompile(`^(?:[*+?]|\{(\d+)(?:,(\d*))?\})(\?)?`)
	namedClass   = regexp.MustCompile(`^\[:(\w+):\]`)
)

// nowhere is a class with no characters.
const nowhere = `[^\x00-\x{10FFFF}]`

func (t *translation) take(size int, written string) {
	t.rest = t.rest[size:]
	t.out.WriteString(written)
}

func (t *translation) next() error {
	if parts := quantifier.FindStringSubmatch(t.rest); parts != nil {
		return t.quantifier(parts)
	}
	first := t.rest[0]
	t.repeatable = !strings.ContainsRune("^$(|", rune(first))
	switch {
	case t.use.Midway && first == '^':
		t.take(1, nowhere)
	case t.use.Midway && strings.HasPrefix(t.rest, `\A`):
		t.take(2, nowhere)
	case strings.HasPrefix(t.rest, "(?:"):
		t.take(3, "(?:")
	case strings.HasPrefix(t.rest, "(?"):
		return errors.New("look-around and options are not supported")
	case first == '[':
		return t.bracket()
	case first == '\\':
		return t.escape(false)
	case first == '{' && len(t.rest) > 1 && '0' <= t.rest[1] && t.rest[1] <= '9':
		return errors.New("a { is not closed")
	default:
		t.take(1, t.rest[:1])
	}
	return nil
}

func (t *translation) quantifier(parts []string) error {
	for _, bound := range parts[1:3] {
		if count, err := strconv.Atoi(bound); bound != "" && (err != nil || count > maxRepeats) {
			return fmt.Errorf("a count cannot be over %d", maxRepeats)
		}
	}
	switch {
	case !t.repeatable:
		return fmt.Errorf("%s has nothing to repeat", parts[0])
	case parts[3] != "" && t.use.Extracts:
		return errors.New("a quantifier that is not greedy is supported only in a test")
	}
	t.repeatable = false
	t.take(len(parts[0]), parts[0])
	return nil
}

func (t *translation) escape(inBracket bool) error {
	if len(t.rest) < 2 {
		return errors.New("it ends with a lone backslash")
	}
	c := t.rest[1]
	class := classes[classEscapes[c]]
	opposite := classes[classEscapes[c+'a'-'A']]
	switch {
	case class != "" && inBracket:
		t.take(2, class)
	case class != "":
		t.take(2, "["+class+"]")
	case opposite != "" && !inBracket:
		t.take(2, "[^"+opposite+"]")
	case (c == 'A' || c == 'Z') && !inBracket:
		t.repeatable = false
		t.take(2, map[byte]string{'A': `\A`, 'Z': `\z`}[c])
	case strings.ContainsRune("fnrtv", rune(c)):
		t.take(2, t.rest[:2])
	case '0' <= c && c <= '9':
		return errors.New("back references are not supported")
	case c >= 0x80, 'a' <= c|0x20 && c|0x20 <= 'z':
		return fmt.Errorf(`\%c is not supported`, []rune(t.rest)[1])
	default:
		t.take(2, fmt.Sprintf(`\x%02x`, c))
	}
	return nil
}

func (t *translation) bracket() error {
	t.take(1, "[")
	if strings.HasPrefix(t.rest, "^") {
		t.take(1, "^")
	}
	if strings.HasPrefix(t.rest, "]") {
		t.take(1, `\]`)
	}
	for !strings.HasPrefix(t.rest, "]") {
		if err := t.bracketItem(); err != nil {
			return err
		}
	}
	t.take(1, "]")
	return nil
}

func (t *translation) bracketItem() error {
	named := namedClass.FindStringSubmatch(t.rest)
	switch {
	case t.rest == "":
		return errors.New("a [ is not closed")
	case named != nil && classes[named[1]] != "":
		t.take(len(named[0]), classes[named[1]])
	case len(t.rest) > 1 && t.rest[0] == '[' && strings.ContainsRune(":.=", rune(t.rest[1])):
		return errors.New("it has a class that is not supported")
	case t.rest[0] == '\\':
		return t.escape(true)
	default:
		t.take(1, t.rest[:1])
	}
	return nil
}

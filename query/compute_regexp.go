package query

import (
	"fmt"
	"strings"

	"qis/query/scalar"
)

func matches(use scalar.RegexpUse) compute {
	return always(func(_ Run, args []scalar.Value) (scalar.Value, error) {
		pattern, err := scalar.Regexp(args[1], use)
		if err != nil {
			return nil, err
		}
		return scalar.Bool(pattern.Match(args[0])), nil
	})
}

// RegexpFlags reads the flags of regexp_replace and regexp_match.
func RegexpFlags(flags string) (use scalar.RegexpUse, everywhere bool, err error) {
	if strings.Trim(flags, "gi") != "" {
		return use, false, fmt.Errorf("the flags %s are not supported: there are g and i", scalar.Excerpt(flags))
	}
	return scalar.RegexpUse{IgnoreCase: strings.Contains(flags, "i"), Extracts: true}, strings.Contains(flags, "g"), nil
}

// regexpMatch gives what each group of the first match holds, or the match itself if the pattern has no group.
func regexpMatch(_ Run, args []scalar.Value) (scalar.Value, error) {
	places, err := findMatches(args[0], args[1], args[2])
	if len(places) == 0 {
		return nil, err
	}
	var groups []scalar.Value
	for n := min(1, len(places[0])/2-1); n < len(places[0])/2; n++ {
		groups = append(groups, groupOf(args[0], places[0], n))
	}
	return scalar.AppendList(nil, groups), nil
}

func findMatches(text, pattern, flags scalar.Value) ([][]int, error) {
	use, everywhere, err := RegexpFlags(string(flags))
	if err != nil {
		return nil, err
	}
	compiled, err := scalar.Regexp(pattern, use)
	if err != nil {
		return nil, err
	}
	if !everywhere {
		return compiled.FindAllSubmatchIndex(text, 1), nil
	}
	// After a match, PostgreSQL takes an empty one too, and Go does not.
	if compiled.Match(nil) && strings.ContainsAny(string(pattern), "*?{") && !strings.ContainsAny(string(pattern), "^$") {
		return nil, fmt.Errorf("the regular expression %s also matches no text, so it cannot be replaced everywhere: use + in place of *", scalar.Excerpt(string(pattern)))
	}
	return compiled.FindAllSubmatchIndex(text, -1), nil
}

// groupOf is null for a group that took no part in a match.
func groupOf(text scalar.Value, places []int, n int) scalar.Value {
	if 2*n >= len(places) || places[2*n] < 0 {
		return nil
	}
	return text[places[2*n]:places[2*n+1]]
}

func regexpReplace(run Run, args []scalar.Value) (scalar.Value, error) {
	text := args[0]
	all, err := findMatches(text, args[1], args[3])
	result := scalar.Value{}
	done := 0
	for _, places := range all {
		if err := run.CheckLength(len(result) + len(args[2])*max(1, places[1]-places[0])); err != nil {
			return nil, err
		}
		result = append(result, text[done:places[0]]...)
		result = appendReplacement(result, args[2], text, places)
		done = places[1]
	}
	return append(result, text[done:]...), err
}

// appendReplacement writes out \1 to \9, \& for the whole match, and \\.
func appendReplacement(dst, replacement, text scalar.Value, places []int) scalar.Value {
	for i := 0; i < len(replacement); i++ {
		if replacement[i] != '\\' || i+1 == len(replacement) {
			dst = append(dst, replacement[i])
			continue
		}
		i++
		switch next := replacement[i]; {
		case '1' <= next && next <= '9':
			dst = append(dst, groupOf(text, places, int(next-'0'))...)
		case next == '&':
			dst = append(dst, groupOf(text, places, 0)...)
		case next == '\\':
			dst = append(dst, next)
		default:
			dst = append(dst, '\\', next)
		}
	}
	return dst
}

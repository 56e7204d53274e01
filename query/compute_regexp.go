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
	use, _, _ := RegexpFlags(string(args[2]))
	pattern, err := scalar.Regexp(args[1], use)
	if err != nil {
		return nil, err
	}
	places := pattern.FindSubmatchIndex(args[0])
	if places == nil {
		return nil, nil
	}
	var groups []scalar.Value
	for n := min(1, pattern.NumSubexp()); n <= pattern.NumSubexp(); n++ {
		groups = append(groups, groupOf(args[0], places, n))
	}
	return scalar.AppendList(nil, groups), nil
}

// groupOf is null for a group that took no part in a match.
func groupOf(text scalar.Value, places []int, n int) scalar.Value {
	if 2*n >= len(places) || places[2*n] < 0 {
		return nil
	}
	return text[places[2*n]:places[2*n+1]]
}

// regexpReplace finds each match by itself, since PostgreSQL takes an empty one right after another, and package regexp does not.
func regexpReplace(run Run, args []scalar.Value) (scalar.Value, error) {
	use, everywhere, _ := RegexpFlags(string(args[3]))
	result := scalar.Value{}
	rest := args[0]
	for more := true; more; use.Midway = true {
		pattern, err := scalar.Regexp(args[1], use)
		if err != nil {
			return nil, err
		}
		places := pattern.FindSubmatchIndex(rest)
		if places == nil {
			break
		}
		if err := run.CheckLength(len(result) + len(args[2])*max(1, places[1]-places[0])); err != nil {
			return nil, err
		}
		result = append(result, rest[:places[0]]...)
		result = appendReplacement(result, args[2], rest, places)
		rest = rest[places[1]:]
		more = everywhere
		if places[0] == places[1] {
			more = more && len(rest) > 0
			skipped := offsetOf(rest, 1)
			result = append(result, rest[:skipped]...)
			rest = rest[skipped:]
		}
	}
	return append(result, rest...), nil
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

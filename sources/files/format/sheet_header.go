package format

import (
	"slices"
	"strings"
)

// maxHeaderRows bounds the rows of a header that is joined.
const maxHeaderRows = 4

// joinedHeader is the layout of a table whose header has merged cells that group the names below them, or else nil.
// "Size" over "height" and "width" gives Size_height and Size_width.
func (s *sheet) joinedHeader(top []record, within span) *layout {
	if s.in.HeaderRow != nil {
		return nil
	}
	for first := 0; first+1 < len(top); first++ {
		last := first
		for last+1 < len(top) && last-first+1 < maxHeaderRows && s.groupsNames(top[last:], within) {
			last++
		}
		if last > first {
			return newLayout("", record{line: top[last].line, cells: s.joinNames(top[first:last+1], within)}, true)
		}
		if filled(top[first].cells) > 1 && !top[first+1].afterBlank {
			return nil // it is no title or note
		}
	}
	return nil
}

// groupsAt gives each cell of a row the column of the first cell of its horizontal merge, or -1.
func (s *sheet) groupsAt(line int, within span) []int {
	groups := slices.Repeat([]int{-1}, within.right-within.left)
	for _, m := range s.merges {
		if m.top > line || m.bottom < line || m.right == m.left || m.left < within.left {
			continue
		}
		for column := m.left; column <= min(m.right, within.right-1); column++ {
			groups[column-within.left] = m.left - within.left
		}
	}
	return groups
}

// groupsNames reports whether the first of some rows has a merged cell over several names in the second.
func (s *sheet) groupsNames(rows []record, within span) bool {
	upper, lower := rows[0], rows[1]
	if lower.afterBlank || filled(upper.cells) == 1 && upper.cells[0] != "" { // the latter is a title
		return false
	}
	grouped, spansBoth := 0, false
	for i, group := range s.groupsAt(upper.line, within) {
		switch above, below := upper.cells[i], lower.cells[i]; {
		case group >= 0 && upper.cells[group] != "" && below != "" && below != above:
			grouped++
		case group >= 0 || above == "":
		case below == "" || below == above:
			spansBoth = true
		default:
			return false // a name with a value below it
		}
	}
	// Names may be numbers, such as doses, where the header shows in another way that it has two rows.
	contrast := compareWithRest(rows[1:])
	return grouped > 1 && (spansBoth || contrast.unlike > 0 || len(contrast.like) == 0)
}

func (s *sheet) joinNames(rows []record, within span) []string {
	parts := make([][]string, within.right-within.left)
	for _, row := range rows {
		for i, group := range s.groupsAt(row.line, within) {
			part := row.cells[i]
			if group >= 0 && rows[len(rows)-1].cells[i] != "" {
				part = row.cells[group]
			}
			if part != "" && !slices.Contains(parts[i], part) {
				parts[i] = append(parts[i], part)
			}
		}
	}
	names := make([]string, len(parts))
	for i := range names {
		names[i] = strings.Join(parts[i], "_")
	}
	return names
}

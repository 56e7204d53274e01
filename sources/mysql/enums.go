package mysql

import (
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
)

var (
	quotedLabel  = regexp.MustCompile(`'((?:[^']|'')*)'`)
	labelEscapes = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
)

// enumOf reads the labels from a type such as enum('a','b'). They have no origins, so no rename can be proved.
// It is empty for any other type, and where information_schema cannot show the labels exactly.
func enumOf(fullType, charset string) catalog.Enum {
	// information_schema has a question mark for each character of four bytes.
	inexact := charset == "binary" || strings.Contains(fullType, "?") && wideCharset.MatchString(charset)
	if !strings.HasPrefix(fullType, "enum(") || inexact {
		return ""
	}
	names := labelsOf(fullType)
	// Outside strict mode, the server stores the empty string in place of any value that is no label, and sorts it first.
	if !slices.Contains(names, "") {
		names = slices.Insert(names, 0, "")
	}
	var enum catalog.EnumType
	for _, name := range names {
		enum.Labels = append(enum.Labels, catalog.Label{Name: name})
	}
	return enum.Pack()
}

// labelsOf reads the labels of an ENUM, or the members of a SET.
func labelsOf(fullType string) (names []string) {
	for _, match := range quotedLabel.FindAllStringSubmatch(fullType, -1) {
		names = append(names, labelEscapes.Replace(match[1]))
	}
	return names
}

var wideCharset = regexp.MustCompile(`^(utf8mb4|utf16|utf32|gb18030)`)

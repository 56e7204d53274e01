package vocabulary

import (
	"regexp"
	"strings"
)

// iriParts splits a reference into its scheme, authority, path, query and fragment, each with its mark.
var iriParts = regexp.MustCompile(`(?s)^([A-Za-z][A-Za-z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?(#.*)?$`)

// resolve follows RFC 3986. Package url would drop an empty fragment, and escape what is not ASCII.
func resolve(base, iri string) string {
	if base == "" || strings.HasPrefix(iri, "http://") || strings.HasPrefix(iri, "https://") {
		return iri
	}
	from, to := iriParts.FindStringSubmatch(base), iriParts.FindStringSubmatch(iri)
	scheme, authority, basePath, baseQuery := from[1], from[2], from[3], from[4]
	path, query, fragment := to[3], to[4], to[5]
	switch {
	case to[1] != "":
		return iri
	case to[2] != "":
		authority = to[2]
	case path == "" && query == "":
		return scheme + authority + basePath + baseQuery + fragment
	case path == "":
		return scheme + authority + basePath + query + fragment
	case path[0] == '/':
	case authority != "" && basePath == "":
		path = "/" + path
	default:
		path = basePath[:strings.LastIndex(basePath, "/")+1] + path
	}
	return scheme + authority + withoutDotSegments(path) + query + fragment
}

func withoutDotSegments(path string) string {
	var kept []string
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && (len(kept) > 1 || len(kept) == 1 && kept[0] != "") {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}

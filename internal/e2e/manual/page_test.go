package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

type page struct {
	// path is from the repository's root.
	path, text string
}

type example struct {
	line                 int
	mark, language, text string
	// output is what a shell example must print, if the page shows that.
	output string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readPage(path string) page {
	return page{path, string(must(os.ReadFile(filepath.Join(root, path))))}
}

func pages(patterns ...string) (found []page) {
	for _, pattern := range patterns {
		for _, path := range must(filepath.Glob(filepath.Join(root, pattern))) {
			found = append(found, readPage(must(filepath.Rel(root, path))))
		}
	}
	return found
}

var fenced = regexp.MustCompile("(?ms)^(?:<!-- ([^\n]*) -->\n)?```(\\w*)\n(.*?)^```\n")

// examples leaves out the blocks that only show something, such as a message or a payload.
func (p page) examples() (found []example) {
	endOfShell := -1
	for _, at := range fenced.FindAllStringSubmatchIndex(p.text, -1) {
		group := func(n int) string { return p.text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		e := example{line: 1 + strings.Count(p.text[:at[6]], "\n"), mark: group(1), language: group(2), text: group(3)}
		switch {
		case e.language == "sh":
			found, endOfShell = append(found, e), at[1]
		case slices.Contains([]string{"yaml", "graphql", "sql"}, e.language), strings.HasPrefix(e.text, "<QIS_query>"):
			found = append(found, e)
		case at[0] == endOfShell+1:
			found[len(found)-1].output = e.text
		}
	}
	return found
}

func (p page) prose() string { return fenced.ReplaceAllString(p.text, "") }

var (
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)|src="([^"]+)"`)
)

// hasAnchor names headings as GitHub does.
func (p page) hasAnchor(anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(p.prose(), -1), func(h []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
	})
}

func TestLinksResolve(t *testing.T) {
	for _, p := range pages("README.md", "docs/*.md", "examples/*/README.md") {
		for _, match := range link.FindAllStringSubmatch(p.prose(), -1) {
			target := match[1] + match[2]
			if strings.Contains(target, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(target, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(filepath.Join(root, path)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, target)
			} else if anchor != "" && !readPage(path).hasAnchor(anchor) {
				t.Errorf("%s links to %s, which has no such heading", p.path, target)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(readPage("README.md").text, "\n## Docs\n")
	for _, p := range pages("docs/*.md") {
		if !strings.Contains(table, "("+filepath.ToSlash(p.path)+")") {
			t.Errorf("the README's table lacks %s", p.path)
		}
	}
}

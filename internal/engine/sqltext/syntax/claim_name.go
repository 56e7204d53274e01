package syntax

import "strings"

// ClaimPath splits the name of a claim, as a rule writes it after the colon, into the keys that lead to its value.
// A dot leads into a nested object unless it is in double quotes, so no name can be read in two ways.
// It is nil for text that is no such name.
func ClaimPath(name string) (path []string) {
	l := &lexer{rest: name, at: Start}
	if !startsKey(name) {
		return nil
	}
	err := Catch(func() { path = l.claimPath() })
	if err != nil || l.rest != "" {
		return nil
	}
	return path
}

func startsKey(text string) bool { return StartsWord(text) || strings.HasPrefix(text, `"`) }

// claimPath reads keys for as long as a dot and another key follow.
func (l *lexer) claimPath() []string {
	path := []string{l.claimKey()}
	for strings.HasPrefix(l.rest, ".") && startsKey(l.rest[1:]) {
		l.take(1)
		path = append(path, l.claimKey())
	}
	return path
}

func (l *lexer) claimKey() string {
	if StartsWord(l.rest) {
		return l.takeWhile(continuesWord)
	}
	at := l.at
	key := l.quoted("claim")
	if key == "" {
		panic(at.Errorf("the name of a claim cannot be empty"))
	}
	return key
}

// claimName spells a path with quotes only where they are needed, so that one claim has one name.
func claimName(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = key
		if !isWord(key) {
			keys[i] = quote(key)
		}
	}
	return strings.Join(keys, ".")
}

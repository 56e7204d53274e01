package scalar

import (
	"bytes"
	"errors"
	"unicode/utf8"
)

// CheckPattern refuses a LIKE pattern that ends in the middle of an escape.
func CheckPattern(pattern Value) error {
	if trailing := len(pattern) - len(bytes.TrimRight(pattern, `\`)); trailing%2 == 1 {
		return errors.New(`a LIKE pattern cannot end with a lone backslash: write \\ to match one`)
	}
	return nil
}

// Like matches text against a pattern in which % is any text, _ is one character and a backslash escapes.
func Like(text, pattern Value) bool {
	// Only the last % is ever retried, which keeps the cost at len(text) × len(pattern).
	var retryText, retryPattern Value
	canRetry := false
	for len(text) > 0 {
		literal := bytes.TrimPrefix(pattern, []byte(`\`))
		switch {
		case len(pattern) > 0 && pattern[0] == '%':
			pattern = pattern[1:]
			retryText, retryPattern, canRetry = text, pattern, true
		case len(pattern) > 0 && pattern[0] == '_':
			text, pattern = afterRune(text), pattern[1:]
		case len(literal) > 0 && literal[0] == text[0]:
			text, pattern = text[1:], literal[1:]
		case canRetry:
			retryText = afterRune(retryText)
			text, pattern = retryText, retryPattern
		default:
			return false
		}
	}
	return len(bytes.TrimLeft(pattern, "%")) == 0
}

// ILike is Like without regard to case.
func ILike(text, pattern Value) bool { return Like(bytes.ToLower(text), bytes.ToLower(pattern)) }

func afterRune(text Value) Value {
	_, size := utf8.DecodeRune(text)
	return text[size:]
}

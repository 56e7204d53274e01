package main

const hexDigits = "0123456789abcdef"

var needsEscape = func() (table [256]bool) {
	for c := range ' ' {
		table[c] = true
	}
	table['"'], table['\\'] = true, true
	return table
}()

// number appends the JSON that leads up to a value, and then the value.
func number(out []byte, lead string, value []byte) []byte {
	out = append(out, lead...)
	if value == nil {
		return append(out, "null"...)
	}
	return append(out, value...)
}

// text is like number, for a value that is a JSON string.
func text(out []byte, lead string, value []byte) []byte {
	out = append(out, lead...)
	if value == nil {
		return append(out, "null"...)
	}
	out = append(out, '"')
	start := 0
	for i, c := range value {
		if !needsEscape[c] {
			continue
		}
		out = append(out, value[start:i]...)
		if c < ' ' {
			out = append(out, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		} else {
			out = append(out, '\\', c)
		}
		start = i + 1
	}
	return append(append(out, value[start:]...), '"')
}

// comma starts an item of a list.
func comma(out []byte) []byte {
	if out[len(out)-1] == '[' {
		return out
	}
	return append(out, ',')
}

// related appends an object of one text member, or null if it does not exist.
func related(out []byte, lead string, exists bool, member string, value []byte) []byte {
	out = append(out, lead...)
	if !exists {
		return append(out, "null"...)
	}
	return append(text(out, member, value), '}')
}

package infer

import (
	"regexp"

	"qis/catalog"
)

// The answers about a column.
const (
	asText    = "text"
	asNumbers = "numbers"
	asDates   = "dates"
)

// The topics of a column's questions.
const (
	typeTopic   = "type"
	yearTopic   = "year"
	commaTopic  = "comma"
	zerosTopic  = "zeros"
	serialTopic = "serial"
)

var columnTopics = []string{typeTopic, yearTopic, commaTopic, zerosTopic, serialTopic}

func ofOrder(topic, message string, choices ...string) Doubt {
	return Doubt{Topic: topic, Question: catalog.Question{Message: message, OfOrder: true}, Choices: choices}
}

// OfValues is a doubt on which every answer depends that reads its table or column.
func OfValues(topic, message string, choices ...string) Doubt {
	return Doubt{Topic: topic, Question: catalog.Question{Message: message}, Choices: choices}
}

var (
	oddAmongNumbers = ofOrder(typeTopic, "has text among its numbers, so it sorts and compares as text: list what stands for no value under nulls, or set types", asText, asNumbers)
	oddAmongDates   = ofOrder(typeTopic, "has text among its dates, so it sorts and compares as text: list what stands for no value under nulls, or set types", asText, asDates)
	amountsAsText   = ofOrder(typeTopic, "has numbers with a currency, a percent sign or brackets, so it sorts and compares as text: save them plain, or set types", asText, asNumbers)
	mixedSpellings  = ofOrder(typeTopic, "has numbers or dates that are not all written in one way, so it sorts and compares as text: set types", asText)
	storedAsText    = ofOrder(typeTopic, "has numbers that are stored as text, so it sorts and compares as text: set types", asText, asNumbers)
	keptFromNumbers = ofOrder(typeTopic, "holds only numbers, but was published as text, and sorts and compares so: set types", asText, asNumbers)
	keptFromDates   = ofOrder(typeTopic, "holds only dates, but was published as text, and sorts and compares so: set types", asText, asDates)
	keptBesideTwin  = ofOrder(typeTopic, "was published as text, and sorts and compares so: use the column beside it that ends in _v2, or set types", asText)
	shortYears      = ofOrder(yearTopic, "may hold dates with a year of two digits, and sorts and compares as text: set date_order", asText, "dmy", "mdy")

	commaOrList   = OfValues(commaTopic, "is text, but its commas may be decimal commas: set decimal, or types", asText, asNumbers)
	trailingZeros = OfValues(zerosTopic, "is read as numbers, so cells that differ only in trailing zeros are equal: set types", asNumbers, asText)
	serialDates   = OfValues(serialTopic, "is read as numbers, but may hold a spreadsheet's dates: set types", asNumbers, asDates)
)

var (
	dateLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|dob|born|birthday|birthdate|created|updated|modified)($|[^a-z])|_(at|on)$|^day$)|[a-z](Date|At)$`)
	codeLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(icd[-\d]*(cm)?|dx\d*|diag(nosis)?\d*|code|version)($|[^a-z]))|[a-z](Code|Version)$`)
	// quantityLikeName is that of a column which holds no codes, so that its trailing zeros mean nothing.
	quantityLikeName = regexp.MustCompile(`(?i)measure|amount|price|weight|length|height|temperature|concentration|latitude|longitude`)
	// labelLikeName is that of a column whose numbers are names, so that nobody minds their order.
	labelLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(ids?|chr|chrom|chromosome|seqname|seqid|zip|postcode|phone|name|symbol)$)|[a-z](Id|ID)$`)
)

// applyAnswers sets what a column's answers say of its cells, before they are read.
func (c *Column) applyAnswers(inquiry *Inquiry) {
	for _, topic := range columnTopics {
		switch choice := inquiry.Answer(c.Name, topic); {
		case choice == "" || c.Declared.Kind != 0:
		case choice == asText:
			c.Declared = catalog.String.Type()
		case topic == yearTopic:
			c.DateOrder = choice
		case topic == commaTopic:
			c.DecimalMark = ","
		case topic == typeTopic && choice == asNumbers:
			c.only = numberFamily
		case topic == typeTopic:
			c.only = momentFamily
		}
	}
}

// doubtOfText says why a column that is served as text may have been meant otherwise, with the cell that shows it.
func (c *Column) doubtOfText(seen *survey, table string) (doubt Doubt, cell witness, found bool) {
	name := c.Name
	if name == "value" { // the text of an element, whose name the table has
		name = table
	}
	named := labelLikeName.MatchString(name) || codeLikeName.MatchString(name)
	switch {
	case seen.isText, seen.values == 0, c.Hint.Stated.Kind != 0, seen.family == booleanFamily, c.Found == catalog.Boolean:
	case c.commaInDoubt:
		return commaOrList, seen.ambiguous, true
	case c.Found != catalog.String && seen.family == numberFamily:
		return keptFromNumbers, seen.first, !named
	case c.Found != catalog.String:
		return keptFromDates, seen.first, true
	case c.Hint.Literals&StringLiteral != 0 && c.Hint.Literals&(NumberLiteral|NumberCell) == 0 && seen.family != momentFamily:
		// The file's owner has made all of it text.
	case seen.shortYears > 0 && seen.shortYears == seen.odd:
		return shortYears, seen.firstOdd, true
	case seen.amounts > 0 && seen.amounts == seen.odd:
		return amountsAsText, seen.firstOdd, true
	case named, seen.coded, !seen.mostlyTyped():
	case seen.family == TextFamily:
		return mixedSpellings, seen.first, true
	case seen.odd > 0 && seen.family == momentFamily:
		return oddAmongDates, seen.firstOdd, true
	case seen.odd > 0:
		return oddAmongNumbers, seen.firstOdd, true
	case seen.infinite.line != 0:
		return oddAmongNumbers, seen.infinite, true
	case c.Hint.Literals&StringLiteral != 0 && seen.family == numberFamily:
		return storedAsText, seen.first, true
	case seen.family == momentFamily || seen.point.failed && seen.comma.failed:
		return mixedSpellings, seen.first, true
	}
	return Doubt{}, witness{}, false
}

// mayBeSerials reports whether a column of numbers looks like dates that have lost their format.
func (c *Column) mayBeSerials(seen *survey, earlier catalog.Type) bool {
	wasDate := earlier.Is(catalog.Date, catalog.LocalDateTime)
	return seen.values > 0 && seen.serials == seen.values && c.Hint.Literals&^NumberCell == 0 && (wasDate || dateLikeName.MatchString(c.Name))
}

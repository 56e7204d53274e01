package ontology

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"qis/catalog"
)

// Statement says that an element, or one value of it, stands for a concept. The element is a name,
// and so means whatever the catalog binds that name to.
type Statement struct {
	Element string  `json:"element"`
	Value   *string `json:"value,omitempty"`
	Concept string  `json:"concept"`
}

func (s Statement) id() string {
	text, _ := json.Marshal(s) // it is all strings
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// Origin is where a mapping comes from.
type Origin string

// The origins.
const (
	FromFile   Origin = "DECLARED"
	Curated    Origin = "CURATED"
	FromSource Origin = "SOURCE"
)

// decision is what a curator has made of a stored mapping.
type decision string

const (
	accepted decision = ""
	proposed decision = "proposed"
	rejected decision = "rejected"
)

// mappingRecord is a mapping or a proposal, stored under the id of its Statement.
type mappingRecord struct {
	Statement
	Decision decision `json:"decision,omitempty"`
	// Matched and Score are the grounds of a proposal.
	Matched string  `json:"matched,omitempty"`
	Score   float64 `json:"score,omitempty"`
	// Baseline is the catalog version at which it was stored.
	Baseline int `json:"baseline,omitempty"`
}

// subject is what a mapping is of: a table, a column, or one value.
type subject struct {
	place
	ofValue bool
	key     string
}

// claim is equal for two mappings that say the same, in whatever words.
type claim struct {
	subject
	// concept is the current id.
	concept string
}

// binding is a Statement as one catalog version and one thesaurus read it.
type binding struct {
	Statement
	claim
	origin Origin
	// valueNow is Value as the source spells it today.
	valueNow *string
	// named has no table where the catalog lacks the name.
	named element
	// record is set on what the store holds.
	record *mappingRecord
}

// inForce reports whether the source has the element.
func (b *binding) inForce() bool { return b.named.table != nil && !b.named.removed() }

func (b *binding) elementNow() string {
	if !b.inForce() {
		return b.Element
	}
	return b.String()
}

// bound is the mappings of a state on one catalog version.
type bound struct {
	whole *catalog.Catalog
	// all are the mappings in use, with no two of one claim. stored are the records, whatever their decision.
	all, stored []*binding
	// lost are those of all whose element is not there.
	lost      []*binding
	byConcept map[string][]*binding
	// values are the mappings in force of each column's values.
	values map[place][]*binding
}

// boundTo keeps its last result, since catalog versions are few beside requests.
func (st *state) boundTo(c *catalog.Catalog) *bound {
	if last := st.bound.Load(); last != nil && last.whole == c {
		return last
	}
	b := &bound{whole: c, byConcept: map[string][]*binding{}, values: map[place][]*binding{}}
	binder, made := st.newBinder(c), map[claim]bool{}
	use := func(m *binding) {
		if m.inForce() && made[m.claim] {
			return
		}
		b.all = append(b.all, m)
		b.byConcept[m.concept] = append(b.byConcept[m.concept], m)
		if !m.inForce() {
			b.lost = append(b.lost, m)
			return
		}
		made[m.claim] = true
		if m.ofValue {
			b.values[m.place] = append(b.values[m.place], m)
		}
	}
	for _, declared := range st.settings.Mappings {
		use(binder.at(st.baselines[declared.id()]).bind(declared.Statement, FromFile))
	}
	for i := range st.records {
		m := binder.at(st.records[i].Value.Baseline).bind(st.records[i].Value.Statement, Curated)
		m.record = &st.records[i].Value
		b.stored = append(b.stored, m)
		if m.record.Decision == accepted {
			use(m)
		}
	}
	for _, source := range c.Sources {
		for _, sent := range source.Mappings {
			if m := binder.bindSent(source, sent); m != nil && !source.Detached {
				use(m)
			}
		}
	}
	st.bound.Store(b)
	return b
}

// binder looks each name up once.
type binder struct {
	*state
	catalog  *catalog.Catalog
	elements map[string]element
	// baseline is the catalog version at which the statements were made.
	baseline int
}

func (st *state) newBinder(c *catalog.Catalog) binder {
	return binder{st, c, map[string]element{}, catalog.Present}
}

func (b binder) at(baseline int) binder {
	b.baseline = baseline
	return b
}

func (b binder) bind(s Statement, origin Origin) *binding {
	named, known := b.elements[s.Element]
	if !known {
		named, _ = resolve(b.catalog, s.Element) // its status will say that it is missing
		b.elements[s.Element] = named
	}
	return b.bindTo(named, s, origin)
}

// bindSent is nil for a source's mapping of something that it does not serve.
func (b binder) bindSent(source *catalog.Source, sent catalog.Mapping) *binding {
	named := element{source: source, table: source.Table(sent.Table)}
	if named.table != nil && sent.Column != "" {
		named.column = named.table.Column(sent.Column)
	}
	if named.table == nil || named.column == nil && (sent.Column != "" || sent.Value != nil) {
		return nil
	}
	return b.bindTo(named, Statement{named.written().String(), sent.Value, sent.Concept}, FromSource)
}

func (b binder) bindTo(named element, s Statement, origin Origin) *binding {
	if s.Value != nil && named.column == nil {
		named = element{}
	}
	m := &binding{Statement: s, origin: origin, named: named, valueNow: s.Value}
	m.concept, m.ofValue = b.thesaurus.Current(s.Concept), s.Value != nil
	if named.table == nil {
		m.source = catalog.SplitName(s.Element)[0]
		return m
	}
	m.place = named.place()
	if m.ofValue {
		m.valueNow = new(named.spelled(*s.Value, b.baseline))
		m.key = named.key(*m.valueNow)
	}
	return m
}

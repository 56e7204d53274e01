package versioning

import (
	"cmp"
	"maps"
	"slices"

	"qis/catalog"
)

// Proposal is a possible rename, for a curator to confirm. From and To are as ConfirmRename takes them.
type Proposal struct {
	From, To string
	Evidence Evidence
	// Score runs from 0 to 1. It orders proposals, and is no probability.
	Score float64
}

// Evidence is what a removed element and an added one have in common.
type Evidence struct {
	// SamePosition and SameType hold for two tables if they hold for all their columns.
	SamePosition bool
	SameType     bool
	// NameSimilarity runs from 0 to 1.
	NameSimilarity float64
	// ValueOverlap is the share of sampled values that both have, or nil where either has no sample.
	ValueOverlap *float64
}

const (
	// minScore leaves out pairs that share no more than a little of their names.
	minScore = 0.2
	// maxRivals bounds the proposals for one removed element.
	maxRivals = 5
	// maxTablePairs bounds the work where a source loses and gains very many tables at once.
	// Past it, only tables with the same column names are paired.
	maxTablePairs = 10_000
)

// Proposals pairs each removed element with those that arrived in the version that removed it, best first.
func Proposals(source *catalog.Source) []Proposal {
	var proposals []Proposal
	if source.Service == nil {
		proposals = tableProposals(source)
	}
	for _, table := range source.Tables {
		if table.Bound() && table.Retired == 0 {
			proposals = append(proposals, columnProposals(source, table)...)
		}
	}
	slices.SortStableFunc(proposals, bestFirst)
	return proposals
}

func bestFirst(a, b Proposal) int { return cmp.Compare(b.Score, a.Score) }

func shortlist(rivals []Proposal) []Proposal {
	rivals = slices.DeleteFunc(rivals, func(p Proposal) bool { return p.Score < minScore })
	slices.SortStableFunc(rivals, bestFirst)
	return rivals[:min(len(rivals), maxRivals)]
}

func missing(element *catalog.Element) bool {
	return element.Status == catalog.Removed && element.Retired == 0
}

func arrival(element *catalog.Element) int { return max(element.Added, element.Returned) }

func columnProposals(source *catalog.Source, table *catalog.Table) []Proposal {
	var proposals []Proposal
	for _, old := range table.Columns {
		// An alias follows what it is an alias of, so only that is proposed.
		if !missing(&old.Element) || old.Def.Name != old.SourceName() || old.Superseded() ||
			table.Status == catalog.Renamed && source.Table(table.Def.Name).Column(old.Name) != nil {
			continue
		}
		var rivals []Proposal
		for _, heir := range table.Columns {
			if source.Service != nil && (!table.IsField(old) || !table.IsField(heir)) {
				continue
			}
			if heir.Status == catalog.Live && heir.Original == "" && arrival(&heir.Element) == old.Left.Version {
				evidence := compareColumns(old, heir)
				rivals = append(rivals, Proposal{
					columnElement(table.Name, old.Name), columnElement(table.Name, heir.Name), evidence, evidence.score(),
				})
			}
		}
		proposals = append(proposals, shortlist(rivals)...)
	}
	return proposals
}

func compareColumns(old, heir *catalog.Column) Evidence {
	evidence := Evidence{
		SamePosition:   old.Position == heir.Position,
		SameType:       old.Def.Type == heir.Def.Type && catalog.Shape(old.Current().GraphQL) == catalog.Shape(heir.Current().GraphQL),
		NameSimilarity: similarity(old.Name, heir.Name),
	}
	if overlap, ok := old.Def.Sample.Overlap(heir.Def.Sample); ok {
		evidence.ValueOverlap = &overlap
	}
	return evidence
}

// score weighs the evidence. Values, where there are any, count as much as all the rest.
func (e Evidence) score() float64 {
	score := 0.4 * e.NameSimilarity
	if e.SamePosition {
		score += 0.3
	}
	if e.SameType {
		score += 0.3
	}
	if e.ValueOverlap != nil {
		return (score + *e.ValueOverlap) / 2
	}
	return score
}

func tableProposals(source *catalog.Source) []Proposal {
	gone, came := map[int][]*catalog.Table{}, map[int][]*catalog.Table{}
	for _, table := range source.Tables {
		if missing(&table.Element) && table.Def.Name == table.Name {
			gone[table.Left.Version] = append(gone[table.Left.Version], table)
		} else if table.Status == catalog.Live {
			came[arrival(&table.Element)] = append(came[arrival(&table.Element)], table)
		}
	}
	var proposals []Proposal
	for _, version := range slices.Sorted(maps.Keys(gone)) {
		group := func(*catalog.Table) string { return "" }
		if len(gone[version])*len(came[version]) > maxTablePairs {
			group = func(table *catalog.Table) string { return end{table: table, columns: liveColumns(table)}.key().columns }
		}
		heirs := map[string][]*catalog.Table{}
		for _, heir := range came[version] {
			heirs[group(heir)] = append(heirs[group(heir)], heir)
		}
		for _, old := range gone[version] {
			var rivals []Proposal
			for _, heir := range heirs[group(old)] {
				rivals = append(rivals, compareTables(old, heir))
			}
			proposals = append(proposals, shortlist(rivals)...)
		}
	}
	return proposals
}

func compareTables(old, heir *catalog.Table) Proposal {
	columns, heirs := liveColumns(old), liveColumns(heir)
	alike := len(columns) == len(heirs)
	evidence := Evidence{SamePosition: alike, SameType: alike, NameSimilarity: similarity(old.Name.String(), heir.Name.String())}
	var shared, sampled, overlap float64
	for _, column := range columns {
		twin := heir.Holder(column.Def.Name)
		if twin == nil || twin.Status != catalog.Live {
			evidence.SamePosition, evidence.SameType = false, false
			continue
		}
		shared++
		evidence.SamePosition = evidence.SamePosition && column.Position == twin.Position
		evidence.SameType = evidence.SameType && column.Def.Type == twin.Def.Type
		if share, ok := column.Def.Sample.Overlap(twin.Def.Sample); ok {
			sampled, overlap = sampled+1, overlap+share
		}
	}
	if sampled > 0 {
		evidence.ValueOverlap = new(overlap / sampled)
	}
	score := (evidence.score() + shared/float64(max(len(columns), len(heirs)))) / 2
	return Proposal{old.Name.String(), heir.Name.String(), evidence, score}
}

// Resample gives the columns that left a source in this draft, alone or with their table, the samples
// of the capture before. New samples alone make no version, so those in the catalog may be far older.
func (d *Draft) Resample(name string, last *catalog.Schema) {
	index := d.sourceIndex(name)
	if last == nil || index < 0 {
		return
	}
	e := d.edit(d.sources[index])
	left := func(element *catalog.Element) bool {
		return missing(element) && element.Left.Version == d.stamp.Version
	}
	for i, table := range e.before.Tables {
		for j, column := range table.Columns {
			if !left(&table.Element) && !left(&column.Element) {
				continue
			}
			if captured := last.Table(table.Def.Name); captured != nil {
				if def := captured.Column(column.Def.Name); def != nil {
					e.table(i).Columns[j].Def.Sample = cmp.Or(def.Sample, column.Def.Sample)
				}
			}
		}
	}
	e.commit()
}

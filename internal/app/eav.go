package app

import (
	"maps"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/sources"
	"qis/sources/eav"
)

// connectPivoted wraps a source's connector in the one that pivots its facts, if it has any.
func (m connectorMaker) connectPivoted(source config.Source) (sources.Connector, error) {
	options := source.EAV
	if options.Empty() {
		return m.connectWithPrograms(source)
	}
	// Data files check that their options name their own tables, which a pivoted table is not.
	options.Types = source.Options.Types
	source.Options.Types = withoutPivoted(source.Options.Types, options)
	source.Options.Keys = withoutPivoted(source.Options.Keys, options)
	inner, err := m.connectWithPrograms(source)
	if err != nil {
		return nil, err
	}
	return eav.New(inner, options), nil
}

func withoutPivoted[T any](byElement map[string]T, options eav.Options) map[string]T {
	kept := maps.Clone(byElement)
	maps.DeleteFunc(kept, func(element string, _ T) bool { return options.MayDefine(catalog.SplitName(element)[0]) })
	return kept
}

package app

import (
	"errors"
	"reflect"
	"slices"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/gateway/upstream"
)

// connection is a source in use, with all that its connector was made from.
type connection struct {
	gateway.Source
	declared config.Source
	indexes  map[string][][]string
}

// connectAll connects the sources of a configuration and the added ones, but for those that an open connection serves as they are.
func (m connectorMaker) connectAll(settings *config.Config, added map[string]addedSource, open []connection) ([]connection, error) {
	var connections, made []connection
	connect := func(source config.Source) error {
		wanted := describeConnection(settings, source)
		if i := slices.IndexFunc(open, wanted.equal); i >= 0 {
			connections = append(connections, open[i])
			return nil
		}
		fresh, err := m.open(settings, source)
		if err == nil {
			connections, made = append(connections, fresh), append(made, fresh)
		}
		return err
	}
	var mistakes []error
	for _, source := range settings.Sources {
		if err := connect(source); err != nil {
			mistakes = append(mistakes, located(source, err))
		}
	}
	if len(mistakes) > 0 {
		upstream.CloseAll(sourcesOf(made))
		return nil, errors.Join(mistakes...)
	}
	for name, source := range undeclared(settings, added) {
		// What was right when it was added, or is on another replica, must not stop this one.
		declared, err := settings.Allowance.Source(name, source.URL, string(source.Options))
		if err == nil {
			err = connect(declared)
		}
		if err != nil {
			connections = append(connections, connection{Source: gateway.Source{Name: name, Connector: &unconnected{err}}})
		}
	}
	return connections, nil
}

func (m connectorMaker) open(settings *config.Config, source config.Source) (connection, error) {
	m.links = settings.Links
	connected, err := m.source(source)
	made := describeConnection(settings, source)
	made.Source = connected
	kind, _ := kindOf(source.URL) // err has any fault of the URL
	made.Kind = string(kind)
	return made, err
}

func describeConnection(settings *config.Config, source config.Source) connection {
	source.Place, source.Options.Place = "", "" // a line that has moved is no change
	return connection{declared: source, indexes: linkedColumns(settings.Links, source.Name)}
}

func (c connection) equal(other connection) bool {
	return reflect.DeepEqual(c.declared, other.declared) && (config.IsURL(c.declared.URL) || reflect.DeepEqual(c.indexes, other.indexes))
}

func sourcesOf(connections []connection) []gateway.Source {
	connected := make([]gateway.Source, len(connections))
	for i, c := range connections {
		connected[i] = c.Source
	}
	return connected
}

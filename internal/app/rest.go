package app

import (
	"errors"

	"qis/internal/app/config"
	"qis/sources"
	"qis/sources/rest"
)

func connectREST(source config.Source) (sources.Connector, error) {
	switch {
	case source.Options.Writable:
		return nil, errors.New("a REST service is only read, and cannot be writable")
	case source.Schemas != nil:
		return nil, errors.New("schemas is for database servers, and this is a REST service: choose its paths with include")
	}
	options := source.REST
	options.Client.Headers = source.Headers
	return rest.New(source.URL, options)
}

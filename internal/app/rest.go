package app

import (
	"errors"

	"qis/internal/app/config"
	"qis/internal/limits"
	"qis/sources"
	"qis/sources/rest"
	"qis/sources/rest/client"
)

// restCacheShare sizes the cache of one REST service, as a part of what all other caches have.
const restCacheShare = 0.125

func connectREST(source config.Source) (sources.Connector, error) {
	switch {
	case source.Options.Writable:
		return nil, errors.New("a REST service is only read, and cannot be writable")
	case source.Schemas != nil:
		return nil, errors.New("schemas is for database servers, and this is a REST service: choose its paths with include")
	}
	options := source.REST
	options.Client.Headers = source.Headers
	options.Client.CacheSize = int(limits.Memory.CacheSize(client.DefaultCacheSize, restCacheShare))
	options.Client.NewAccount = func() client.Account { return new(limits.Account) }
	return rest.New(source.URL, options)
}

package app

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/app/config"
)

// AddSources adds the sources of a command line to a configuration.
func AddSources(settings *config.Config, args []string) error {
	for i, arg := range args {
		source := parseSource(arg)
		if source.Name == "" || source.URL == "" {
			return fmt.Errorf("source %d of the command line must be a path, or NAME=URL such as music=postgres://localhost/music", i+1)
		}
		same := slices.IndexFunc(settings.Sources, func(s config.Source) bool { return s.Name == source.Name })
		if same >= 0 {
			return located(settings.Sources[same], errors.New("another source has this name too: give one as NAME=URL"))
		}
		settings.Sources = append(settings.Sources, source)
	}
	return nil
}

// parseSource reads NAME=URL, or a path. An = may also be part of a path or a URL.
func parseSource(arg string) config.Source {
	name, location, named := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err != nil && named && !strings.ContainsAny(name, `/\:`) {
		return config.Source{Name: name, URL: location}
	}
	return config.Source{Name: baseName(arg), URL: arg}
}

// baseName is the last part of a path, less a file's extensions. It is empty for the URL of a server.
func baseName(location string) string {
	if address, err := url.Parse(location); err == nil && config.IsAddress(location) {
		return withoutExtensions(address.Path[strings.LastIndex(address.Path, "/")+1:])
	}
	absolute, err := filepath.Abs(location)
	if err != nil || config.IsURL(location) || secretive.MatchString(location) && !Exists(location) {
		return ""
	}
	if info, err := os.Stat(absolute); err == nil && info.IsDir() {
		return filepath.Base(absolute)
	}
	return withoutExtensions(filepath.Base(absolute))
}

func withoutExtensions(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// secretive matches a connection string that was taken for a path.
var secretive = regexp.MustCompile(`(?i):.*@|(password|pwd)\s*=`)

// checkPaths takes a missing file for a typo, unless the catalog knows the source: then it is an outage.
func checkPaths(declared []config.Source, known []*catalog.Source) error {
	var mistakes []error
	for _, source := range declared {
		seen := slices.ContainsFunc(known, func(s *catalog.Source) bool { return s.Name == source.Name })
		if seen || config.IsURL(source.URL) {
			continue
		}
		_, err := os.Stat(source.URL)
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			if err = fmt.Errorf("%s: %w", source.URL, failed.Err); secretive.MatchString(source.URL) {
				err = errors.New("this is no file; write a database as postgres://USER:PASSWORD@HOST/DATABASE")
			}
			mistakes = append(mistakes, located(source, err))
		}
	}
	return errors.Join(mistakes...)
}

// located names the source that an error is about, and where it was declared.
func located(source config.Source, err error) error {
	if source.Place == "" {
		return fmt.Errorf("source %s: %w", source.Name, err)
	}
	return fmt.Errorf("%s: source %s: %w", source.Place, source.Name, err)
}

var password = regexp.MustCompile(`(://[^/:@\s]*:)\S*(@)|((?i:password)=)[^&\s"]*`)

// WithoutPasswords covers the messages that quote a URL, as cobra's do a misplaced argument.
func WithoutPasswords(message string) string {
	return password.ReplaceAllString(message, "${1}${3}xxxxx${2}")
}

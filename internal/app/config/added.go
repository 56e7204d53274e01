package config

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Allowance is what the sources that admins add through the API may name. An admin of qis
// need not be one of its machine, and so reaches only these files and secrets.
type Allowance struct {
	// Folder holds the files, or is empty if there may be none.
	Folder string
	// Variables are patterns of names in the environment.
	Variables []string
	// Declared says that qis.yaml has the key.
	Declared bool
}

var defaultAllowance = Allowance{Variables: []string{"QIS_SOURCE_*"}}

func (r *reader) allowance(e entry) Allowance {
	allowance := defaultAllowance
	allowance.Declared = true
	r.object(e.key, e.value, fields{
		"folder":    func(e entry) { allowance.Folder = r.location(e) },
		"variables": func(e entry) { allowance.Variables = r.names(e) },
	})
	if info, err := os.Stat(allowance.Folder); allowance.Folder != "" && (err != nil || !info.IsDir()) {
		r.fail(e.line, "the folder of %s does not exist", e.key)
	}
	return allowance
}

// Allows reports whether an environment variable may be named.
func (a Allowance) Allows(variable string) bool {
	return slices.ContainsFunc(a.Variables, func(pattern string) bool {
		matched, _ := path.Match(pattern, variable)
		return matched
	})
}

// Conceal puts the name of each variable that may be named in the place of its value.
func (a Allowance) Conceal(message string) string {
	const shortestSecret = 4
	for _, setting := range os.Environ() {
		if name, content, _ := strings.Cut(setting, "="); a.Allows(name) && len(content) >= shortestSecret {
			message = strings.ReplaceAll(message, content, "${"+name+"}")
		}
	}
	return message
}

// Source reads a source that an admin has added. options is a JSON object with its other keys, or empty.
func (a Allowance) Source(name, location, options string) (Source, error) {
	r := &reader{file: filepath.Join(a.Folder, "qis.yaml"), anchors: map[string]value{}, added: true}
	body := r.parse([]byte(options))
	if !body.empty() && body.shape != mapping || body.find("url") >= 0 {
		return Source{}, errors.New("options must be an object with the source's keys other than url")
	}
	body.shape = mapping
	body.entries = append(body.entries, entry{key: "url", value: value{shape: quoted, text: location}})
	for _, e := range body.entries {
		r.checkSecrets(a, e.key, e.value)
	}
	if len(r.mistakes) > 0 {
		return Source{}, errors.Join(r.mistakes...)
	}
	source := r.source(entry{key: name, value: body})
	if IsAddress(source.URL) && !variableName.MatchString(location) {
		// Otherwise an admin could read whatever the gateway's network serves.
		return Source{}, errors.New("a file's http(s) address must come whole from the environment, as ${NAME}, or be declared in qis.yaml")
	}
	if IsREST(source.URL) && len(r.mistakes) == 0 {
		return source, a.checkREST(source, location)
	}
	if len(r.mistakes) > 0 || IsURL(source.URL) {
		return source, errors.Join(r.mistakes...)
	}
	return source, a.checkPath(source.URL)
}

var (
	// secretKeys are the keys of a source that hold secrets. Only they and url may read the environment, since other values show in the schema.
	secretKeys = []string{"key", "role_keys", "headers", "client_secret"}
	// guardedParameter matches a URL's parameters that hold a secret or name a file of the machine.
	guardedParameter = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|sig|credential|cert|tls_ca|file|service`)
)

func (r *reader) checkSecrets(a Allowance, key string, v value) {
	for _, item := range v.items {
		r.checkSecrets(a, key, item)
	}
	for _, e := range v.entries {
		if key == "oauth" {
			r.checkSecrets(a, e.key, e.value)
		} else {
			r.checkSecrets(a, key, e.value)
		}
	}
	secret := slices.Contains(secretKeys, key)
	for _, typed := range reference.FindAllString(v.text, -1) {
		switch name := variableName.FindStringSubmatch(typed); {
		case name == nil:
		case key != "url" && !secret:
			r.fail(v.line, "%s cannot read the environment: only the URL and secrets can", key)
		case !a.Allows(name[1]):
			r.fail(v.line, "the variable %s is not one of %s: qis.yaml lists those under added_sources", name[1], strings.Join(a.Variables, ", "))
		}
	}
	if secret && v.scalar() && !variableName.MatchString(v.text) {
		r.fail(v.line, "give %s as ${VARIABLE}, since the catalog keeps no secrets", key)
	}
	if slices.Contains([]string{"url", "subscriptions", "openapi", "token_url"}, key) && (IsURL(v.text) || strings.Contains(v.text, "${")) {
		r.checkURL(v)
	}
}

func (r *reader) checkURL(v value) {
	const filled = "65535000" // fits any part of a URL, a port too
	address, err := url.Parse(reference.ReplaceAllString(v.text, filled))
	var parameters url.Values
	if err == nil {
		parameters, err = url.ParseQuery(address.RawQuery)
	}
	if err != nil {
		r.fail(v.line, "the URL is not valid: percent-encode its special characters")
		return
	}
	if password, given := address.User.Password(); given && password != filled {
		r.fail(v.line, "give the password as ${VARIABLE}, since the catalog keeps no secrets")
	}
	for name, values := range parameters {
		if guardedParameter.MatchString(name) && slices.ContainsFunc(values, func(text string) bool { return text != filled }) {
			r.fail(v.line, "give the URL's parameter %s as ${VARIABLE}, since it may be a secret or a file", show(name))
		}
	}
}

// checkPath follows links, and says the same of a file that is missing as of one that is outside.
func (a Allowance) checkPath(file string) error {
	if a.Folder == "" {
		return errors.New("a file can be added only from the folder that qis.yaml names under added_sources")
	}
	root, err := os.OpenRoot(a.Folder)
	if err != nil {
		return errors.New("the folder of added_sources cannot be opened")
	}
	defer root.Close()
	inside, err := filepath.Rel(a.Folder, file)
	if err == nil {
		_, err = root.Stat(inside)
	}
	if err != nil {
		return errors.New("there is no such file under the folder of added_sources")
	}
	return nil
}

version: "2"
linters:
  default: standard
  disable: [govet] # .ci/run runs go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [rela, guiness] # a column of UMLS, and a name in Sakila
  exclusions:
    generated: lax
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - {linters: [bodyclose], source: 'must\(http\.'} # it cannot follow a response through a generic function
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [qis]
run:
  allow-parallel-runners: true

schema:
  - schema.graphqls
exec:
  package: graph
  filename: graph/generated.go
model:
  package: graph
  filename: graph/models.go
omit_complexity: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true
models:
  Qis:
    fields:
      sources: {resolver: true}
      deltas: {resolver: true}
      queries: {resolver: true}

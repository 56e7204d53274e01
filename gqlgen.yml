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
omit_resolver_fields: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true
models:
  DateTime: {model: github.com/99designs/gqlgen/graphql.Time}
  JSON: {model: qis/graph.JSON}
  QisVersion: {model: qis/internal/store.AuditEntry}
  QisAlertKind: {model: qis/internal/store.AlertKind}
  QisDeltaKind: {model: qis/versioning.DeltaKind}
  QisQueryStatus: {model: qis/versioning.Grade}
  QisUseRole: {model: qis/versioning.Role}
  QisRenameProposal: {model: qis/versioning.Proposal}
  QisRenameEvidence: {model: qis/versioning.Evidence}
  Qis:
    fields:
      versions: {resolver: true}
      sources: {resolver: true}
      source: {resolver: true}
      deltas: {resolver: true}
      queries: {resolver: true}
      query: {resolver: true}
      exportQuery: {resolver: true}
      operations: {resolver: true}
      suggestedLinks: {resolver: true}
      uses: {resolver: true}
      views: {resolver: true}
      conflicts: {resolver: true}
      deprecatedUsage: {resolver: true}
      alerts: {resolver: true}
      validateQuery: {resolver: true}
      previewQuery: {resolver: true}
      previewTable: {resolver: true}
      previewRestore: {resolver: true}
  QisSource:
    fields:
      tables: {resolver: true}
      table: {resolver: true}
      renameProposals: {resolver: true}
  QisQuery:
    fields:
      revisions: {resolver: true}
  QisParameterInput:
    fields:
      default: {omittable: true}

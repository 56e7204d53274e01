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
directives:
  admins: {skip_runtime: true}
  everyone: {skip_runtime: true}
  guests: {skip_runtime: true}
models:
  DateTime: {model: github.com/99designs/gqlgen/graphql.Time}
  JSON: {model: qis/graph.JSON}
  QisVersion: {model: qis/internal/store.AuditEntry}
  QisAlertKind: {model: qis/internal/store.AlertKind}
  QisDeltaKind: {model: qis/versioning.DeltaKind}
  QisQueryStatus: {model: qis/versioning.Grade}
  QisUseRole: {model: qis/versioning.Role}
  QisRenameProposal: {model: qis/versioning.Proposal}
  QisPendingChange: {model: qis/versioning.Pending}
  QisPendingKind: {model: qis/versioning.PendingKind}
  QisRenameEvidence: {model: qis/versioning.Evidence}
  QisOntology: {model: qis/internal/ontology.Ontology}
  QisAffectedMapping: {model: qis/internal/ontology.Affected}
  QisConceptChange: {model: qis/internal/ontology.Change}
  QisConcept: {model: qis/internal/ontology.Concept}
  QisMapping: {model: qis/internal/ontology.Mapping}
  QisMappingOrigin: {model: qis/internal/ontology.Origin}
  QisMappingStatus: {model: qis/internal/ontology.Status}
  QisMappingProposal: {model: qis/internal/ontology.Proposal}
  QisProposalRun: {model: qis/internal/ontology.ProposalRun}
  QisConceptPlace: {model: qis/internal/ontology.Place}
  QisSharedConcept: {model: qis/internal/ontology.Shared}
  QisTranslation: {model: qis/internal/ontology.Translation}
  QisTranslationMatch: {model: qis/internal/ontology.Match}
  QisValueCount: {model: qis/internal/ontology.ValueCount}
  Qis: {model: qis/graph.Qis}
  QisSource:
    fields:
      tables: {resolver: true}
      table: {resolver: true}
      renameProposals: {resolver: true}
      pendingChanges: {resolver: true}
  QisView:
    fields:
      table: {resolver: true}
  QisQuery:
    fields:
      revisions: {resolver: true}
  QisContinualQuery:
    extraFields:
      Query: {type: "*qis/internal/continual.Query"}
    fields:
      latest: {resolver: true}
      sheets: {resolver: true}
      history: {resolver: true}
      notifications: {resolver: true}
      status: {resolver: true}
      reasons: {resolver: true}
  QisBoard:
    extraFields:
      View: {type: "*qis/internal/boards.View"}
    fields:
      contents: {resolver: true}
  QisSharedBoard:
    extraFields:
      View: {type: "*qis/internal/boards.View"}
    fields:
      contents: {resolver: true}
  QisRun:
    extraFields:
      Query: {type: "*qis/internal/continual.Query"}
      Run: {type: "*qis/internal/continual.Run"}
    fields:
      data: {resolver: true}
      changes: {resolver: true}
  QisParameterInput:
    fields:
      default: {omittable: true}

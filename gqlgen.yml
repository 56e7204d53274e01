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
  JSON: {model: qis/internal/service/curator/model.JSON}
  QisVersion: {model: qis/internal/store.AuditEntry}
  QisAlertKind: {model: qis/internal/store.AlertKind}
  QisDeltaKind: {model: qis/versioning.DeltaKind}
  QisQueryStatus: {model: qis/versioning/repair.Grade}
  QisUseRole: {model: qis/versioning/repair.Role}
  QisRenameProposal: {model: qis/versioning.Proposal}
  QisPendingChange: {model: qis/versioning.Pending}
  QisDecision: {model: qis/versioning.Decision}
  QisPendingKind: {model: qis/versioning.PendingKind}
  QisRenameEvidence: {model: qis/versioning.Evidence}
  QisOntology: {model: qis/internal/service/ontology.Ontology}
  QisAffectedMapping: {model: qis/internal/service/ontology.Affected}
  QisConceptChange: {model: qis/internal/service/ontology.Change}
  QisConcept: {model: qis/internal/service/ontology.Concept}
  QisMapping: {model: qis/internal/service/ontology.Mapping}
  QisMappingOrigin: {model: qis/internal/service/ontology.Origin}
  QisMappingStatus: {model: qis/internal/service/ontology.Status}
  QisMappingProposal: {model: qis/internal/service/ontology.Proposal}
  QisProposalRun: {model: qis/internal/service/ontology.ProposalRun}
  QisConceptPlace: {model: qis/internal/service/ontology.Place}
  QisSharedConcept: {model: qis/internal/service/ontology.Shared}
  QisTranslation: {model: qis/internal/service/ontology.Translation}
  QisTranslationMatch: {model: qis/internal/service/ontology.Match}
  QisValueCount: {model: qis/internal/service/ontology.ValueCount}
  Qis: {model: qis/internal/service/curator/model.Qis}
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
      Query: {type: "*qis/internal/service/continual.Query"}
    fields:
      latest: {resolver: true}
      sheets: {resolver: true}
      history: {resolver: true}
      notifications: {resolver: true}
      status: {resolver: true}
      reasons: {resolver: true}
  QisBoard:
    extraFields:
      View: {type: "*qis/internal/service/boards.View"}
    fields:
      contents: {resolver: true}
  QisSharedBoard:
    extraFields:
      View: {type: "*qis/internal/service/boards.View"}
    fields:
      contents: {resolver: true}
  QisRun:
    extraFields:
      Query: {type: "*qis/internal/service/continual.Query"}
      Run: {type: "*qis/internal/service/continual.Run"}
    fields:
      data: {resolver: true}
      changes: {resolver: true}
  QisParameterInput:
    fields:
      default: {omittable: true}

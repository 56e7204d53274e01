sources:
  lab: {url: lab.db, writable: true, export: {gene: {}, probe: {rows: "id > 0"}, "kit*": {}}}
added_sources: {folder: .}
functions:
  twice: {args: [x], sql: "x * 2", inverse: "x / 2"}
views:
  doubled: {sql: "SELECT id, twice(size) AS size FROM lab.gene", key: [id]}
roles:
  guarded: {tables: {"lab.*": {}, lab.gene: {columns: [id]}}, features: [boards]}
queries:
  places: {sql: "SELECT symbol, location FROM lab.gene ORDER BY id"}

import { Pencil, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { Reasons } from "../catalog/dependents";
import { sqlName } from "../catalog/names";
import { SqlPreview } from "../catalog/preview";
import { Badge, Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { ForceDialog } from "../ui/force-dialog";
import { useOpen } from "../ui/hooks";
import { useAddress, useTabs } from "../ui/page";
import { SqlEditor } from "../ui/sql-editor";
import { Empty, Loaded } from "../ui/states";
import { History } from "./history";
import { ParameterInputs, useTried, WithArguments } from "./parameters";
import { Snippets } from "./snippets";
import { designerAddress, type Stored, StoredQuery } from "./stored";

const DeleteQuery = graphql(
  `mutation DeleteQuery($name: String!, $force: Boolean!) { qisDeleteQuery(name: $name, force: $force) { name } }`,
);

export function QueryPane({ name }: { name: string }) {
  const asked = useAsk(StoredQuery, { name });
  return (
    <Loaded asked={asked}>
      {({ qis }) => (qis.query ? <QueryDetails query={qis.query} /> : <Empty title={`There is no query ${name}`} />)}
    </Loaded>
  );
}

function QueryDetails({ query }: { query: Stored }) {
  const { name, parameters } = query;
  const { navigate } = useAddress();
  const [tab, tabs] = useTabs({ rows: "Rows", sql: "SQL", call: "Call it", history: "History" });
  const [typed, setTyped] = useTried(name);
  const [deleting, ask, close] = useOpen();
  const remove = useChange(DeleteQuery, `Deleted ${name}.`, () => navigate("/queries"));
  return (
    <>
      <header className="row">
        <h2>{name}</h2>
        <Status of={query.status} />
        {query.declared && <Badge>From qis.yaml</Badge>}
        {query.cache && <Badge>Cached for {query.cache}</Badge>}
        <span className="grow" />
        {!query.declared && (
          <Button kind="danger" icon={Trash2} onClick={ask}>
            Delete…
          </Button>
        )}
        <Link className="button" href={designerAddress({ query: name })}>
          <Pencil />
          {query.declared ? "Edit a copy" : "Edit"}
        </Link>
      </header>
      {query.description && <p className="muted lines">{query.description}</p>}
      <Reasons {...query} />
      {tabs}
      {(tab === "rows" || tab === "call") && <ParameterInputs parameters={parameters} typed={typed} onChange={setTyped} />}
      {tab === "rows" && (
        <WithArguments parameters={parameters} typed={typed}>
          {(variables) => <SqlPreview name={name} sql={`SELECT * FROM ${sqlName(name)}`} variables={variables} />}
        </WithArguments>
      )}
      {tab === "sql" && <SqlEditor label="SQL" value={query.sql.trimEnd()} />}
      {tab === "call" && <Snippets name={name} parameters={parameters} typed={typed} />}
      {tab === "history" && <History query={query} />}
      {deleting && (
        <ForceDialog
          title={`Delete ${name}?`}
          action="Delete"
          change={remove}
          onSubmit={(force) => remove.mutate({ name, force })}
          onClose={close}
        >
          Clients that call it will fail.
        </ForceDialog>
      )}
    </>
  );
}

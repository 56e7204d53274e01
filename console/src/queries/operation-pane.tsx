import { parse } from "graphql";
import { Trash2 } from "lucide-react";
import { graphql, type ResultOf } from "../api/graphql";
import { useChange } from "../api/hooks";
import { Reasons } from "../catalog/dependents";
import { Badge, Status } from "../ui/badge";
import { Code } from "../ui/code";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { useAddress, useTabs } from "../ui/page";
import { Snippets } from "./snippets";

export const OperationFields = graphql(`fragment OperationFields on QisOperation { id name graphql status reasons declared }`);

const DeleteOperation = graphql(`mutation DeleteOperation($id: String!) { qisDeleteOperation(id: $id) }`);

/** A word in capitals for each variable that a caller must give. */
function blanksOf(text: string): Record<string, string> {
  const variables = parse(text).definitions.flatMap((node) =>
    node.kind === "OperationDefinition" ? (node.variableDefinitions ?? []) : [],
  );
  const required = variables.filter(({ type, defaultValue }) => type.kind === "NonNullType" && !defaultValue);
  return Object.fromEntries(required.map(({ variable: { name } }) => [name.value, name.value.toUpperCase()]));
}

export function OperationPane({ operation }: { operation: ResultOf<typeof OperationFields> }) {
  const { id, name } = operation;
  const { navigate } = useAddress();
  const [tab, tabs] = useTabs({ text: "GraphQL", call: "Call it" });
  const [deleting, ask, close] = useOpen();
  const remove = useChange(DeleteOperation, "Deleted the operation.", () => navigate("/queries"));
  return (
    <>
      <header className="row">
        <h2>{name ?? "Unnamed operation"}</h2>
        <Status of={operation.status} />
        {operation.declared && <Badge>From a file</Badge>}
        <code className="muted grow">{id !== name && id}</code>
        {!operation.declared && (
          <Button kind="danger" icon={Trash2} onClick={ask}>
            Delete…
          </Button>
        )}
      </header>
      <Reasons {...operation} />
      {tabs}
      {tab === "text" ? (
        <Code label="the operation">{operation.graphql}</Code>
      ) : (
        <Snippets name={id} variables={blanksOf(operation.graphql)} operation />
      )}
      {deleting && (
        <Dialog
          title={`Delete ${name ?? id}?`}
          action="Delete"
          danger
          change={remove}
          onSubmit={() => remove.mutate({ id })}
          onClose={close}
        >
          <p>Clients that call it will fail.</p>
        </Dialog>
      )}
    </>
  );
}

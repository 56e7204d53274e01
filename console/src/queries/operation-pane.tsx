import { getOperationAST, parse, print, valueFromASTUntyped } from "graphql";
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
import { type Parameter, ParameterInputs, useTried } from "./parameters";
import { Snippets } from "./snippets";

export const OperationFields = graphql(`fragment OperationFields on QisOperation { id name graphql status reasons declared }`);

const DeleteOperation = graphql(`mutation DeleteOperation($id: String!) { qisDeleteOperation(id: $id) }`);

function Call({ id, text }: { id: string; text: string }) {
  const [typed, setTyped] = useTried(`operation ${id}`);
  const operation = getOperationAST(parse(text));
  const parameters = (operation?.variableDefinitions ?? []).map(
    ({ variable, type, defaultValue }): Parameter => ({
      name: variable.name.value,
      type: print(type),
      declaredType: null,
      default: defaultValue ? valueFromASTUntyped(defaultValue) : null,
      description: null,
    }),
  );
  return (
    <>
      <ParameterInputs parameters={parameters} typed={typed} onChange={setTyped} />
      <Snippets name={id} operation={operation?.operation ?? "query"} parameters={parameters} typed={typed} />
    </>
  );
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
      {tab === "text" ? <Code label="the operation">{operation.graphql}</Code> : <Call id={id} text={operation.graphql} />}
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

import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { Button } from "../ui/controls";
import { ForceDialog } from "../ui/force-dialog";
import { useOpen } from "../ui/hooks";

const Retire = graphql(`
  mutation Retire($source: String!, $element: String!, $force: Boolean!, $revision: String) {
    qisRetireField(source: $source, element: $element, force: $force, revision: $revision) { version }
  }
`);

interface RetireProps {
  source: string;
  element: string;
  /** A superseded field and a relation have none. */
  revision?: string;
  words?: string;
}

export function RetireButton({ source, element, revision, words = "Retire…" }: RetireProps) {
  const [open, ask, close] = useOpen();
  const retire = useChange(Retire, `Retired ${element}.`, close);
  return (
    <>
      <Button kind="danger" onClick={ask}>
        {words}
      </Button>
      {open && (
        <ForceDialog
          title={`Retire ${source}.${element}?`}
          action="Retire"
          change={retire}
          onSubmit={(force) => retire.mutate({ source, element, force, revision })}
          onClose={close}
        >
          It leaves the schema, and GraphQL requests that still name it will fail.
        </ForceDialog>
      )}
    </>
  );
}

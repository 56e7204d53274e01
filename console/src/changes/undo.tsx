import { Undo2 } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { type Column, type Table, targetOf } from "../catalog/catalog";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";

const UndoDecision = graphql(`
  mutation UndoDecision($source: String!, $element: String!, $revision: String!) {
    qisUndoDecision(source: $source, element: $element, revision: $revision) { version }
  }
`);

const decisions = {
  RETIREMENT: { name: "retirement", effect: "It comes back into the schema." },
  EXPRESSION: { name: "expression", effect: "It is null again, and what filters by it fails." },
  ACCEPTANCE: { name: "acceptance", effect: "It waits for a decision again." },
  RENAME: { name: "rename", effect: "The old name no longer reads the new one, and counts as removed." },
  ANSWER: { name: "answer", effect: "The file is read as qis first guessed, and its question is open again." },
};

type Undone = ReturnType<typeof targetOf> & (typeof decisions)[keyof typeof decisions];

/** Offers to take back the last decision about a table or column, if one is in force. */
export function Undo({ table, column }: { table: Table; column?: Column }) {
  const { decision } = column ?? table;
  // The dialog keeps what the user was shown, so that it cannot take back a later decision.
  const [undone, setUndone] = useState<Undone>();
  return (
    <>
      {decision && (
        <div>
          <Button icon={Undo2} onClick={() => setUndone({ ...targetOf(table, column), ...decisions[decision] })}>
            Undo the {decisions[decision].name}…
          </Button>
        </div>
      )}
      {undone && <UndoDialog undone={undone} onClose={() => setUndone(undefined)} />}
    </>
  );
}

function UndoDialog({ undone: { name, effect, ...target }, onClose }: { undone: Undone; onClose(): void }) {
  const undo = useChange(UndoDecision, `Took back the ${name}.`, onClose);
  return (
    <Dialog
      title={`Undo the ${name} of ${target.element}?`}
      action="Undo"
      danger
      change={undo}
      onSubmit={() => undo.mutate(target)}
      onClose={onClose}
    >
      <p>{effect}</p>
    </Dialog>
  );
}

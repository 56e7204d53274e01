import { graphql, type ResultOf } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { type Column, elementOf, type Table, WithCatalog } from "../catalog/catalog";
import { Button } from "../ui/controls";
import { submitted } from "../ui/dialog";
import { Problem } from "../ui/states";

const Proposals = graphql(`
  query RenameProposals($source: String!) {
    qis { source(name: $source) { renameProposals { from to evidence { samePosition sameType nameSimilarity valueOverlap } } } }
  }
`);

const Confirm = graphql(`
  mutation ConfirmRename($source: String!, $from: String!, $to: String!, $force: Boolean!, $revision: String!) {
    qisConfirmRename(source: $source, from: $from, to: $to, force: $force, revision: $revision) { version }
  }
`);

type Proposal = NonNullable<ResultOf<typeof Proposals>["qis"]["source"]>["renameProposals"][number];

export function useRenameProposals(source: string, element: string): Proposal[] {
  return useAsk(Proposals, { source }).data?.data.qis.source?.renameProposals.filter(({ from }) => from === element) ?? [];
}

function evidenceOf({ evidence }: Proposal): string {
  const reasons = [
    evidence.sameType && "same type",
    evidence.samePosition && "same position",
    evidence.nameSimilarity >= 0.5 && "similar name",
    evidence.valueOverlap !== null && `${Math.round(evidence.valueOverlap * 100)}% of sampled values in common`,
  ];
  return reasons.filter(Boolean).join(", ");
}

export function Rename({ table, column, proposals }: { table: Table; column?: Column; proposals: Proposal[] }) {
  const { source } = table;
  const from = elementOf(table, column);
  const rename = useChange(Confirm, `Confirmed the rename of ${from}.`);
  const confirm = (to: string) => rename.mutate({ source, from, to, force: false, revision: (column ?? table).revision });
  const refused = rename.error?.message.includes("force: true") ? rename.variables : undefined;
  const isLive = ({ status }: Table | Column) => status === "LIVE";
  return (
    <>
      {proposals.map((proposal) => (
        <div key={proposal.to} className="row">
          <p className="grow">
            To <strong>{proposal.to}</strong> <span className="muted">{evidenceOf(proposal)}</span>
          </p>
          <Button
            kind="primary"
            aria-label={`Confirm rename to ${proposal.to}`}
            disabled={rename.isPending}
            onClick={() => confirm(proposal.to)}
          >
            Confirm rename
          </Button>
        </div>
      ))}
      <WithCatalog>
        {({ tables, types }) => {
          const heirs = column
            ? table.columns.filter(isLive).map((other) => elementOf(table, other))
            : [...tables.values(), ...types.values()].filter((other) => other.source === source && isLive(other)).map(({ name }) => name);
          return (
            <form className="row" onSubmit={submitted((text) => confirm(heirs[Number(text("to"))] ?? ""))}>
              <label className="row grow">
                {proposals.length > 0 ? "Or to" : "To"}
                <select name="to" required defaultValue="">
                  <option value="" disabled>
                    Choose its new name…
                  </option>
                  {heirs.map((heir, i) => (
                    <option key={heir} value={i}>
                      {heir}
                    </option>
                  ))}
                </select>
              </label>
              <Button type="submit" disabled={rename.isPending}>
                Confirm rename
              </Button>
            </form>
          );
        }}
      </WithCatalog>
      <Problem error={rename.error} />
      {refused && (
        <Button disabled={rename.isPending} onClick={() => rename.mutate({ ...refused, force: true })}>
          Confirm all the same
        </Button>
      )}
    </>
  );
}

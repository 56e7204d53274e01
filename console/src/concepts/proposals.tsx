import { Sparkles, Check as Tick, X } from "lucide-react";
import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { Badge } from "../ui/badge";
import { Button, Select } from "../ui/controls";
import { Callout, Empty, Loaded, Problem } from "../ui/states";
import { toast } from "../ui/toasts";
import { count, sentence } from "../ui/words";
import { ConceptLink, ElementLink } from "./concept";

export const ProposalFields = graphql(`
  fragment ProposalFields on QisMappingProposal { id element value matched score ambiguous concept { id label definition } }
`);

const Waiting = graphql(`query Proposals { qis { sources { name } mappingProposals { ...ProposalFields } } }`, [ProposalFields]);
const Propose = graphql(`mutation Propose($element: String!) { qisProposeMappings(element: $element) { proposals { id } skipped } }`);
const Accept = graphql(`mutation AcceptMappings($ids: [String!]!) { qisAcceptMappings(ids: $ids) { id } }`);
const Reject = graphql(`mutation RejectMappings($ids: [String!]!) { qisRejectMappings(ids: $ids) }`);

/** A search for proposals, and what it has to report. */
export function useProposing() {
  const propose = useChange(Propose, undefined, ({ qisProposeMappings: run }) =>
    toast(run?.proposals.length ? `${count(run.proposals.length, "proposal waits", "proposals wait")} for review.` : "Nothing to propose."),
  );
  const skipped = propose.data?.qisProposeMappings?.skipped ?? [];
  const report = (
    <>
      <Problem error={propose.error} />
      {skipped.length > 0 && <Callout tone="warn">Not looked at:{skipped.map((reason) => `\n${sentence(reason)}`)}</Callout>}
    </>
  );
  return { propose, report };
}

export function ProposalReview() {
  const asked = useAsk(Waiting, {});
  const [chosen, setChosen] = useState<string>();
  const { propose, report } = useProposing();
  return (
    <Loaded asked={asked}>
      {({ qis: { sources, mappingProposals } }) => {
        const source = chosen ?? sources[0]?.name;
        return (
          <div className="card">
            {source && (
              <div className="row">
                <span className="muted grow">
                  qis compares names and values with the vocabularies. Nothing uses a proposal until it is accepted.
                </span>
                <Select
                  label="Source"
                  value={source}
                  options={Object.fromEntries(sources.map(({ name }) => [name, name]))}
                  onChange={setChosen}
                />
                <Button icon={Sparkles} disabled={propose.isPending} onClick={() => propose.mutate({ element: source })}>
                  {propose.isPending ? "Looking…" : "Propose mappings"}
                </Button>
              </div>
            )}
            {report}
            {mappingProposals.length > 0 ? <Proposals proposals={mappingProposals} /> : <Empty title="No proposal waits for review" />}
          </div>
        );
      }}
    </Loaded>
  );
}

const page = 100;

/** Proposals to accept or reject, one by one or all that are ticked. `within` is an element that goes without saying. */
export function Proposals({ proposals, within }: { proposals: ResultOf<typeof ProposalFields>[]; within?: string }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const [most, setMost] = useState(page);
  const accept = useChange(Accept, "Accepted.");
  const reject = useChange(Reject, "Rejected. It will not be proposed again.");
  const busy = accept.isPending || reject.isPending;
  const shown = proposals.slice(0, most);
  const ids = shown.map(({ id }) => id).filter((id) => ticked.includes(id));
  // Where two concepts compete, the curator chooses one by one.
  const plain = shown.filter(({ ambiguous }) => !ambiguous).map(({ id }) => id);
  return (
    <>
      <div className="row">
        <label className="check grow">
          <input
            type="checkbox"
            checked={plain.length > 0 && plain.every((id) => ids.includes(id))}
            onChange={({ target }) => setTicked(target.checked ? plain : [])}
          />
          Tick all that have no rival
        </label>
        <Button kind="primary" disabled={busy || ids.length === 0} onClick={() => accept.mutate({ ids })}>
          Accept {ids.length || ""} ticked
        </Button>
        <Button disabled={busy || ids.length === 0} onClick={() => reject.mutate({ ids })}>
          Reject ticked
        </Button>
      </div>
      <Problem error={accept.error ?? reject.error} />
      <table aria-label="Proposed mappings" className="proposals flows">
        <thead>
          <tr>
            <th>In the source</th>
            <th>Concept</th>
            <th colSpan={2}>Likeness</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ id, element, value, concept, matched, score, ambiguous }) => (
            <tr key={id}>
              <th>
                <label className="check">
                  <input
                    type="checkbox"
                    checked={ids.includes(id)}
                    onChange={({ target }) => setTicked(target.checked ? [...ticked, id] : ticked.filter((other) => other !== id))}
                  />
                  {value === null ? element : `“${value}”`}
                </label>
                {element !== within && (
                  <p className="small indented">
                    <ElementLink element={element} />
                  </p>
                )}
              </th>
              <td>
                <ConceptLink concept={concept} /> <span className="muted small">{concept.id}</span>
                <p className="muted small brief" title={concept.definition ?? undefined}>
                  {concept.definition}
                </p>
              </td>
              <td>
                {Math.round(score * 100)}% {ambiguous && <Badge tone="warn">Has a rival</Badge>}
                {matched !== concept.label && <p className="muted small">to “{matched}”</p>}
              </td>
              <td className="number nowrap">
                <Button kind="quiet" icon={Tick} disabled={busy} onClick={() => accept.mutate({ ids: [id] })}>
                  Accept
                </Button>
                <Button kind="quiet" icon={X} disabled={busy} onClick={() => reject.mutate({ ids: [id] })}>
                  Reject
                </Button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {proposals.length > most && (
        <Button kind="quiet" onClick={() => setMost(most + page)}>
          Show more of {proposals.length.toLocaleString("en")}
        </Button>
      )}
    </>
  );
}

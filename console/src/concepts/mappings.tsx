import { Plus, Sparkles, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { type Column, elementOf, type Table } from "../catalog/catalog";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/controls";
import { Section } from "../ui/page";
import { Loaded, Problem } from "../ui/states";
import { count, wordsOf } from "../ui/words";
import { ConceptLink, ElementLink, type Mapping, MappingFields } from "./concept";
import { ConceptPicker } from "./concept-picker";
import { ProposalFields, Proposals, useProposing } from "./proposals";

const MappingsQuery = graphql(
  `
  query Mappings($element: String!) {
    qis { mappings(element: $element) { ...MappingFields } mappingProposals(element: $element) { ...ProposalFields } }
  }
`,
  [MappingFields, ProposalFields],
);

const Unmapped = graphql(`
  query Unmapped($element: String!, $limit: Int!) { qis { unmappedValues(element: $element, limit: $limit) { value count } } }
`);

const DeleteMapping = graphql(`mutation DeleteMapping($id: String!) { qisDeleteMapping(id: $id) }`);

/** What a table, or a column and its values, stand for, edited in place. */
export function ElementMappings({ table, column }: { table: Table; column?: Column }) {
  const element = `${table.source}.${elementOf(table, column)}`;
  const asked = useAsk(MappingsQuery, { element });
  const [doing, setDoing] = useState<"whole" | "values">();
  const { propose, report } = useProposing();
  const actions = (
    <>
      <Button kind="quiet" icon={Sparkles} disabled={propose.isPending} onClick={() => propose.mutate({ element })}>
        Propose
      </Button>
      {column && (
        <Button
          kind="quiet"
          icon={Plus}
          aria-expanded={doing === "values"}
          onClick={() => setDoing(doing === "values" ? undefined : "values")}
        >
          Map its values
        </Button>
      )}
      <Button kind="quiet" icon={Plus} onClick={() => setDoing("whole")}>
        Map the {column ? "column" : "table"}
      </Button>
    </>
  );
  return (
    <Section title="Concepts" actions={actions}>
      {report}
      {doing === "whole" && (
        <ConceptPicker
          element={element}
          value={null}
          words={(column?.name ?? table.path.at(-1) ?? "").replaceAll("_", " ")}
          onClose={() => setDoing(undefined)}
        />
      )}
      {doing === "values" && <UnmappedValues element={element} />}
      <Loaded asked={asked}>
        {({ qis: { mappings, mappingProposals } }) => (
          <>
            {mappings.length > 0 ? (
              <MappingTable mappings={mappings} within={element} />
            ) : (
              <p className="muted small">Nothing here is mapped yet.</p>
            )}
            {mappingProposals.length > 0 && (
              <div className="card">
                <Proposals proposals={mappingProposals} within={element} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

export function MappingTable({ mappings, within }: { mappings: Mapping[]; within?: string }) {
  const remove = useChange(DeleteMapping, "Removed the mapping.");
  return (
    <>
      <Problem error={remove.error} />
      <div className="framed mappings">
        <table aria-label="Mappings">
          <tbody>
            {mappings.map(({ id, element, value, concept, origin, status }) => (
              <tr key={id}>
                <th className="grow">
                  {element !== within && <ElementLink element={element} />}{" "}
                  {value !== null ? `“${value}”` : element === within && "All of it"}
                </th>
                <td>
                  <ConceptLink concept={concept} /> <span className="muted small">{concept.id}</span>{" "}
                  {status !== "OK" && <Badge tone="warn">{wordsOf(status)}</Badge>}
                </td>
                <td className="number muted small nowrap">
                  {origin === "CURATED" ? (
                    <IconButton
                      icon={Trash2}
                      label={`Remove the mapping of ${value ?? element}`}
                      disabled={remove.isPending}
                      onClick={() => remove.mutate({ id })}
                    />
                  ) : origin === "DECLARED" ? (
                    "From qis.yaml"
                  ) : (
                    "From its source"
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

function UnmappedValues({ element }: { element: string }) {
  const [limit, setLimit] = useState(8);
  const [picking, setPicking] = useState<string>();
  const asked = useAsk(Unmapped, { element, limit: limit + 1 }, { keepLast: true });
  return (
    <div className="card">
      <Loaded asked={asked} waiting="Counting its values…">
        {({ qis: { unmappedValues: values } }) => (
          <>
            <p className="muted small">
              {values.length > 0 ? "Its values that have no mapping, commonest first." : "Every value has a mapping."}
            </p>
            <table aria-label="Values without a mapping">
              <tbody>
                {values.slice(0, limit).map(({ value, count: rows }) => (
                  <Fragment key={value}>
                    <tr>
                      <th className="verbatim">{value}</th>
                      <td className="number muted nowrap">{count(rows, "row")}</td>
                      <td className="number">
                        <Button kind="quiet" aria-label={`Map ${value}`} onClick={() => setPicking(value)}>
                          Map…
                        </Button>
                      </td>
                    </tr>
                    {picking === value && (
                      <tr>
                        <td colSpan={3}>
                          <ConceptPicker element={element} value={value} words={value} onClose={() => setPicking(undefined)} />
                        </td>
                      </tr>
                    )}
                  </Fragment>
                ))}
              </tbody>
            </table>
            {values.length > limit && (
              <Button kind="quiet" onClick={() => setLimit(limit * 5)}>
                Show more
              </Button>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

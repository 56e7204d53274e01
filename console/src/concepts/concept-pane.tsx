import { type FieldNode, Kind, parse, print, visit } from "graphql";
import { Fragment } from "react";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { previewed } from "../catalog/preview";
import { FieldRows, useColumns } from "../data/rows";
import { Badge } from "../ui/badge";
import { Code } from "../ui/code";
import { Card, Section, useAddress } from "../ui/page";
import { Callout, Empty, Loaded } from "../ui/states";
import { count } from "../ui/words";
import { type Concept, ConceptLink, ElementLink, MappingFields } from "./concept";
import { LocalActions } from "./local-concept";

const ConceptQuery = graphql(`
  query Concept($id: String!) {
    qis {
      concept(id: $id) {
        id label ontology definition synonyms obsolete revision
        replacedBy { id label } consider { id label } parents { id label } children { id label }
      }
    }
  }
`);

const Places = graphql(`query Places($id: String!) { qis { sourceMap(concept: $id) { table query mappings { ...MappingFields } } } }`, [
  MappingFields,
]);

// The counts ask the sources, so they come apart, and one that is down holds up nothing else.
const Counts = graphql(`query PlaceCounts($id: String!) { qis { sourceMap(concept: $id) { table count } } }`);

export function ConceptPane({ id }: { id: string }) {
  const asked = useAsk(ConceptQuery, { id });
  return (
    <Loaded asked={asked}>
      {({ qis: { concept } }) =>
        concept ? (
          <>
            <header className="row">
              <h2>{concept.label}</h2>
              <code className="muted">{concept.id}</code>
              {concept.ontology && <Badge>{concept.ontology}</Badge>}
              {concept.revision && <LocalActions concept={{ ...concept, revision: concept.revision }} />}
            </header>
            {concept.obsolete && (
              <Callout tone="warn">{concept.revision ? "It has been retired." : "Its vocabulary has withdrawn this concept."}</Callout>
            )}
            <p className={concept.definition ? "lines" : "muted"}>{concept.definition ?? "It has no definition."}</p>
            <dl className="facts">
              {concept.synonyms.length > 0 && (
                <>
                  <dt>Also called</dt>
                  <dd>{concept.synonyms.join(" · ")}</dd>
                </>
              )}
              <Related title="Replaced by" concepts={concept.replacedBy} />
              <Related title="Consider" concepts={concept.consider} />
              <Related title="Broader" concepts={concept.parents} />
              <Related title="Narrower" concepts={concept.children} />
            </dl>
            <Occurrences id={concept.id} />
          </>
        ) : (
          <Empty title={`No loaded vocabulary has the concept ${id}`} />
        )
      }
    </Loaded>
  );
}

const mostListed = 12;

function Related({ title, concepts }: { title: string; concepts: Concept[] }) {
  if (concepts.length === 0) return null;
  return (
    <>
      <dt>{title}</dt>
      <dd>
        {concepts.slice(0, mostListed).map((concept, i) => (
          <Fragment key={concept.id}>
            {i > 0 && " · "}
            <ConceptLink concept={concept} />
          </Fragment>
        ))}
        {concepts.length > mostListed && <span className="muted"> and {concepts.length - mostListed} more, in the tree</span>}
      </dd>
    </>
  );
}

function Occurrences({ id }: { id: string }) {
  const asked = useAsk(Places, { id });
  const counts = useAsk(Counts, { id }).data?.data.qis.sourceMap;
  return (
    <Section title="Where it occurs">
      <Loaded asked={asked}>
        {({ qis: { sourceMap } }) =>
          !sourceMap?.length ? (
            <p className="muted small">Nothing that you can read is mapped to it, or to a narrower concept.</p>
          ) : (
            sourceMap.map((place) => (
              <Place key={place.table} place={place} rows={counts?.find(({ table }) => table === place.table)?.count} />
            ))
          )
        }
      </Loaded>
    </Section>
  );
}

function Place({
  place: { table, query, mappings },
  rows,
}: {
  place: NonNullable<ResultOf<typeof Places>["qis"]["sourceMap"]>[number];
  rows?: number | null;
}) {
  const { parameters, changed } = useAddress();
  const open = parameters.rows === table;
  const toggle = (
    <Link href={changed({ rows: open ? null : table })} aria-expanded={open}>
      {open ? "Hide" : "Show"} {rows == null ? "rows" : count(rows, "row")}
    </Link>
  );
  return (
    <Card title={table} actions={toggle}>
      <ul className="plain small">
        {mappings.slice(0, mostListed).map(({ id, element, value, concept }) => (
          <li key={id}>
            <ElementLink element={element} />
            {value !== null && ` = “${value}”`} <span className="muted">stands for</span> <ConceptLink concept={concept} />
          </li>
        ))}
        {mappings.length > mostListed && <li className="muted">and {count(mappings.length - mostListed, "more mapping")}</li>}
      </ul>
      {open && <PlaceRows table={table} query={query} />}
    </Card>
  );
}

/** A query of one root field, cut to its first rows, and that field's name. */
function firstRows(query: string): { text: string; field: string } {
  let field = "";
  const limited = (node: FieldNode): FieldNode | false => {
    if (field) return false;
    field = node.name.value;
    const limit = {
      kind: Kind.ARGUMENT,
      name: { kind: Kind.NAME, value: "limit" },
      value: { kind: Kind.INT, value: String(previewed + 1) },
    } as const;
    return { ...node, arguments: [...(node.arguments ?? []), limit] };
  };
  const text = print(visit(parse(query), { Field: limited }));
  return { text, field };
}

function PlaceRows({ table, query }: { table: string; query: string }) {
  const { text, field } = firstRows(query);
  return (
    <>
      <Loaded asked={useColumns(field)}>{({ type }) => <FieldRows name={table} query={text} variables={{}} type={type} />}</Loaded>
      <details>
        <summary>The GraphQL query for these rows</summary>
        <Code label="the query">{query}</Code>
      </details>
    </>
  );
}

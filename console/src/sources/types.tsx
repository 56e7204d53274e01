import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { addressOf, type Catalog, isCurrent, isServed, type Source, type Table, typeOf } from "../catalog/catalog";
import { Badge, Status } from "../ui/badge";
import { Code } from "../ui/code";
import { address } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { wordsOf } from "../ui/words";
import { Decisions, Deprecation, Meaning, Uses } from "./element";

const Sdl = graphql(`query Sdl($source: String!) { qis { source(name: $source) { service { sdl } } } }`);

export function ServiceSchema({ source }: { source: string }) {
  return <Loaded asked={useAsk(Sdl, { source })}>{({ qis }) => <Code label="the schema">{qis.source?.service?.sdl ?? ""}</Code>}</Loaded>;
}

/** The other services that have a part of a type. */
function Sharers({ catalog, type }: { catalog: Catalog; type: Table }) {
  return [...catalog.types.values()]
    .filter((other) => other !== type && other.field === type.field && isCurrent(other))
    .map((other, i) => (
      <span key={other.id}>
        {i > 0 && ", "}
        <Link href={addressOf(other)}>{other.source}</Link>
      </span>
    ));
}

export function Types({ catalog, source }: { catalog: Catalog; source: Source }) {
  const types = source.types.filter(isServed);
  if (types.length === 0) return <Empty title="No types">None of its schema is served.</Empty>;
  return (
    <table aria-label="Types">
      <thead>
        <tr>
          <th>Type</th>
          <th>Kind</th>
          <th className="number">Members</th>
          <th>Also in</th>
        </tr>
      </thead>
      <tbody>
        {types.map((type) => (
          <tr key={type.id}>
            <th>
              <Link href={addressOf(type)}>{type.name}</Link> {type.status !== "LIVE" && <Status of={type.status} />}
            </th>
            <td className="muted">{wordsOf(type.typeKind ?? "")}</td>
            <td className="number">{type.columns.filter(isCurrent).length}</td>
            <td>
              <Sharers catalog={catalog} type={type} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TypePane({ catalog, type }: { catalog: Catalog; type: Table }) {
  return (
    <>
      <header className="row">
        <h2>
          <Link href={address("/sources", { source: type.source })}>{type.source}</Link>
          <span className="muted"> / </span>
          {type.name}
        </h2>
        <Badge>{wordsOf(type.typeKind ?? "")}</Badge>
        {type.status !== "LIVE" && <Status of={type.status} />}
        {type.field !== type.name && <code className="muted">{type.field}</code>}
      </header>
      {type.comment && <p className="muted lines">{type.comment}</p>}
      <table aria-label="Members">
        <thead>
          <tr>
            <th>Member</th>
            <th>Type</th>
            <th>Remarks</th>
          </tr>
        </thead>
        <tbody>
          {type.columns.filter(isServed).map((member) => (
            <tr key={member.name}>
              <th>
                <Link href={addressOf(type, member)}>{member.name}</Link>
              </th>
              <td>
                <code>{typeOf(type, member)}</code>
              </td>
              <td>
                {member.status !== "LIVE" ? <Status of={member.status} /> : member.deprecation && <Status of="DEPRECATED" />}{" "}
                {member.renamedTo ? `Now ${member.renamedTo}` : member.comment}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Deprecation table={type} />
      <Decisions catalog={catalog} table={type} />
      <Meaning table={type} />
      <Uses table={type} />
    </>
  );
}

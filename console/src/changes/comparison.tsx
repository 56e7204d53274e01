import "./comparison.css";
import { useState } from "react";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, isCurrent } from "../catalog/catalog";
import { Button, Check, Select } from "../ui/controls";
import { address, Card, useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { wordsOf } from "../ui/words";
import type { Delta } from "./deltas";

const Shape = graphql(`
  fragment Shape on QisTable {
    name status renamedTo key comment typeKind
    columns { name status type nativeType nullable renamedTo expression comment }
    relations { name status many columns targetSource targetTable }
  }
`);

const Pair = graphql(
  `
  query VersionPair($source: String!, $from: Int!, $to: Int!) {
    qis { before: tablesAt(source: $source, version: $from) { ...Shape } after: tablesAt(source: $source, version: $to) { ...Shape } }
  }
`,
  [Shape],
);

const Versions = graphql(`query Versions { qis { versions { version at actor action detail } } }`);

type Lines = Map<string, { name: string; text: string }>;

/** What each table offers, as lines to compare. */
function linesOf(tables: ResultOf<typeof Shape>[] | null): Map<string, Lines> {
  const described = (...parts: (string | false | null)[]) => parts.filter(Boolean).join(" · ");
  const offered = (element: ResultOf<typeof Shape> | ResultOf<typeof Shape>["columns"][number]) =>
    isCurrent(element) || element.status === "RENAMED";
  return new Map(
    tables?.filter(offered).map((table) => {
      const lines: Lines = new Map();
      const add = (kind: string, name: string, text: string) => lines.set(`${kind} ${name}`, { name, text });
      if (table.renamedTo) return [table.name, add("alias", "", `alias of ${table.renamedTo}`)];
      if (table.comment) add("comment", "", table.comment);
      for (const { name, type, nullable, nativeType, renamedTo, expression, comment } of table.columns.filter(offered)) {
        const origin = renamedTo ? `alias of ${renamedTo}` : expression ? `computed as ${expression}` : nativeType;
        if (table.typeKind) add("column", name, described(origin, !!nativeType && nullable && "or null", comment));
        else add("column", name, described(nullable ? `${type} or null` : type, origin, table.key.includes(name) && "key", comment));
      }
      for (const { name, many, columns, targetTable } of table.relations.filter(isCurrent)) {
        add("relation", name, `→ ${many ? "many" : "one"} ${targetTable}, by ${columns.join(", ")}`);
      }
      return [table.name, lines];
    }),
  );
}

export function Comparison({ catalog, deltas }: { catalog: Catalog; deltas: Delta[] }) {
  const { parameters, changed, navigate } = useAddress();
  const [all, setAll] = useState(false);
  const names = catalog.sources.map(({ name }) => name);
  const source = parameters.source ?? deltas.findLast((delta) => names.includes(delta.source))?.source ?? names[0] ?? "";
  const first = catalog.sources.find(({ name }) => name === source)?.firstVersion || catalog.version;
  const own = [...new Set([first, ...deltas.filter((delta) => delta.source === source).map((delta) => delta.version)])];
  const from = Number(parameters.from) || (own.at(-2) ?? first);
  const to = Number(parameters.to) || catalog.version;
  const asked = useAsk(Pair, { source, from, to }, { enabled: source !== "", keepLast: true });
  if (source === "") return <Empty title="There are no sources yet" />;

  const versions = Object.fromEntries(
    [...own, from, to, catalog.version].map((n) => [n, `Version ${n}${n === catalog.version ? " (now)" : n === first ? " (first)" : ""}`]),
  );
  return (
    <>
      <div className="row">
        <Select
          label="Source"
          value={source}
          options={Object.fromEntries(names.map((name) => [name, name]))}
          onChange={(name) => navigate(changed({ source: name, from: null, to: null }))}
        />
        <Select label="Earlier version" value={String(from)} options={versions} onChange={(n) => navigate(changed({ from: n }))} />
        <span className="muted">beside</span>
        <Select label="Later version" value={String(to)} options={versions} onChange={(n) => navigate(changed({ to: n }))} />
        <span className="grow" />
        <Check label="Show unchanged tables" value={all} onChange={setAll} />
      </div>
      <Loaded asked={asked}>
        {({ qis }) => {
          const [before, after] = [linesOf(qis.before), linesOf(qis.after)];
          const differs = (name: string) => JSON.stringify([...(before.get(name) ?? [])]) !== JSON.stringify([...(after.get(name) ?? [])]);
          const shown = [...new Set([...before.keys(), ...after.keys()])].filter((name) => all || differs(name));
          if (shown.length === 0) return <Empty title={`${source} is the same in both versions`} />;
          return shown.map((name) => (
            <TablePair key={name} name={name} versions={[from, to]} before={before.get(name)} after={after.get(name)} />
          ));
        }}
      </Loaded>
    </>
  );
}

function TablePair({ name, versions, before, after }: { name: string; versions: number[]; before?: Lines; after?: Lines }) {
  const isRelation = (key: string) => Number(key.startsWith("relation"));
  const keys = [...new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])].sort((a, b) => isRelation(a) - isRelation(b));
  return (
    <Card title={name}>
      <div className="framed">
        <table className="comparison" aria-label={name}>
          <thead>
            <tr>
              {[before, after].map((lines, side) => (
                <th key={side}>
                  Version {versions[side]}
                  {!lines && ": no such table"}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {keys.map((key) => {
              const [was, is] = [before?.get(key), after?.get(key)];
              const [tone, mark] = !was ? ["good", "+"] : !is ? ["bad", "−"] : was.text !== is.text ? ["warn", "~"] : [];
              return (
                <tr key={key}>
                  {[was, is].map((line, side) => (
                    <td key={side} data-tone={line && tone}>
                      <span className="mark">{line && mark}</span>
                      {line?.name} <span className="muted">{line?.text}</span>
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

export function History() {
  const [most, setMost] = useState(200);
  return (
    <Loaded asked={useAsk(Versions, {})}>
      {({ qis: { versions } }) => (
        <Card title="Every version of the catalog">
          <table aria-label="History" className="flows">
            <thead>
              <tr>
                <th>Version</th>
                <th>When</th>
                <th>Who</th>
                <th colSpan={2}>What</th>
              </tr>
            </thead>
            <tbody>
              {versions
                .slice(-most)
                .reverse()
                .map(({ version, at, actor, action, detail }) => (
                  <tr key={version}>
                    <th>{version}</th>
                    <td>
                      <Time at={at} />
                    </td>
                    <td>{actor}</td>
                    <td className="grow">
                      {wordsOf(action)} <span className="muted">{detail}</span>
                    </td>
                    <td className="number">
                      {action === "capture" && version > 1 && !detail.includes(",") && (
                        <Link href={address("/changes", { tab: "compare", source: detail, from: version - 1, to: version })}>Compare</Link>
                      )}
                    </td>
                  </tr>
                ))}
            </tbody>
          </table>
          {versions.length > most && <Button onClick={() => setMost(most * 3)}>Show older versions</Button>}
        </Card>
      )}
    </Loaded>
  );
}

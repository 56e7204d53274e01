import "./plan.css";
import { useMutation } from "@tanstack/react-query";
import { getOperationAST, parse } from "graphql";
import { Play } from "lucide-react";
import { request, type Step } from "../api/client";
import { type Catalog, type Column, isCurrent, needsNoCall, type Source } from "../catalog/catalog";
import { Code } from "../ui/code";
import { Button, Field } from "../ui/controls";
import { submitted } from "../ui/dialog";
import { Empty, Notices, Problem } from "../ui/states";
import { count } from "../ui/words";

/** Some fields of what a service's field gives, from all the services that have a part of that type. */
function selectionOf(catalog: Catalog, { field, nativeType }: Column, depth: number): string[] {
  const named = nativeType?.replace(/[[\]!]/g, "");
  const parts = [...catalog.types.values()].filter(({ field, name }) => field === named || name === named);
  if (parts.every(({ typeKind }) => typeKind === "SCALAR" || typeKind === "ENUM")) return [field];
  if (depth === 0) return [];
  const inner = parts
    .flatMap(({ columns }) => plainFields(columns).slice(0, 5))
    .flatMap((member) => selectionOf(catalog, member, depth - 1));
  return [`${field} { ${[...new Set(inner)].join(" ") || "__typename"} }`];
}

/** The members that are fields, and that need no argument. */
function plainFields(members: Column[]): Column[] {
  const needsArgument = ({ name }: Column) => members.some((other) => other.name.startsWith(`${name}(`) && !other.nullable);
  return members.filter((member) => isCurrent(member) && /^\w+$/.test(member.name) && !needsArgument(member));
}

/** A query to start from. */
function exampleOf(catalog: Catalog, source: Source): string {
  const [root] = plainFields(source.types.find(({ name }) => name === "Query")?.columns ?? []);
  if (root) return `{ ${selectionOf(catalog, root, 2)} }`;
  const table = source.tables.filter(needsNoCall).find(isCurrent);
  const column = table?.columns.find(isCurrent);
  return table && column ? `{ ${table.field}(limit: 5) { ${column.field} } }` : "";
}

function explain(query: string) {
  if (getOperationAST(parse(query))?.operation !== "query") throw new Error("Give one query. A mutation would be run for real.");
  return request(query, {}, { headers: { "Qis-Explain": "true" } });
}

/** Runs a query, and draws what qis asked of each source for it, and when. */
export function Plan({ catalog, source }: { catalog: Catalog; source: Source }) {
  const run = useMutation({ mutationFn: async (query: string) => explain(query) });
  return (
    <>
      <form className="stack" onSubmit={submitted((text) => run.mutate(text("query")))}>
        <Field label="GraphQL query" hint="It is run, and may read any source.">
          <textarea name="query" className="plan-request" rows={4} required spellCheck={false} defaultValue={exampleOf(catalog, source)} />
        </Field>
        <div>
          <Button type="submit" kind="primary" icon={Play} disabled={run.isPending}>
            Show the plan
          </Button>
        </div>
      </form>
      <Problem error={run.error} />
      <Notices notices={run.data?.notices ?? []} />
      {run.data && (run.data.steps ? <Timeline steps={run.data.steps} /> : <Empty title="It asked no source" />)}
    </>
  );
}

function Timeline({ steps }: { steps: Step[] }) {
  const whole = Math.max(...steps.map(({ start, ms }) => start + ms), 0.001);
  const share = (ms: number) => `${(100 * ms) / whole}%`;
  const fetches = steps.filter(({ source }) => source);
  return (
    <>
      <p className="muted">
        {count(fetches.length, "fetch", "fetches")} from {count(new Set(fetches.map(({ source }) => source)).size, "source")} in{" "}
        {whole.toFixed(1)} ms. Each bar shows when its step ran.
      </p>
      <ol className="plan" aria-label="Plan">
        {steps
          .toSorted((a, b) => a.start - b.start)
          .map(({ source, text, rows, start, ms }, i) => (
            <li key={i}>
              <p className="row">
                <strong className="grow">{source ?? "The gateway"}</strong>
                <span className="muted small">
                  {count(rows, "row")} · {ms.toFixed(1)} ms
                </span>
              </p>
              <div className="track">
                <div className={source ? "bar fetch" : "bar"} style={{ marginLeft: share(start), width: share(ms) }} />
              </div>
              <details>
                <summary>{text}</summary>
                <Code label="the step">{text}</Code>
              </details>
            </li>
          ))}
      </ol>
    </>
  );
}

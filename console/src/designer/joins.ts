// How tables come into a part as columns are ticked, and leave it as they are unticked.
import { type Catalog, type Edge, edgesOf, needsNoCall, type Table } from "../catalog/catalog";
import { freeName, type Joined, onlyTests, outputOf, type Pair, type Part, testsOf } from "./design";
import { plain, readsTable, sameColumn, sameTerm, type Term } from "./terms";

/** The ways out of each table, by its id. A relation that has only one direction in GraphQL has both here. */
export type Ways = Map<string, Edge[]>;

export function waysOf(catalog: Catalog): Ways {
  const ways: Ways = new Map();
  const add = (edge: Edge) => ways.set(edge.from.id, [...(ways.get(edge.from.id) ?? []), edge]);
  const edges = edgesOf(catalog).filter(({ from, to }) => needsNoCall(from) && needsNoCall(to));
  // Those that lead to one row go first, so that they win among paths of one length.
  for (const edge of edges) add(edge);
  for (const { from, to, relation } of edges) {
    const back = { ...relation, columns: relation.targetColumns, targetColumns: relation.columns };
    const known = to.relations.find(
      (other) =>
        other !== relation &&
        other.targetSource === from.source &&
        other.targetTable === from.name &&
        String([other.columns, other.targetColumns]) === String([back.columns, back.targetColumns]),
    );
    add({ from: to, to: from, relation: known ?? { ...back, name: `${from.path.at(-1)} by ${relation.name}`, many: true } });
  }
  return ways;
}

/** What joins a table to the one with this alias by a relation. */
export function pairsOf(alias: string, { relation }: Edge): Pair[] {
  return relation.columns.map((name, i) => ({ earlier: { alias, name }, column: relation.targetColumns[i] ?? "", cast: relation.cast }));
}

export function samePairs(a: Pair[], b: Pair[]): boolean {
  return (
    a.length === b.length && a.every((pair) => b.some((other) => pair.column === other.column && sameColumn(pair.earlier, other.earlier)))
  );
}

/** A table of the tree, and the relations that were opened under it. */
export interface Route {
  table: Table;
  steps: Edge[];
}

/** A part, and one of its tables. */
interface Reached {
  part: Part;
  alias: string;
}

function withTable(part: Part, table: Table, on: Pair[], relation?: string): Reached {
  const taken = part.tables.map(({ alias }) => alias);
  const name = table.path.at(-1) ?? table.name;
  const alias = freeName(taken.includes(name) && relation && !relation.includes(" ") ? relation : name, taken);
  // An inner join after an optional table would drop the rows that the user chose to keep.
  const optional = part.tables.some((other) => other.alias === on[0]?.earlier.alias && (other.join === "LEFT" || other.join === "FULL"));
  return { alias, part: { ...part, tables: [...part.tables, { table: table.id, alias, join: optional ? "LEFT" : "INNER", on }] } };
}

function joinedBy(part: Part, alias: string, edge: Edge): string | undefined {
  const pairs = pairsOf(alias, edge);
  const after = part.tables.find((other) => other.table === edge.to.id && samePairs(other.on, pairs));
  if (after) return after.alias;
  // Back along the relation by which this table came in.
  const own = part.tables.find((other) => other.alias === alias)?.on ?? [];
  const turned = own.map((pair) => ({ ...pair, earlier: { alias, name: pair.column }, column: pair.earlier.name }));
  const before = part.tables.find((other) => other.alias === own[0]?.earlier.alias && other.table === edge.to.id);
  return before && samePairs(turned, pairs) ? before.alias : undefined;
}

function follow({ part, alias }: Reached, edge: Edge): Reached {
  const known = joinedBy(part, alias, edge);
  return known === undefined ? withTable(part, edge.to, pairsOf(alias, edge), edge.relation.name) : { part, alias: known };
}

/** Brings a table in by the fewest joins, or unjoined if no relation leads to it. */
function connect(ways: Ways, part: Part, table: Table): Reached {
  const paths = new Map<string, { alias: string; steps: Edge[] }>();
  for (const { table: id, alias } of part.tables) if (!paths.has(id)) paths.set(id, { alias, steps: [] });
  for (const [id, { alias, steps }] of paths) {
    if (id === table.id) return steps.reduce(follow, { part, alias });
    for (const edge of ways.get(id) ?? []) if (!paths.has(edge.to.id)) paths.set(edge.to.id, { alias, steps: [...steps, edge] });
  }
  return withTable(part, table, []);
}

/** The alias of the table at the end of a route, if the part has it. */
export function aliasAt(part: Part, { table, steps }: Route): string | undefined {
  const start = part.tables.find((joined) => joined.table === table.id)?.alias;
  return steps.reduce((alias, edge) => (alias === undefined ? undefined : joinedBy(part, alias, edge)), start);
}

export function withColumn(ways: Ways, before: Part, { table, steps }: Route, name: string): Part {
  const { part, alias } = steps.reduce(follow, connect(ways, before, table));
  return { ...part, outputs: [...part.outputs, outputOf(plain({ alias, name }), part.outputs)] };
}

function neighbours({ tables }: Part, alias: string): string[] {
  const earlier = (joined: Joined) => joined.on.map((pair) => pair.earlier.alias);
  return [
    ...new Set(
      tables.flatMap((joined) => (joined.alias === alias ? earlier(joined) : earlier(joined).includes(alias) ? [joined.alias] : [])),
    ),
  ];
}

/** A table whose join gives a row of the tables with these aliases more than once, by a relation that leads to many. */
export function repeaterOf(ways: Ways, part: Part, aliases: string[]): string | undefined {
  const reached = new Set(aliases);
  for (const alias of reached) {
    const table = part.tables.find((joined) => joined.alias === alias)?.table ?? "";
    for (const edge of ways.get(table) ?? []) {
      const next = joinedBy(part, alias, edge);
      if (next === undefined || reached.has(next)) continue;
      if (edge.relation.many) return next;
      reached.add(next);
    }
  }
}

/** Takes a table out, with its columns and conditions. Those that were joined to it are left for the user to join again. */
export function withoutTable(part: Part, alias: string): Part {
  const stays = (column: { alias: string }) => column.alias !== alias;
  const keeps = (term: Term) => part.tables.length > 1 && !readsTable(term, alias);
  return {
    ...part,
    tables: part.tables.filter(stays).map((joined, i) => ({
      ...joined,
      join: i === 0 ? "INNER" : joined.join,
      on: joined.on.every(({ earlier }) => stays(earlier)) ? joined.on : [],
    })),
    outputs: part.outputs.filter(keeps),
    where: onlyTests(part.where, ({ term }) => keeps(term)),
    having: onlyTests(part.having, ({ term }) => keeps(term)),
  };
}

/** Takes out a table that nothing needs any more, and then those that only led to it. */
function release(part: Part, alias: string, sortedBy: Term[]): Part {
  if (!part.tables.some((joined) => joined.alias === alias)) return part;
  const terms = [...part.outputs, ...testsOf(part).map(({ term }) => term), ...sortedBy];
  // A count of rows, or a formula with bare names, needs a table without naming one.
  const used = terms.some((term) => readsTable(term, alias)) || (part.tables.length === 1 && part.outputs.length > 0);
  const next = neighbours(part, alias);
  if (used || next.length > 1) return part;
  const rest = withoutTable(part, alias);
  return next[0] === undefined ? rest : release(rest, next[0], sortedBy);
}

export function withoutOutputs(part: Part, goes: (output: Term, place: number) => boolean, sortedBy: Term[]): Part {
  const outputs = part.outputs.filter((output, i) => !goes(output, i));
  const gone = part.outputs.filter((output) => !outputs.some((other) => sameTerm(output, other)));
  const having = onlyTests(part.having, ({ term }) => !gone.some((output) => sameTerm(output, term)));
  const loosened = part.tables.filter(({ alias }) => outputs.length === 0 || gone.some((output) => readsTable(output, alias)));
  return loosened.reduce((left, { alias }) => release(left, alias, sortedBy), { ...part, outputs, having });
}

// A random schema with its data, whole and split into subgraphs. Values follow from names alone, so each side computes its own.
import { buildSubgraphSchema } from "@apollo/subgraph";
import { buildSchema, GraphQLError, parse, type GraphQLObjectType, type GraphQLSchema } from "graphql";

export class Dice {
  constructor(private state: number) {}

  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)]!;
  }
}

export interface Field {
  name: string;
  /** The named type, and the whole of it with `%` in that one's place. */
  of: string;
  form: string;
  /** The subgraphs that give it. */
  owners: number[];
  takesArgument: boolean;
  fails: boolean;
  /** The field of the same object that it is computed from, which another subgraph owns. */
  requires?: string;
  /** Its subgraph has come to give its numbers as text. */
  asText?: boolean;
}

export interface Type {
  name: string;
  fields: Field[];
  /** For an entity, the key that each subgraph knows it by. Its home knows them all. */
  keys?: string[];
  home: number;
}

export interface Graph {
  subgraphs: number;
  types: Type[];
}

const keys = ["id", "code", "row { column place }"];
const keyFields: Record<string, string> = { id: "id: ID!", code: "code: String!", row: "row: Row!" };
const scalars = ["Int", "String", "Boolean", "Color"];
const abstracts = ["Tagged", "Thing"];
const objectsOfType = 5;

export function entitiesOf(graph: Graph): Type[] {
  return graph.types.filter((type) => type.keys);
}

/** The object types that a named type may stand for. */
export function possibleTypes(graph: Graph, name: string): Type[] {
  const entities = entitiesOf(graph);
  if (name === "Tagged") return entities.slice(0, 2);
  return name === "Thing" ? entities.slice(1) : graph.types.filter((type) => type.name === name);
}

export function randomGraph(dice: Dice): Graph {
  const subgraphs = 2 + dice.below(4);
  const entities = Array.from({ length: 3 + dice.below(3) }, (_, i) => `E${i}`);
  const failsHard = dice.oneIn(2);
  const field = (name: string, of: string): Field => {
    const form = dice.pick(["%", "%", "%!", "[%]", "[%!]!"]);
    const owners = [...new Set([dice.below(subgraphs), ...(dice.oneIn(4) ? [dice.below(subgraphs)] : [])])];
    return { name, of, form, owners, takesArgument: dice.oneIn(4), fails: dice.oneIn(10) && (failsHard || !form.endsWith("!")) };
  };
  const types: Type[] = entities.map((name) => {
    const fields = Array.from({ length: 3 + dice.below(3) }, (_, i) => field(`${name.toLowerCase()}s${i}`, dice.pick(scalars)));
    for (let i = 0; i < 2; i++) {
      const input = dice.pick(fields);
      const owner = dice.below(subgraphs);
      if (input.owners.includes(owner) || input.takesArgument || input.fails) continue;
      fields.push({ name: `${name.toLowerCase()}c${i}`, of: "String", form: "%", owners: [owner], takesArgument: false, fails: false, requires: input.name });
    }
    for (let i = 0; i < 3; i++) fields.push(field(`${name.toLowerCase()}r${i}`, dice.pick([...entities, ...abstracts, "Value"])));
    return { name, fields, home: dice.below(subgraphs), keys: Array.from({ length: subgraphs }, () => dice.pick(keys)) };
  });
  const everywhere = Array.from({ length: subgraphs }, (_, i) => i);
  types.push({ name: "Value", home: 0, fields: [field("v0", "Int"), field("v1", "E0")].map((f) => ({ ...f, owners: everywhere })) });
  types.push({ name: "Query", home: 0, fields: [...entities, ...abstracts].map((of, i) => ({ ...field(`q${i}`, of), fails: false })) });
  return { subgraphs, types };
}

function hash(text: string): number {
  let sum = 2166136261;
  for (const letter of text) sum = Math.imul(sum ^ letter.charCodeAt(0), 16777619);
  return sum >>> 8;
}

/** An object, with the fields that its representation had, if it came from one. */
interface Instance {
  __typename: string;
  n: number;
  given?: Record<string, unknown>;
}

function valueOf(graph: Graph, field: Field, n: number, times = 1): unknown {
  const seed = hash(`${field.name} ${n} ${times}`);
  if (field.fails && seed % 3 === 0) throw new GraphQLError(`${field.name} has failed`, { extensions: { code: "EXPECTED" } });
  const one = (at: number, nullable: boolean): unknown => {
    const own = hash(`${seed} ${at}`);
    const possible = possibleTypes(graph, field.of);
    if (nullable && own % 7 === 0) return null;
    if (possible.length > 0) return { __typename: possible[own % possible.length]!.name, n: (own >> 4) % objectsOfType };
    return { Int: own % 1000, String: `"é\n${own}`, Boolean: own % 2 === 0, Color: own % 2 ? "RED" : "BLUE" }[field.of];
  };
  return field.form.startsWith("[") ? Array.from({ length: seed % 4 }, (_, i) => one(i, field.form === "[%]")) : one(0, field.form === "%");
}

type Resolver = (object: Instance | undefined, args: { times?: number }) => unknown;

const keyResolvers: Record<string, Resolver> = {
  id: (object) => String(object?.n),
  code: (object) => `code-${object?.n}`,
  row: (object) => ({ column: Math.floor(object!.n / 2), place: object!.n % 2 }),
  tag: (object) => `${object?.__typename} ${object?.n}`,
};

function declare(field: Field): string {
  return `${field.name}${field.takesArgument ? "(times: Int = 1)" : ""}: ${field.form.replace("%", field.asText ? "String" : field.of)}`;
}

function commonTypes(graph: Graph, shareable: string): string {
  const things = possibleTypes(graph, "Thing").map((type) => type.name);
  return `enum Color { RED BLUE } interface Tagged { tag: String! } union Thing = ${things.join(" | ")} type Row ${shareable} { column: Int! place: Int! }`;
}

function isTagged(graph: Graph, type: Type): boolean {
  return possibleTypes(graph, "Tagged").includes(type);
}

export function wholeSchema(graph: Graph): GraphQLSchema {
  const sdl = graph.types.map((type) => {
    const own = [...(type.keys ? Object.values(keyFields) : []), ...(isTagged(graph, type) ? ["tag: String!"] : []), ...type.fields.map(declare)];
    return `type ${type.name} ${isTagged(graph, type) ? "implements Tagged" : ""} { ${own.join(" ")} }`;
  });
  const schema = buildSchema([commonTypes(graph, ""), ...sdl].join("\n"));
  for (const type of graph.types) {
    const compute = (field: Field, n: number, times?: number): unknown => {
      const input = type.fields.find((other) => other.name === field.requires);
      return input ? `from ${JSON.stringify(compute(input, n))}` : valueOf(graph, field, n, times);
    };
    for (const definition of Object.values((schema.getType(type.name) as GraphQLObjectType).getFields())) {
      const field = type.fields.find(({ name }) => name === definition.name);
      const resolve: Resolver = field ? (object, { times }) => compute(field, object?.n ?? 0, times) : keyResolvers[definition.name]!;
      definition.resolve = resolve;
    }
  }
  return schema;
}

function identify(representation: Record<string, unknown>): number {
  const { id, code, row } = representation as { id?: string; code?: string; row?: { column: number; place: number } };
  return row ? 2 * row.column + row.place : Number(id ?? code?.slice("code-".length));
}

function keysIn(type: Type, subgraph: number): string[] {
  return type.keys && type.home === subgraph ? keys : (type.keys?.slice(subgraph, subgraph + 1) ?? []);
}

function fieldOf(key: string): string {
  return key.replace(/ .*/, "");
}

/** `former` has the fields that their owners have dropped, which others may still declare as external. */
export function subgraphSDL(graph: Graph, index: number, former: Field[] = []): string {
  const sdl = graph.types.map((type) => {
    const own = type.fields.filter((field) => field.owners.includes(index));
    const lines = own.map((field) => `${declare(field)} ${field.owners.length > 1 ? "@shareable" : ""} ${field.requires ? `@requires(fields: "${field.requires}")` : ""}`);
    for (const input of [...type.fields, ...former]) {
      if (!own.includes(input) && own.some((field) => field.requires === input.name)) lines.push(`${declare(input)} @external`);
    }
    const known = keysIn(type, index);
    lines.push(...known.map((key) => keyFields[fieldOf(key)]!), ...(isTagged(graph, type) ? ["tag: String! @shareable"] : []));
    const head = `type ${type.name} ${isTagged(graph, type) ? "implements Tagged" : ""} ${known.map((key) => `@key(fields: "${key}")`).join(" ")}`;
    return lines.length > 0 ? `${head} { ${lines.join(" ")} }` : "";
  });
  const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable", "@external", "@requires"])`;
  return [link, commonTypes(graph, "@shareable"), ...sdl].join("\n");
}

export function subgraphSchema(graph: Graph, index: number, former: Field[] = []): GraphQLSchema {
  const resolvers: Record<string, Record<string, unknown>> = {};
  for (const type of graph.types) {
    const own: Record<string, unknown> = {};
    for (const field of type.fields.filter(({ owners }) => owners.includes(index))) {
      const resolve: Resolver = (object, { times }) =>
        field.requires ? `from ${JSON.stringify(object?.given?.[field.requires])}` : valueOf(graph, field, object?.n ?? 0, times);
      own[field.name] = resolve;
    }
    if (type.keys) {
      for (const key of keysIn(type, index)) own[fieldOf(key)] = keyResolvers[fieldOf(key)];
      own.__resolveReference = (given: Record<string, unknown>): Instance => ({ __typename: type.name, n: identify(given), given });
    }
    if (isTagged(graph, type)) own.tag = keyResolvers.tag;
    if (Object.keys(own).length > 0) resolvers[type.name] = own;
  }
  return buildSubgraphSchema([{ typeDefs: parse(subgraphSDL(graph, index, former)), resolvers: resolvers as never }]);
}

export function randomOperation(dice: Dice, graph: Graph): { query: string; variables: { times: number; skip: boolean } } {
  let aliases = 0;
  const fragments: string[] = [];
  const select = (name: string, depth: number): string => {
    const possible = possibleTypes(graph, name);
    const parts = dice.oneIn(4) || abstracts.includes(name) ? ["__typename"] : [];
    if (name === "Tagged" && dice.oneIn(2)) parts.push("tag");
    for (const type of possible.filter(() => possible.length === 1 || !dice.oneIn(3))) {
      const fields = Array.from({ length: 1 + dice.below(3) }, () => selectField(dice.pick(type.fields), depth));
      if (type.keys && dice.oneIn(2)) fields.push(dice.pick([...keys, "k: id"]));
      if (dice.oneIn(5)) {
        fragments.push(`fragment F${fragments.length} on ${type.name} { ${fields.join(" ")} }`);
        parts.push(`...F${fragments.length - 1}`);
      } else {
        parts.push(`... on ${type.name} { ${fields.join(" ")} }`);
      }
    }
    return `{ ${parts.join(" ")} }`;
  };
  const selectField = (field: Field, depth: number): string => {
    const isObject = !scalars.includes(field.of);
    if (isObject && depth === 0) return "__typename";
    const argument = field.takesArgument ? dice.pick(["", "(times: 2)", "(times: $times)"]) : "";
    const alias = argument || dice.oneIn(6) ? `a${aliases++}: ` : "";
    return `${alias}${field.name}${argument}${dice.oneIn(10) ? " @skip(if: $skip)" : ""} ${isObject ? select(field.of, depth - 1) : ""}`;
  };
  const text = `${select("Query", 4)} ${fragments.join(" ")}`;
  const declared = [text.includes("$times") ? "$times: Int" : "", text.includes("$skip") ? "$skip: Boolean!" : ""].join(" ").trim();
  return { query: `query ${declared ? `(${declared})` : ""} ${text}`, variables: { times: dice.below(3), skip: dice.oneIn(2) } };
}

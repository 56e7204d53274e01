// qisSaveRole replaces all of a role. So what is read and what is saved are both made from that mutation's arguments,
// as qis has them, and a part that the editor does not know goes back as it came.
import { useQuery } from "@tanstack/react-query";
import { request } from "../api/client";
import type { graphql } from "../api/graphql";
import type { Catalog } from "../catalog/catalog";
import { namedType, type TypeRef, typeRef, typeText } from "../data/rows";

/** What the editor can suggest. */
export interface Known {
  catalog: Catalog;
  roles: string[];
  queries: string[];
  operations: string[];
}

interface List {
  title: string;
  hint: string;
  suggest?(known: Known): string[];
}

const serviceTypes = ({ catalog }: Known) => [...catalog.types.keys()].map((id) => `${id}.*`);

/** The lists of names in a role, by their arguments. One more needs only its entry here. */
export const lists = {
  inherits: {
    title: "Also has the rights of",
    hint: "Other roles. Its own entry for a table replaces theirs.",
    suggest: ({ roles }) => roles,
  },
  queries: { title: "Stored queries", hint: "Those that it may run.", suggest: ({ queries }) => queries },
  fields: { title: "Fields of services", hint: "Each as source.Type.field, where * stands for any characters.", suggest: serviceTypes },
  routines: { title: "Routines", hint: "Functions and procedures of a database, each as source.name." },
  operations: {
    title: "Only these operations",
    hint: "With none, it may call all that fit its schema.",
    suggest: ({ operations }) => operations,
  },
} satisfies Record<string, List>;

export const listEntries = Object.entries(lists) as [keyof typeof lists, List][];

export type Grant = ReturnType<typeof graphql.scalar<"QisGrantInput">>;
export type Feature = ReturnType<typeof graphql.scalar<"QisFeature">>;

/** The arguments of qisSaveRole that the editor knows. An object of this type may hold others. */
export interface Definition extends Record<keyof typeof lists, string[]> {
  name: string;
  /** Empty for a role that is not saved yet. */
  revision: string;
  description: string | null;
  tables: Grant[];
  features: Feature[];
  persistedOnly: boolean | null;
}

export interface Role extends Definition {
  builtIn: boolean;
  declared: boolean;
  claims: string[];
  status: ReturnType<typeof graphql.scalar<"QisQueryStatus">>;
  reasons: string[];
}

export const newRole: Definition = {
  name: "",
  revision: "",
  description: null,
  tables: [],
  features: [],
  persistedOnly: null,
  ...(Object.fromEntries(listEntries.map(([key]): [string, string[]] => [key, []])) as Record<keyof typeof lists, string[]>),
};

interface Input {
  name: string;
  type: TypeRef;
}

const Mutations = `query Mutations { type: __type(name: "Mutation") { fields { name args { name ${typeRef} } } } }`;
const InputFields = `query InputFields($name: String!) { type: __type(name: $name) { inputFields { name ${typeRef} } } }`;

/** Selects the fields that are named as some inputs are, to any depth. */
async function selectionOf(inputs: Input[]): Promise<string> {
  const fields = inputs.map(async ({ name, type }) => {
    if (namedType(type).kind !== "INPUT_OBJECT") return name;
    const { data } = await request<{ type: { inputFields: Input[] } }, object>(InputFields, { name: namedType(type).name });
    return `${name} { ${await selectionOf(data.type.inputFields)} }`;
  });
  return (await Promise.all(fields)).join(" ");
}

export interface RoleDocuments {
  read: string;
  save: string;
}

async function fetchDocuments(): Promise<RoleDocuments> {
  const { data } = await request<{ type: { fields: { name: string; args: Input[] }[] } }, object>(Mutations, {});
  const inputs = data.type.fields.find(({ name }) => name === "qisSaveRole")?.args ?? [];
  const declared = inputs.map(({ name, type }) => `$${name}: ${typeText(type)}`);
  const passed = inputs.map(({ name }) => `${name}: $${name}`);
  return {
    read: `query Roles { qis { roles { builtIn declared claims status reasons ${await selectionOf(inputs)} } } }`,
    save: `mutation SaveRole(${declared}) { qisSaveRole(${passed}) { name } }`,
  };
}

export function useRoleDocuments() {
  const queryFn = async () => ({ data: await fetchDocuments(), notices: [] });
  return useQuery({ queryKey: ["role documents"], queryFn, staleTime: Number.POSITIVE_INFINITY });
}

export function definitionOf({ builtIn, declared, claims, status, reasons, ...definition }: Role): Definition {
  return definition;
}

/** An empty list is left out, which means the same, since qis refuses some of them as likely mistakes. */
export function argumentsOf(definition: Definition): object {
  return Object.fromEntries(Object.entries(definition).filter(([, value]) => !Array.isArray(value) || value.length > 0));
}

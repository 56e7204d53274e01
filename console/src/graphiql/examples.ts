import { authorization } from "../api/credential";

/** A working query that the gateway made from its current schema. */
export interface Example {
  title: string;
  query: string;
}

/** GraphiQL is of use without examples, so a failure gives none. */
export async function fetchExamples(): Promise<Example[]> {
  try {
    const response = await fetch("graphiql/examples.json", { headers: authorization() });
    return response.ok ? await response.json() : [];
  } catch {
    return [];
  }
}

/** GraphiQL labels a tab with its operation's name, so an anonymous query is named after its title. */
export function tabOf({ title, query }: Example): { query: string } {
  const words = title.match(/[A-Za-z0-9]+/g) ?? ["example"];
  const name = words.map(capitalize).join("").replace(/^\d/, "_$&");
  return { query: query.replace(/^((?:\s|#.*\n)*)(?:query\s*)?\{/, `$1query ${name} {`) };
}

function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

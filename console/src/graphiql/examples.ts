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

/**
 * Keeps tabs and history apart for each federation. Several may be served at one
 * address in turn, and the tabs of one would not work on the next.
 */
export function storageFor(examples: Example[]) {
  const prefix = `qis:${examples.map(({ title }) => title).join("|")}:`;
  const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return {
    getItem: (key: string) => localStorage.getItem(prefix + key),
    setItem: (key: string, value: string) => localStorage.setItem(prefix + key, value),
    removeItem: (key: string) => localStorage.removeItem(prefix + key),
    clear: () => {
      for (const key of keys()) localStorage.removeItem(key);
    },
    get length() {
      return keys().length;
    },
  };
}

import { request } from "../api/client";
import { claimStorage, hasSignedOut, staysSignedIn } from "../api/credential";
import { graphql } from "../api/graphql";

const Me = graphql(`query Me { qis { me { name loginsEnabled } } }`);

/** Where a user's tabs and history are kept. They last as long as the login does, and history may hold a key from the Headers pane. */
export async function openStorage() {
  // With no login, GraphiQL is still of use through the Headers pane.
  const me = await request(Me, {}).then(
    ({ data }) => data.qis.me,
    () => undefined,
  );
  if (me) claimStorage(me.name);
  const storage = me && (staysSignedIn() || !me.loginsEnabled) ? localStorage : sessionStorage;
  const prefix = `qis:graphiql:${me?.name ?? ""}:`;
  const keys = () => Object.keys(storage).filter((key) => key.startsWith(prefix));
  return {
    getItem: (key: string) => storage.getItem(prefix + key),
    setItem: (key: string, value: string) => {
      // GraphiQL saves a moment after each key, which may be after the sign-out.
      if (!hasSignedOut()) storage.setItem(prefix + key, value);
    },
    removeItem: (key: string) => storage.removeItem(prefix + key),
    clear: () => {
      for (const key of keys()) storage.removeItem(key);
    },
    get length() {
      return keys().length;
    },
  };
}

/** Several federations may be served at one address in turn. Tabs that hold nothing but earlier examples give way to the new ones. */
export function renewExamples(storage: Awaited<ReturnType<typeof openStorage>>, examples: string[]): void {
  if (examples.length === 0) return;
  const earlier: string[] = JSON.parse(storage.getItem("examples") ?? "[]");
  const { tabs }: { tabs: { query: string; variables?: string }[] } = JSON.parse(storage.getItem("graphiql:tabState") ?? '{"tabs": []}');
  const untouched = tabs.every(({ query, variables }) => earlier.includes(query) && !variables);
  if (!untouched || String(earlier) === String(examples)) return;
  storage.removeItem("graphiql:tabState");
  storage.removeItem("graphiql:query");
  storage.setItem("examples", JSON.stringify(examples));
}

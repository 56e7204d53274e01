import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext } from "react";
import { hasCode, request } from "../api/client";
import { claimStorage, credential } from "../api/credential";
import { graphql } from "../api/graphql";
import { sessionKey } from "../api/hooks";
import { Loading, Problem } from "../ui/states";
import { Login } from "./login";

const SessionQuery = graphql(`
  query Session {
    qis { me { name role loginsEnabled features } }
    reads: __type(name: "Qis") { fields { name } }
    writes: __type(name: "Mutation") { fields { name } }
  }
`);

type Introspected = { fields: { name: string }[] } | null;

type Feature = "CONTINUAL" | "BOARDS" | "SHARING" | "WEBHOOKS";

export interface Session {
  /** Such as key:ann, or anonymous. */
  name: string;
  role: string;
  loginsEnabled: boolean;
  /** What the role may leave running on the server. */
  features: Feature[];
  /** Whether the user's schema has a field of `qis`, or a mutation, of this name. */
  can(field: string): boolean;
}

export async function fetchSession(secret = credential()): Promise<Session> {
  const { qis, reads, writes } = (await request(SessionQuery, {}, { secret })).data;
  const fields = new Set(([reads, writes] as Introspected[]).flatMap((type) => type?.fields ?? []).map((field) => field.name));
  return { ...qis.me, can: (field) => fields.has(field) };
}

async function openSession(): Promise<Session> {
  const session = await fetchSession();
  claimStorage(session.name);
  return session;
}

const SessionContext = createContext<Session>({ name: "", role: "", loginsEnabled: false, features: [], can: () => false });

export function useSession(): Session {
  return useContext(SessionContext);
}

export function useFeature(feature: Feature): boolean {
  return useSession().features.includes(feature);
}

/** Shows its children once qis knows who the user is, and until then the login. */
export function SessionGate({ children }: { children: ReactNode }) {
  const { data: session, error, refetch } = useQuery({ queryKey: sessionKey, queryFn: openSession });
  if (hasCode(error, "UNAUTHENTICATED") || hasCode(error, "FORBIDDEN")) {
    return <Login check={fetchSession} refusal={credential() === null ? null : error} />;
  }
  if (session) return <SessionContext value={session}>{children}</SessionContext>;
  return <main className="doorway">{error ? <Problem error={error} retry={() => void refetch()} /> : <Loading />}</main>;
}

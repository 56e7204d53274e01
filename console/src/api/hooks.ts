import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryResult,
  useMutation,
  useQueries,
  useQuery,
} from "@tanstack/react-query";
import { toast } from "../ui/toasts";
import { type Answer, type Document, hasCode, request, textOf } from "./client";

export const sessionKey = ["session"];

/** A credential that has expired or been revoked sends the user back to the login. One that is refused there leaves it as it is. */
function checkSession(error: Error): void {
  if (hasCode(error, "UNAUTHENTICATED") && answers.getQueryData(sessionKey)) void answers.invalidateQueries({ queryKey: sessionKey });
}

/** A change that is refused for these reasons shows that the screen is out of date. */
function catchUp(error: Error): void {
  checkSession(error);
  if (hasCode(error, "CONFLICT") || hasCode(error, "SOURCE_UNAVAILABLE")) void refresh();
}

/** Every answer that the console holds. */
export const answers: QueryClient = new QueryClient({
  // qis is often on the same machine, so the browser being offline says nothing.
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, staleTime: 5000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: (error, query) => query.queryKey[0] === "ask" && checkSession(error) }),
  mutationCache: new MutationCache({ onError: catchUp }),
});

/** Asks again for all that is on the screen. */
export function refresh(): Promise<void> {
  return answers.invalidateQueries({ queryKey: ["ask"] });
}

export type Asked<Data> = UseQueryResult<Answer<Data>>;

/** Milliseconds between tries while a source is down, so that its error goes by itself. */
const untilRecovery = 10_000;

function lacksASource({ error, data }: { error: Error | null; data?: Answer<unknown> }): boolean {
  return hasCode(error, "SOURCE_UNAVAILABLE") || !!data?.notices.some(({ code }) => code === "SOURCE_SKIPPED");
}

interface AskOptions<Data> {
  enabled?: boolean;
  /** Show the last answer while the one for new variables is on its way. */
  keepLast?: boolean;
  /** Milliseconds between repeats. */
  every?: number;
  /** Whether an answer tells of a source that is down. */
  tellsOfOutage?(data: Data): boolean;
  headers?: Record<string, string>;
}

function asking<Data, Variables>(document: Document<Data, Variables>, variables: Variables, headers?: Record<string, string>) {
  return {
    queryKey: ["ask", textOf(document), variables, headers],
    queryFn: ({ signal }: { signal: AbortSignal }) => request(document, variables, { signal, headers }),
  };
}

/** Reads from the API, and again after each change. Give the result to `Loaded`. */
export function useAsk<Data, Variables>(
  document: Document<Data, Variables>,
  variables: NoInfer<Variables>,
  { enabled, keepLast, every, tellsOfOutage, headers }: AskOptions<NoInfer<Data>> = {},
): Asked<Data> {
  return useQuery({
    ...asking(document, variables, headers),
    placeholderData: keepLast ? keepPreviousData : undefined,
    refetchInterval: ({ state }) =>
      every ?? (lacksASource(state) || (state.data && tellsOfOutage?.(state.data.data)) ? untilRecovery : false),
    enabled,
  });
}

/** As `useAsk`, once for each set of variables. */
export function useAskEach<Data, Variables>(document: Document<Data, Variables>, each: NoInfer<Variables>[]): Asked<Data>[] {
  return useQueries({ queries: each.map((variables) => asking(document, variables)) });
}

/** A mutation. Once it has succeeded, `onDone` runs, `announce` is shown and all on the screen is read again. */
export function useChange<Data, Variables>(document: Document<Data, Variables>, announce?: string, onDone?: (data: Data) => void) {
  return useMutation({
    mutationFn: async (variables: Variables) => (await request(document, variables)).data,
    onSuccess: (data) => {
      onDone?.(data);
      if (announce) toast(announce);
      void refresh();
    },
  });
}

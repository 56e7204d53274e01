import type { TadaDocumentNode } from "gql.tada";
import { type FormattedExecutionResult, print } from "graphql";
import { authorization } from "./credential";
import { parseExactly } from "./json";
import { once } from "./once";

/** Something that an answer lacks. */
export interface Notice {
  code: string;
  element: string;
  message: string;
}

/** Something that qis did for a request. Times are in milliseconds. */
export interface Step {
  /** Absent for the gateway's own work. */
  source?: string;
  text: string;
  rows: number;
  start: number;
  ms: number;
}

export interface Answer<Data> {
  data: Data;
  notices: Notice[];
  /** Given where the request had the header Qis-Explain. */
  steps?: Step[];
}

/** A document typed by `graphql`, or text for the fields that qis generates at run time. */
export type Document<Data, Variables> = TadaDocumentNode<Data, Variables> | string;

export class ApiError extends Error {
  constructor(
    message: string,
    /** One of qis's codes, or UNREACHABLE where qis gave no answer. */
    readonly code: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function textOf<Data, Variables>(document: Document<Data, Variables>): string {
  return typeof document === "string" ? document : print(document);
}

export function headersFor(secret?: string | null): Record<string, string> {
  return { "apollographql-client-name": "qis console", ...authorization(secret) };
}

interface RequestOptions {
  signal?: AbortSignal;
  /** In place of the user's credential. Null sends none. */
  secret?: string | null;
  headers?: Record<string, string>;
}

/** Runs an operation. Any error in the response is thrown as an ApiError. */
export function request<Data, Variables>(
  document: Document<Data, Variables>,
  variables: Variables,
  options: RequestOptions = {},
): Promise<Answer<Data>> {
  const query = textOf(document);
  const body = JSON.stringify({ query, variables });
  return /^\s*mutation\b/.test(query) ? once(body, () => post<Data>(body, options)) : post(body, options);
}

async function post<Data>(body: string, { signal, secret, headers }: RequestOptions): Promise<Answer<Data>> {
  let result: FormattedExecutionResult<unknown>;
  try {
    const response = await fetch("/graphql", {
      method: "POST",
      headers: { "Content-Type": "application/json", Accept: "application/json", ...headersFor(secret), ...headers },
      body,
      signal,
    });
    result = parseExactly(await response.text());
  } catch {
    throw new ApiError("qis cannot be reached.", "UNREACHABLE");
  }
  return answerOf(result);
}

export function answerOf<Data>({ data, errors = [], extensions }: FormattedExecutionResult<unknown>): Answer<Data> {
  if (errors.length > 0) {
    const messages = new Set(errors.map((error) => error.message));
    throw new ApiError([...messages].join("\n"), String(errors[0]?.extensions?.code ?? "INTERNAL"));
  }
  return {
    data: data as Data,
    notices: (extensions?.notices as Notice[] | undefined) ?? [],
    steps: extensions?.explain as Step[] | undefined,
  };
}

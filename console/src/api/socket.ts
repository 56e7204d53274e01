import { createClient } from "graphql-ws";
import { type Answer, ApiError, answerOf, type Document, headersFor, textOf } from "./client";

function connect(secret?: null) {
  return createClient({
    url: new URL("/graphql", location.href).href.replace(/^http/, "ws"),
    connectionParams: () => headersFor(secret),
    retryAttempts: Number.POSITIVE_INFINITY,
    retryWait: (tries) => new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** tries, 15_000))),
    shouldRetry: () => true,
    lazyCloseTimeout: 3000,
  });
}

// Each opens with its first subscription.
const sockets = { user: connect(), anonymous: connect(null) };

interface Listener<Data> {
  onAnswer(answer: Answer<Data>): void;
  onError(error: ApiError): void;
  /** Send no credential. */
  anonymous?: boolean;
}

/** Follows a subscription, through lost connections, until the function that it returns is called. */
export function subscribe<Data, Variables extends Record<string, unknown>>(
  document: Document<Data, Variables>,
  variables: NoInfer<Variables>,
  { onAnswer, onError, anonymous }: Listener<Data>,
): () => void {
  const receive = (result: Parameters<typeof answerOf>[0]) => {
    try {
      onAnswer(answerOf(result));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      onError(error);
    }
  };
  return sockets[anonymous ? "anonymous" : "user"].subscribe(
    { query: textOf(document), variables },
    {
      next: (result) => receive(result as Parameters<typeof answerOf>[0]),
      error: (cause) =>
        Array.isArray(cause) ? receive({ errors: cause }) : onError(new ApiError("qis closed the connection.", "UNREACHABLE")),
      complete: () => {},
    },
  );
}

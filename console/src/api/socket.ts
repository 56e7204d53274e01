import { type Client, CloseCode, createClient } from "graphql-ws";
import { type Answer, ApiError, answerOf, type Document, headersFor, textOf } from "./client";

const isForbidden = (cause: unknown) => cause instanceof CloseEvent && cause.code === CloseCode.Forbidden;

function connect(secret?: string) {
  return createClient({
    url: new URL("/graphql", location.href).href.replace(/^http/, "ws"),
    connectionParams: () => headersFor(secret),
    retryAttempts: Number.POSITIVE_INFINITY,
    retryWait: (tries) => new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** tries, 15_000))),
    shouldRetry: (cause) => secret === undefined || !isForbidden(cause),
    lazyCloseTimeout: 3000,
  });
}

// It opens with its first subscription.
const userSocket = connect();

/** A socket that logs in with the token of a shared link, and gives up once that is refused. */
export function guestSocket(token: string): Client {
  return connect(token);
}

interface Listener<Data> {
  onAnswer(answer: Answer<Data>): void;
  onError(error: ApiError): void;
  /** qis has ended the stream. */
  onEnd?(): void;
  /** In place of the user's own. */
  socket?: Client;
}

/** Follows a subscription, through lost connections, until the function that it returns is called. */
export function subscribe<Data, Variables extends Record<string, unknown>>(
  document: Document<Data, Variables>,
  variables: NoInfer<Variables>,
  { onAnswer, onError, onEnd, socket = userSocket }: Listener<Data>,
): () => void {
  const receive = (result: Parameters<typeof answerOf>[0]) => {
    try {
      onAnswer(answerOf(result));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      onError(error);
    }
  };
  let left = false;
  const leave = socket.subscribe(
    { query: textOf(document), variables },
    {
      next: (result) => receive(result as Parameters<typeof answerOf>[0]),
      error: (cause) =>
        Array.isArray(cause)
          ? receive({ errors: cause })
          : onError(new ApiError("qis closed the connection.", isForbidden(cause) ? "FORBIDDEN" : "UNREACHABLE")),
      complete: () => left || onEnd?.(),
    },
  );
  return () => {
    left = true;
    leave();
  };
}

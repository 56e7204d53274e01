import { useEffect, useRef } from "react";
import { hasCode } from "../api/client";
import { graphql } from "../api/graphql";
import { refresh, useAsk } from "../api/hooks";
import { subscribe } from "../api/socket";
import { toast } from "../ui/toasts";
import { useSession } from "./session";

const CuratorPulse = graphql(`query CuratorPulse { qis { version sources { name health error problems } } }`);
const Pulse = graphql(`query Pulse { qis { me { role } } }`);
const Alerts = graphql(`subscription Alerts { qisAlerts { kind recipient message } }`);

/**
 * Keeps the screen current, and reports whether qis answers. Alerts come at once;
 * a source's health and other curators' work raise none, and are polled for.
 */
export function usePulse(): { reachable: boolean } {
  const curates = useSession().can("deltas");
  const curator = useAsk(CuratorPulse, {}, { enabled: curates, every: 5000 });
  const other = useAsk(Pulse, {}, { enabled: !curates, every: 15_000 });
  const { data, error } = curates ? curator : other;
  const reachable = !hasCode(error, "UNREACHABLE");

  const state = data && JSON.stringify([data, reachable]);
  const last = useRef(state);
  useEffect(() => {
    if (last.current && last.current !== state && reachable) void refresh();
    last.current = state;
  }, [state, reachable]);

  const { refetch } = curator;
  useEffect(() => {
    if (!curates) return;
    return subscribe(
      Alerts,
      {},
      {
        onAnswer: ({ data: { qisAlerts: alert } }) => {
          if (alert.kind === "DELTA" && alert.recipient === null) toast(alert.message);
          void refetch({ cancelRefetch: false });
        },
        onError: () => void refetch(),
      },
    );
  }, [curates, refetch]);

  return { reachable };
}

import { Callout } from "../ui/states";
import { sentence } from "../ui/words";

/** Why a source cannot be read: in plain words where qis has them, with what the driver said for those who ask. */
export function Outage({ error, diagnosis }: { error: string; diagnosis: string | null }) {
  return (
    <Callout tone="bad">
      {diagnosis ?? sentence(error)}
      {diagnosis && (
        <details>
          <summary>Technical details</summary>
          <code className="verbatim">{error}</code>
        </details>
      )}
    </Callout>
  );
}

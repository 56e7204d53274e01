import { graphql, type ResultOf } from "../api/graphql";
import { Time } from "../ui/time";
import { count } from "../ui/words";

export const UsageFields = graphql(`fragment UsageFields on QisUsage { field client count lastSeen }`);

export type Usage = ResultOf<typeof UsageFields>;

/** Who asks for deprecated fields, the most recent first. */
export function UsageTable({ usage }: { usage: Usage[] }) {
  return (
    <table aria-label="Use of deprecated fields">
      <tbody>
        {usage
          .toSorted((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen))
          .map((use) => (
            <tr key={`${use.field} ${use.client}`}>
              <th className="grow">
                {use.client ?? <span className="muted">Clients with no name</span>}
                <p className="muted small">{use.field}</p>
              </th>
              <td className="number nowrap">
                {count(use.count, "request")}
                <p className="muted small">
                  <Time at={use.lastSeen} />
                </p>
              </td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

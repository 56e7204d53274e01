import { Redirect } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { dependentAddress, Reasons } from "../catalog/dependents";
import { Badge, Status } from "../ui/badge";
import { Choice, Page, useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";

const RolesQuery = graphql(`
  query Roles {
    qis {
      roles {
        name description builtIn declared inherits fields queries operations features claims status reasons
        tables { table columns rows write { operation columns } writeRows }
      }
    }
  }
`);

type Role = ResultOf<typeof RolesQuery>["qis"]["roles"][number];

/** What each role may do, and whether a change of a source has taken any of it away. */
export function Roles() {
  const { role: chosen } = useAddress().parameters;
  const asked = useAsk(RolesQuery, {});
  return (
    <Page title="Roles" fills>
      <Loaded asked={asked}>
        {({ qis: { roles } }) => {
          const first = roles.find(({ builtIn }) => !builtIn) ?? roles[0];
          if (chosen === undefined) return first && <Redirect to={dependentAddress("ROLE", first.name)} replace />;
          const role = roles.find(({ name }) => name === chosen);
          return (
            <div className="split">
              <div>
                <ul className="choices" aria-label="Roles">
                  {roles.map(({ name, status }) => (
                    <Choice key={name} href={dependentAddress("ROLE", name)} chosen={name === chosen}>
                      <span className="row">
                        <span className="grow">{name}</span>
                        {status !== "OK" && <Status of={status} />}
                      </span>
                    </Choice>
                  ))}
                </ul>
              </div>
              <div>{role ? <RolePane role={role} /> : <Empty title={`There is no role ${chosen}`} />}</div>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function RolePane({ role }: { role: Role }) {
  const facts = {
    "Also has the rights of": role.inherits,
    "Fields of services": role.fields,
    "Stored queries": role.queries,
    "Only these operations": role.operations,
    Features: role.features.map((feature) => feature.toLowerCase()),
    Claims: role.claims,
  };
  return (
    <>
      <header className="row">
        <h2>{role.name}</h2>
        <Status of={role.status} />
        {(role.builtIn || role.declared) && <Badge>{role.builtIn ? "Built in" : "From qis.yaml"}</Badge>}
      </header>
      {role.description && <p className="muted lines">{role.description}</p>}
      <Reasons {...role} />
      {role.tables.length > 0 && (
        <table aria-label="Tables">
          <thead>
            <tr>
              <th>Table</th>
              <th>Columns</th>
              <th>Rows</th>
              <th>Writes</th>
            </tr>
          </thead>
          <tbody>
            {role.tables.map(({ table, columns, rows, write, writeRows }) => (
              <tr key={table}>
                <th>{table}</th>
                <td>{columns?.join(", ") ?? "All"}</td>
                <td>{rows ? <code>{rows}</code> : "All"}</td>
                <td className="lines">
                  {write.map((grant) => grant.operation.toLowerCase() + (grant.columns ? ` ${grant.columns.join(", ")}` : "")).join("\n") ||
                    "None"}
                  {writeRows && <code>{`\nwhere ${writeRows}`}</code>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <dl className="facts">
        {Object.entries(facts).flatMap(([title, names]) =>
          names.length > 0 ? [<dt key={title}>{title}</dt>, <dd key={`${title} are`}>{names.join(", ")}</dd>] : [],
        )}
      </dl>
      <p className="muted small">Roles are defined in qis.yaml, or with the mutation qisSaveRole.</p>
    </>
  );
}

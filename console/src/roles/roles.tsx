import "./roles.css";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Redirect } from "wouter";
import { useAsk } from "../api/hooks";
import { dependentAddress } from "../catalog/dependents";
import { Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { Choice, Page, useAddress, useTabs } from "../ui/page";
import { Empty, Loaded, Loading } from "../ui/states";
import { type Definition, newRole, type Role, type RoleDocuments, useRoleDocuments } from "./definition";
import { Keys } from "./keys";
import { RoleDialog } from "./role-dialog";
import { RolePane } from "./role-pane";

/** What each role may do, and the keys that have them. */
export function Roles() {
  const [tab, tabs] = useTabs({ roles: "Roles", keys: "Keys" });
  const documents = useRoleDocuments();
  return (
    <Page title="Roles" fills={tab === "roles"}>
      {tabs}
      {tab === "keys" ? <Keys /> : <Loaded asked={documents}>{(found) => <RoleBrowser documents={found} />}</Loaded>}
    </Page>
  );
}

function RoleBrowser({ documents }: { documents: RoleDocuments }) {
  const { parameters, navigate } = useAddress();
  const asked = useAsk<{ qis: { roles: Role[] } }, object>(documents.read, {});
  // The dialog is kept here, so that it outlasts its role's deletion by someone else.
  const [edited, setEdited] = useState<Definition>();
  const saved = (name: string) => {
    setEdited(undefined);
    navigate(dependentAddress("ROLE", name));
  };
  const chosen = parameters.role;
  return (
    <Loaded asked={asked}>
      {({ qis: { roles } }) => {
        const first = roles.find(({ builtIn }) => !builtIn) ?? roles[0];
        if (chosen === undefined) return first && <Redirect to={dependentAddress("ROLE", first.name)} replace />;
        const role = roles.find(({ name }) => name === chosen);
        return (
          <>
            <div className="split">
              <div>
                <Button icon={Plus} onClick={() => setEdited(newRole)}>
                  New role…
                </Button>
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
              <div>
                {role && <RolePane key={role.name} role={role} onEdit={setEdited} />}
                {!role && (asked.isFetching ? <Loading /> : <Empty title={`There is no role ${chosen}`} />)}
              </div>
            </div>
            {edited && (
              <RoleDialog first={edited} roles={roles} document={documents.save} onSaved={saved} onClose={() => setEdited(undefined)} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

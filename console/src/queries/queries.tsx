import { Plus } from "lucide-react";
import { useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Dependent, dependentAddress, dependentsOf } from "../catalog/dependents";
import { Designer } from "../designer/designer";
import { Status } from "../ui/badge";
import { SearchBox } from "../ui/controls";
import { Choice, ChoiceGroup, Page, useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { matches } from "../ui/words";
import { OperationFields, OperationPane } from "./operation-pane";
import { QueryPane } from "./query-pane";
import { designerAddress } from "./stored";
import { ViewFields, ViewPane } from "./view-pane";

const Library = graphql(
  `query Library { qis { queries { name status reasons } views { ...ViewFields } operations { ...OperationFields } } }`,
  [ViewFields, OperationFields],
);

const groups: [Dependent["kind"], string][] = [
  ["QUERY", "Stored queries"],
  ["VIEW", "Views"],
  ["OPERATION", "Persisted operations"],
];

export function Queries() {
  const [path] = useLocation();
  return path === designerAddress() ? <Designer /> : <QueryLibrary />;
}

function QueryLibrary() {
  const asked = useAsk(Library, {});
  const create = (
    <Link className="button primary" href={designerAddress()}>
      <Plus />
      New query
    </Link>
  );
  return (
    <Page title="Queries" actions={create} fills>
      <Loaded asked={asked}>{({ qis }) => <Browser library={qis} />}</Loaded>
    </Page>
  );
}

function Browser({ library }: { library: ResultOf<typeof Library>["qis"] }) {
  const { parameters } = useAddress();
  const [search, setSearch] = useState("");
  const all = dependentsOf(library);
  const { query, view: viewName, operation: operationId } = parameters;
  const wanted = query ?? viewName ?? operationId;
  if (wanted === undefined) {
    if (all[0]) return <Redirect to={dependentAddress(all[0].kind, all[0].name)} replace />;
    return <Empty title="There are no queries yet">Make one by ticking columns. It gets an address that any program can call.</Empty>;
  }
  const titles = new Map(library.operations.map(({ id, name }) => [id, name]));
  const titleOf = ({ kind, name }: Dependent) => (kind === "OPERATION" && titles.get(name)) || name;
  const found = all.filter((item) => matches(`${titleOf(item)} ${item.name} ${item.status}`, search));
  const view = library.views.find(({ name }) => name === viewName);
  const operation = library.operations.find(({ id }) => id === operationId);
  return (
    <div className="split">
      <div>
        <SearchBox label="Search queries and views" value={search} onChange={setSearch} />
        {found.length === 0 && <Empty title="Nothing has that name" />}
        {groups.map(([kind, title]) => (
          <ChoiceGroup key={kind} title={title}>
            {found
              .filter((item) => item.kind === kind)
              .map((item) => (
                <Choice key={item.name} href={dependentAddress(kind, item.name)} chosen={parameters[kind.toLowerCase()] === item.name}>
                  <span className="row">
                    <span className="grow">{titleOf(item)}</span>
                    {item.status !== "OK" && <Status of={item.status} />}
                  </span>
                </Choice>
              ))}
          </ChoiceGroup>
        ))}
      </div>
      <div>
        {query !== undefined ? (
          <QueryPane key={query} name={query} />
        ) : view ? (
          <ViewPane key={view.name} view={view} />
        ) : operation ? (
          <OperationPane key={operation.id} operation={operation} />
        ) : (
          <Empty title={`There is no ${viewName === undefined ? "operation" : "view"} ${wanted}`} />
        )}
      </div>
    </div>
  );
}

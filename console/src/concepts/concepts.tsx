import "./concepts.css";
import { useSession } from "../shell/session";
import { SearchBox } from "../ui/controls";
import { Choice, Page, useAddress, useTabs } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { conceptAddress, foundAs, useConceptSearch } from "./concept";
import { ConceptPane } from "./concept-pane";
import { Hierarchy } from "./hierarchy";
import { ProposalReview } from "./proposals";
import { Vocabularies } from "./vocabularies";

export function Concepts() {
  const curates = useSession().can("mappingProposals");
  const [chosen, tabs] = useTabs({ browse: "Browse", proposals: "Proposed mappings", vocabularies: "Vocabularies" });
  const tab = curates ? chosen : "browse";
  return (
    <Page title="Concepts" fills={tab === "browse"}>
      {curates && tabs}
      {tab === "browse" && <Browser />}
      {tab === "proposals" && <ProposalReview />}
      {tab === "vocabularies" && <Vocabularies />}
    </Page>
  );
}

const mostFound = 50;

function Browser() {
  const { parameters, changed, navigate } = useAddress();
  // The search is in the address, so that Back and a reload keep it.
  const { concept: chosen, search = "" } = parameters;
  const setSearch = (typed: string) => navigate(changed({ search: typed || null }), { replace: true });
  const asked = useConceptSearch(search, mostFound);
  return (
    <div className="split concepts">
      <div>
        <SearchBox label="Search by name, synonym or id" value={search} onChange={setSearch} />
        {search.trim() === "" ? (
          <Hierarchy chosen={chosen} />
        ) : (
          <Loaded asked={asked}>
            {({ qis: { concepts } }) => (
              <>
                {concepts.length === 0 && <Empty title="No concept has that name" />}
                <ul className="choices" aria-label="Concepts found" aria-busy={asked.isPlaceholderData}>
                  {concepts.map((concept) => (
                    <Choice key={concept.id} href={conceptAddress(concept.id, search)} chosen={concept.id === chosen}>
                      <span className="grow">{concept.label}</span>
                      <span className="muted small grow">{foundAs(concept)}</span>
                    </Choice>
                  ))}
                </ul>
                {concepts.length === mostFound && <p className="muted small">The best {mostFound}. Type more to narrow them.</p>}
              </>
            )}
          </Loaded>
        )}
      </div>
      <div>
        {chosen ? (
          <ConceptPane key={chosen} id={chosen} />
        ) : (
          <Empty title="Choose a concept">See what it means, and find its rows in every source, whatever each calls it.</Empty>
        )}
      </div>
    </div>
  );
}

import { Plus } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { useFeature, useSession } from "../shell/session";
import { Button } from "../ui/controls";
import { useOpen } from "../ui/hooks";
import { Choice, Page, useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import type { Definition } from "./model";
import { QueryDialog } from "./query-dialog";
import { QueryPane, State } from "./query-pane";
import { scheduleWords } from "./schedule";
import { BoardTabs } from "./tabs";

const Queries = graphql(`
  query ContinualQueries { qis { continualQueries { name fullName owner state status trigger timeZone history(limit: 1) { outcome } } } }
`);

export function QueryList() {
  const asked = useAsk(Queries, {}, { every: 3000 });
  const { parameters, changed, navigate } = useAddress();
  const me = useSession().name;
  const [creating, create, close] = useOpen();
  // The dialog is not the pane's, so that it outlasts a query that someone deletes.
  const [edited, setEdited] = useState<Definition>();
  const show = ({ fullName }: { fullName: string }) => navigate(changed({ query: fullName }));
  const button = useFeature("CONTINUAL") && (
    <Button kind="primary" icon={Plus} onClick={create}>
      New query
    </Button>
  );
  return (
    <Page title="Boards" actions={button} fills>
      <BoardTabs />
      <Loaded asked={asked}>
        {({ qis: { continualQueries: queries } }) => {
          // As in the API, a bare name means the user's own query before any other.
          const named = queries.filter(({ name }) => name === parameters.query);
          const chosen = (named.find(({ owner }) => owner === me) ?? named[0])?.fullName ?? parameters.query ?? queries[0]?.fullName;
          if (!chosen)
            return <Empty title="No continual queries yet">One runs on a schedule with nobody connected, and keeps boards fresh.</Empty>;
          return (
            <div className="split">
              <nav aria-label="Continual queries">
                <ul className="choices">
                  {queries.map((query) => (
                    <Choice key={query.fullName} href={changed({ query: query.fullName })} chosen={query.fullName === chosen}>
                      <span className="row">
                        <strong className="grow">{query.name}</strong>
                        <State of={query} />
                      </span>
                      <span className="muted small">
                        {scheduleWords(query.trigger ?? "", query.timeZone)}
                        {query.owner !== me && ` · ${query.owner}`}
                      </span>
                    </Choice>
                  ))}
                </ul>
              </nav>
              <div>
                <QueryPane key={chosen} name={chosen} onEdit={setEdited} />
              </div>
            </div>
          );
        }}
      </Loaded>
      {creating && <QueryDialog onSaved={show} onClose={close} />}
      {edited && <QueryDialog old={edited} onSaved={show} onClose={() => setEdited(undefined)} />}
    </Page>
  );
}

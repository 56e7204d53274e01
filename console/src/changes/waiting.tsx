import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { addressOf, type Catalog, findElement, type Question, type Source } from "../catalog/catalog";
import { useSession } from "../shell/session";
import { Button } from "../ui/controls";
import { Card } from "../ui/page";
import { Callout, Problem } from "../ui/states";
import { sentence } from "../ui/words";
import { subjectOf } from "./deltas";
import { Undo } from "./undo";

const Accept = graphql(`
  mutation AcceptChange($source: String!, $element: String!, $revision: String) {
    qisAcceptChange(source: $source, element: $element, revision: $revision) { version }
  }
`);

const Answer = graphql(`
  mutation AnswerQuestion($source: String!, $element: String!, $choice: String!) {
    qisAnswerQuestion(source: $source, element: $element, choice: $choice) { version }
  }
`);

export type Pending = Source["pendingChanges"][number];

interface ElementProps {
  catalog: Catalog;
  source: string;
  element: string;
}

export function pendingOf({ catalog, source, element }: ElementProps): Pending | undefined {
  return catalog.sources.find(({ name }) => name === source)?.pendingChanges.find((pending) => pending.element === element);
}

function questionOf({ catalog, source, element }: ElementProps): Question | undefined {
  return catalog.questions.find((question) => question.source === source && question.element === element);
}

/** The page of an element that waits with no delta of its own. */
export function WaitingPane(props: ElementProps) {
  const { table, column } = findElement(props.catalog, props.source, props.element);
  return (
    <>
      <h2>{table ? <Link href={addressOf(table, column)}>{subjectOf(props)}</Link> : subjectOf(props)}</h2>
      {pendingOf(props) || questionOf(props) ? (
        <Waiting {...props} />
      ) : (
        <Callout tone="good">Nothing about it waits for a decision.</Callout>
      )}
      {table && <Undo table={table} column={column} />}
    </>
  );
}

const headings: Record<Pending["kind"], string> = {
  MEANING_CHANGED: "Its meaning has changed",
  MEANING_UNCONFIRMED: "Does it still mean the same?",
  RENAMED: "May writes follow the new name?",
  REPLACED: "It waits for an admin",
};

/** What qis holds back about an element, or asks of its file, until someone decides. */
export function Waiting(props: ElementProps) {
  const pending = pendingOf(props);
  const question = questionOf(props);
  const { table, column } = findElement(props.catalog, props.source, props.element);
  return (
    <>
      {pending && (
        <Card title={headings[pending.kind]}>
          <p>{sentence(pending.message)}</p>
          <Acceptance source={props.source} pending={pending} revision={(column ?? table)?.revision} />
        </Card>
      )}
      {question && <QuestionCard question={question} />}
    </>
  );
}

const effects: Record<Pending["kind"], string> = {
  MEANING_CHANGED: "The old field will read and write the new values as they are.",
  MEANING_UNCONFIRMED: "Answers will no longer have a notice about it.",
  RENAMED: "Writes by the old name will go to the renamed table.",
  REPLACED: "The roles and exports that wait for it will read it as it is now.",
};

export function Acceptance({ source, pending, revision }: { source: string; pending: Pending; revision?: string }) {
  const { element, kind } = pending;
  const accept = useChange(Accept, `Accepted ${element}.`);
  const allowed = useSession().can("roles") || kind !== "REPLACED";
  return (
    <>
      <div className="row">
        <p className="muted grow">{allowed ? effects[kind] : "Only an admin can accept it."}</p>
        <Button kind="primary" disabled={!allowed || accept.isPending} onClick={() => accept.mutate({ source, element, revision })}>
          Accept it as it is
        </Button>
      </div>
      <Problem error={accept.error} />
    </>
  );
}

function QuestionCard({ question: { source, element, message, choices } }: { question: Question }) {
  const answer = useChange(Answer, `Read ${source} again with that answer.`);
  return (
    <Card title="How is it to be read?">
      <p>{sentence(message)}</p>
      {choices.length === 0 && <p className="muted">The curators of the site that has the file must answer this.</p>}
      <div className="row">
        {choices.map((choice, i) => (
          <Button key={choice} disabled={answer.isPending} onClick={() => answer.mutate({ source, element, choice })}>
            {choice}
            {i === 0 && <span className="muted">as it is read now</span>}
          </Button>
        ))}
      </div>
      <Problem error={answer.error} />
    </Card>
  );
}

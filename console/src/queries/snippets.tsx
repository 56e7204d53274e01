import { useState } from "react";
import { useSession } from "../shell/session";
import { Code } from "../ui/code";
import { Segments } from "../ui/controls";
import { cellText } from "../ui/data-table";
import { Empty } from "../ui/states";
import { argumentsOf, isRequired, missingFrom, type Parameter, type Typed } from "./parameters";

interface Callee {
  /** That of a stored query, or the id of a persisted operation. */
  name: string;
  /** The kind of a persisted operation. */
  operation?: "query" | "mutation" | "subscription";
}

interface Call extends Callee {
  variables: Record<string, unknown>;
  withKey: boolean;
}

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** An operation goes by its id, since it may have no name, or share one. */
function postOf({ name, operation, variables }: Call): { url: string; body: string } {
  if (operation) return { url: `${location.origin}/graphql`, body: JSON.stringify({ documentId: name, variables }) };
  return { url: `${location.origin}/operations/${encodeURIComponent(name)}`, body: JSON.stringify(variables) };
}

function curl(call: Call, csv: boolean): string {
  const { variables, operation, withKey } = call;
  const { url, body } = postOf(call);
  const items = Object.entries(variables).flatMap(([key, value]) => [value].flat().map((item) => [key, cellText(item)]));
  const post = operation || Object.values(variables).some((value) => Array.isArray(value) && value.length === 0);
  return [
    `curl ${shellWord(url + (post || items.length === 0 ? "" : `?${new URLSearchParams(items)}`))}`,
    ...(withKey ? ['-H "Authorization: Bearer $QIS_KEY"'] : []),
    ...(csv ? ["-H 'Accept: text/csv'"] : []),
    ...(operation === "subscription" ? ["-N -H 'Accept: text/event-stream'"] : []),
    ...(post ? ["-H 'Content-Type: application/json'", `-d ${shellWord(body)}`] : []),
  ].join(" \\\n  ");
}

function javascript(call: Call): string {
  const { url, body } = postOf(call);
  return `const response = await fetch(${JSON.stringify(url)}, {
  method: "POST",
  headers: { "Content-Type": "application/json"${call.withKey ? ', Authorization: "Bearer " + key' : ""} },
  body: JSON.stringify(${body}),
});
const { data, errors, extensions } = await response.json();
if (errors) throw new Error(errors[0].message);
// A notice says what a partial result lacks.
for (const notice of extensions?.notices ?? []) console.warn(notice.message);
console.log(data${call.operation ? "" : `.${call.name}`});`;
}

/** Code that calls a stored query or persisted operation, once it has all the values that it needs. */
export function Snippets({ parameters, typed, ...callee }: Callee & { parameters: Parameter[]; typed: Typed }) {
  const { loginsEnabled } = useSession();
  const [language, setLanguage] = useState<"curl" | "csv" | "javascript">("curl");
  const call = { ...callee, variables: argumentsOf(parameters, typed), withKey: loginsEnabled };
  const missing = missingFrom(call.variables, parameters.filter(isRequired));
  if (missing) return <Empty title={`Give a value for ${missing} to see the call`} />;
  const languages = {
    curl: "curl",
    ...(!call.operation && { csv: "curl, as CSV" }),
    ...(call.operation !== "subscription" && { javascript: "JavaScript" }),
  };
  return (
    <div className="stack">
      <div>
        <Segments label="Language" value={language} options={languages} onChange={setLanguage} />
      </div>
      <Code label="the snippet">{language === "javascript" ? javascript(call) : curl(call, language === "csv")}</Code>
    </div>
  );
}

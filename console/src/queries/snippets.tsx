import { useState } from "react";
import { useSession } from "../shell/session";
import { Code } from "../ui/code";
import { Segments } from "../ui/controls";
import { cellText } from "../ui/data-table";

interface Call {
  name: string;
  variables: Record<string, unknown>;
  /** A persisted operation has no root field of its name, and may be a mutation, which cannot go by GET. */
  operation?: boolean;
}

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const routeOf = (name: string) => `${location.origin}/operations/${encodeURIComponent(name)}`;

function curl({ name, variables, operation }: Call, withKey: boolean, csv: boolean): string {
  const items = Object.entries(variables).flatMap(([key, value]) => [value].flat().map((item) => [key, cellText(item)]));
  const post = operation || Object.values(variables).some((value) => Array.isArray(value) && value.length === 0);
  return [
    `curl ${shellWord(routeOf(name) + (post || items.length === 0 ? "" : `?${new URLSearchParams(items)}`))}`,
    ...(withKey ? ['-H "Authorization: Bearer $QIS_KEY"'] : []),
    ...(csv ? ["-H 'Accept: text/csv'"] : []),
    ...(post ? ["-H 'Content-Type: application/json'", `-d ${shellWord(JSON.stringify(variables))}`] : []),
  ].join(" \\\n  ");
}

function javascript({ name, variables, operation }: Call, withKey: boolean): string {
  return `const response = await fetch(${JSON.stringify(routeOf(name))}, {
  method: "POST",
  headers: { "Content-Type": "application/json"${withKey ? ', Authorization: "Bearer " + key' : ""} },
  body: JSON.stringify(${JSON.stringify(variables)}),
});
const { data, errors, extensions } = await response.json();
if (errors) throw new Error(errors[0].message);
// A notice says what a partial result lacks.
for (const notice of extensions?.notices ?? []) console.warn(notice.message);
console.log(data${operation ? "" : `.${name}`});`;
}

/** Code that calls a stored query or persisted operation. */
export function Snippets(call: Call) {
  const { loginsEnabled } = useSession();
  const [language, setLanguage] = useState<"curl" | "csv" | "javascript">("curl");
  return (
    <div className="stack">
      <div>
        <Segments
          label="Language"
          value={language}
          options={{ curl: "curl", ...(!call.operation && { csv: "curl, as CSV" }), javascript: "JavaScript" }}
          onChange={setLanguage}
        />
      </div>
      <Code label="the snippet">
        {language === "javascript" ? javascript(call, loginsEnabled) : curl(call, loginsEnabled, language === "csv")}
      </Code>
    </div>
  );
}

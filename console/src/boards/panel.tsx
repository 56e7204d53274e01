import { ChartScatter, Table2 } from "lucide-react";
import { type CSSProperties, type ReactNode, useState } from "react";
import { Boundary } from "../ui/boundary";
import { IconButton } from "../ui/controls";
import { cellText, DataTable, isNumeric, type Row } from "../ui/data-table";
import { Card } from "../ui/page";
import { Callout, Empty, Loading } from "../ui/states";
import { Time } from "../ui/time";
import { sentence } from "../ui/words";
import { Chart } from "./chart";
import type { Content } from "./model";

export function PanelGrid({ contents, toolsOf }: { contents: Content[]; toolsOf?(index: number): ReactNode }) {
  return (
    <div className="panels">
      {contents.map((content, i) => (
        <PanelCard key={content.name} content={content} tools={toolsOf?.(i)} />
      ))}
    </div>
  );
}

export function PanelCard({ content, tools }: { content: Content; tools?: ReactNode }) {
  const [asRows, setAsRows] = useState(false);
  const chart = content.kind !== "TABLE" && content.kind !== "FIGURE";
  const actions = (
    <div className="panel-tools">
      {chart && (
        <IconButton
          icon={asRows ? ChartScatter : Table2}
          label={asRows ? "Show the chart" : "Show the rows"}
          onClick={() => setAsRows(!asRows)}
        />
      )}
      {tools}
    </div>
  );
  return (
    <div className="panel" data-size={content.wide ? "whole" : content.kind === "FIGURE" ? "quarter" : "half"}>
      <Card title={content.title}>
        {content.warnings.length > 0 && <Callout tone="warn">{content.warnings.join("\n")}</Callout>}
        <Boundary key={content.kind}>
          <Body content={chart && asRows ? { ...content, kind: "TABLE" } : content} />
        </Boundary>
        <footer className="row">
          <span className="muted small grow nowrap">
            {content.checkedAt && (
              <>
                Checked <Time at={content.checkedAt} />
              </>
            )}
          </span>
          {actions}
        </footer>
      </Card>
    </div>
  );
}

function Body({ content: { kind, title, sheet, split, summary, error } }: { content: Content }) {
  if (error) return <Callout tone="bad">{sentence(error)}</Callout>;
  if (!sheet) return <Loading>Waiting for the first result…</Loading>;
  const rows = sheet.rows as Row[];
  if (kind === "FIGURE") {
    const [{ name = "", type = "" } = {}] = sheet.columns;
    return <Figure value={rows[0]?.[name]} type={type} />;
  }
  if (rows.length === 0) return <Empty title="No rows" />;
  if (kind === "TABLE") return <DataTable name={title} columns={sheet.columns} rows={rows} />;
  return (
    <Chart kind={kind} title={title} columns={sheet.columns} split={split} stacked={summary === "COUNT" || summary === "SUM"} rows={rows} />
  );
}

// Given text, it keeps every digit of a whole number, however long.
const figures = new Intl.NumberFormat("en", { maximumFractionDigits: 2, maximumSignificantDigits: 3, roundingPriority: "morePrecision" });

function Figure({ value, type }: { value: unknown; type: string }) {
  const text = cellText(value);
  const numeric = isNumeric(type);
  const shown = value == null ? "–" : numeric ? figures.format(text as `${number}`) : text;
  return (
    <div className="figure">
      <p
        className={numeric ? "nowrap" : undefined}
        style={{ "--length": shown.length } as CSSProperties}
        title={value == null ? "There is no value" : text}
      >
        {shown}
      </p>
    </div>
  );
}

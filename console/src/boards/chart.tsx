import { barY, dot, line, type Markish, plot, ruleY, type ScaleOptions } from "@observablehq/plot";
import { useEffect, useMemo, useRef, useState } from "react";
import { isNumeric, type Row, type TableColumn } from "../ui/data-table";
import { Callout } from "../ui/states";
import { count } from "../ui/words";
import { type ChartKind, type Point, pointsOf } from "./points";

/** The first ones are told apart with any kind of colour vision. */
const colours = ["#1f77c4", "#e8890c", "#0f9d7a", "#cc5ea3", "#7a5cd6", "#d1443c", "#56b4e9", "#94713f", "#a3a81c", "#8794a1"];
const height = 290;
const mostDrawn = 20_000;
const mostInLegend = 30;

interface ChartProps {
  kind: ChartKind;
  title: string;
  /** The first is x, and the last the value. */
  columns: readonly TableColumn[];
  split: string | null;
  /** Whether split bars add up. Those that do not, such as averages, stand side by side. */
  stacked: boolean;
  rows: readonly Row[];
}

export function Chart({ kind, title, columns, split, stacked, rows }: ChartProps) {
  const [x, y] = [columns[0], columns.at(-1)] as [TableColumn, TableColumn];
  const points = useMemo(() => pointsOf(kind, rows, x, y, split), [kind, rows, x, y, split]);
  const series = useMemo(
    () => [...new Set(points.map((point) => point.series))].sort(new Intl.Collator("en", { numeric: true }).compare),
    [points],
  );
  const refusal =
    (kind === "BAR" && !isNumeric(y.type) && `Bars need numbers, and ${y.name} holds none.`) ||
    (points.length > mostDrawn && `${count(points.length, "row")} are too many to draw: filter them, or choose a summary.`);

  const host = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (host.current) observer.observe(host.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width === 0 || refusal) return;
    const picture = draw({ kind, points, series, x, y, split, stacked, width });
    // The policy forbids Plot's own style sheet, so boards.css stands in for it.
    picture.querySelector("style")?.remove();
    host.current?.append(picture);
    return () => picture.remove();
  }, [kind, points, series, x, y, split, stacked, width, refusal]);

  return (
    <div className="stack tight">
      {refusal && <Callout tone="warn">{refusal}</Callout>}
      {split !== null && <Legend series={series} />}
      <div ref={host} className="chart" role="img" aria-label={`${title}: ${y.name} by ${x.name}, ${count(points.length, "point")}`} />
      {points.length < rows.length && (
        <p className="muted small">{count(rows.length - points.length, "row")} with an empty value left out.</p>
      )}
    </div>
  );
}

function Legend({ series }: { series: string[] }) {
  return (
    <ul className="legend" aria-label="Legend">
      {series.slice(0, mostInLegend).map((name, i) => (
        <li key={name}>
          <span style={{ background: colours[i % colours.length] }} />
          {name}
        </li>
      ))}
      {series.length > colours.length && <li className="muted">{series.length} in all, so colours repeat</li>}
    </ul>
  );
}

interface Drawing {
  kind: ChartKind;
  points: Point[];
  series: string[];
  x: TableColumn;
  y: TableColumn;
  split: string | null;
  stacked: boolean;
  width: number;
}

const characterWidth = 6.5;

function draw({ kind, points, series, x, y, split, stacked, width }: Drawing): Element {
  const sideBySide = kind === "BAR" && split !== null && split !== x.name && !stacked;
  const tip = { format: { fill: split !== null, stroke: split !== null, z: false } };
  const place = { x: "x", y: "y", tip };
  const marks: Record<ChartKind, () => Markish[]> = {
    SCATTER: () => [dot(points, { ...place, fill: "series", r: points.length > 500 ? 2 : 4, fillOpacity: 0.8 })],
    LINE: () => [line(points, { ...place, stroke: "series", strokeWidth: 2, marker: points.length <= 100 ? "dot" : null })],
    BAR: () => [
      barY(points, { ...place, ...(sideBySide && { fx: "x", x: "series" }), fill: "series" }),
      ruleY([0], { strokeOpacity: 0.4 }),
    ],
  };
  const categories = kind === "BAR" || typeof points[0]?.x === "string" ? [...new Set(points.map((point) => point.x))] : undefined;
  if (isNumeric(x.type)) categories?.sort((a, b) => Number(a) - Number(b));
  const shorten = (label: unknown) => String(label).replace(/^(.{19}).{2,}$/su, "$1…");
  const longest = (labels: unknown[]) => labels.reduce<number>((most, label) => Math.max(most, shorten(label).length), 0) * characterWidth;
  const slanted = categories && longest(categories) * categories.length > width - 60;
  const stride = Math.ceil(((categories?.length ?? 0) * 18) / width);
  const textual = typeof points[0]?.y === "string";
  const whole = (axis: "x" | "y") => points.every((point) => Number.isInteger(point[axis]));
  // Whole numbers get no ticks between them, and a year no comma.
  const wholeTick = (tick: number) => (!Number.isInteger(tick) ? "" : Math.abs(tick) < 1e4 ? String(tick) : compact.format(tick));
  const across: ScaleOptions = categories
    ? {
        label: x.name,
        type: kind === "BAR" ? "band" : "point",
        domain: categories,
        ticks: categories.filter((_, i) => i % stride === 0),
        tickFormat: shorten,
        tickRotate: slanted ? -40 : 0,
        padding: 0.3,
      }
    : { label: x.name, nice: true, grid: kind === "SCATTER", tickFormat: whole("x") ? wholeTick : undefined };
  return plot({
    width,
    height,
    marginTop: 26,
    marginLeft: textual ? 14 + longest(points.map((point) => point.y)) : slanted ? 72 : 52,
    marginBottom: slanted ? 34 + longest(categories) * 0.65 : points[0]?.x instanceof Date ? 52 : 42,
    inset: kind === "BAR" ? 0 : 8,
    ...(sideBySide
      ? { fx: { ...across, axis: "bottom" }, x: { axis: null, type: "band", domain: series, padding: 0.05, label: split } }
      : { x: across }),
    y: { label: y.name, nice: !textual, grid: true, tickFormat: textual ? shorten : whole("y") ? wholeTick : undefined },
    color: { type: "categorical", domain: series, range: colours, label: split },
    marks: marks[kind](),
  });
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

import { csvFormatRows } from "d3-dsv";

export function download(name: string, type: string, content: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A number, or a sign alone, as for a DNA strand. */
const harmless = /^(-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-])$/i;

/** CSV in which no cell can run as a formula. The mark at its start tells spreadsheets that it is UTF-8. */
export function csvOf(rows: string[][]): string {
  const inert = (cell: string) => (/^[\t\r]|^\s*[=+\-@＝＋－＠]/.test(cell) && !harmless.test(cell) ? `'${cell}` : cell);
  return `\ufeff${csvFormatRows(rows.map((row) => row.map(inert)))}\n`;
}

// The spreadsheet's values in words, as the command line writes them.
import { DIVIDED_BY_ZERO, ESTIMATED, SCALED, type SheetColumn } from "../api/counter_types";
import { bytes, count, duration } from "../ui/format";

export function formatNumber(column: SheetColumn, value: number): string {
  const size = Math.abs(value);
  if (column.unit === "ns") return duration(value);
  if (column.unit === "bytes") return bytes(Math.round(value));
  if (size >= 1e15 || (size > 0 && size < 0.001)) return value.toExponential(2);
  if (size >= 999.5 || (!column.formula?.includes("/") && Number.isInteger(value)))
    return count(Math.round(value));
  return value.toFixed(size >= 99.95 ? 1 : size >= 0.0995 || !size ? 2 : 3);
}

export function markOf(marks: number): string {
  return (marks & ESTIMATED ? "≈" : "") + (marks & SCALED ? "~" : "");
}

export function formatCell(column: SheetColumn, value: number | null, marks: number): string {
  return value === null ? "–" : markOf(marks) + formatNumber(column, value);
}

/** What its marks mean, or why it is no number. */
export function explainCell(value: number | null, marks: number): string | undefined {
  if (value === null) {
    if (marks & DIVIDED_BY_ZERO) return "No number: it divides by zero";
    return marks & SCALED ? "It had no counter then" : "It is counted for the whole machine only";
  }
  const reasons = [marks & ESTIMATED && "Estimated", marks & SCALED && "Scaled from a part"];
  return reasons.filter(Boolean).join(". ") || undefined;
}

export function describeColumn(column: SheetColumn): string {
  const title = column.formula ? `${column.name} = ${column.formula}` : column.name;
  return column.help ? `${title}\n${column.help}` : title;
}

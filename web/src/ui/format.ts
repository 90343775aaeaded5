// Numbers in words, as the command line writes them.
import type { Scale } from "../api/types";

const COUNT = new Intl.NumberFormat("en-US");
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function count(number: number, noun?: string): string {
  if (!noun) return COUNT.format(number);
  return `${COUNT.format(number)} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

const FIGURE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });

/** Any number that a program gives. */
export function figure(number: number): string {
  const magnitude = Math.abs(number);
  if (magnitude >= 1e15 || (magnitude > 0 && magnitude < 1e-4)) return number.toExponential(3);
  return magnitude >= 1e6 ? COUNT.format(Math.round(number)) : FIGURE.format(number);
}

function threeDigits(number: number): string {
  return number.toFixed(number < 9.995 ? 2 : number < 99.95 ? 1 : 0);
}

export function duration(timeNs: number): string {
  if (timeNs === 0) return "0 ms";
  if (timeNs < 999.5) return `${Math.round(timeNs)} ns`;
  if (timeNs < 999.5e3) return `${threeDigits(timeNs / 1e3)} µs`;
  if (timeNs < 999.5e6) return `${threeDigits(timeNs / 1e6)} ms`;
  return `${timeNs < 999.5e9 ? threeDigits(timeNs / 1e9) : count(Math.round(timeNs / 1e9))} s`;
}

/** Seconds since the start, in groups of three digits, as exact as `stepNs` needs. */
export function moment(timeNs: number, stepNs = 1000): string {
  const digits = String(Math.floor(timeNs)).padStart(10, "0");
  const decimals = digits.slice(-9).slice(0, Math.max(0, 9 - Math.floor(Math.log10(stepNs))));
  return digits.slice(0, -9) + (decimals && `.${decimals.replace(/\d{3}(?=\d)/g, "$&\u202f")}`);
}

/** Only nothing is 0.0%, and only everything is 100.0%. */
export function share(part: number, whole: number): string {
  const percent = whole ? (100 * part) / whole : 0;
  if (part > 0 && percent < 0.05) return "<0.1%";
  return part < whole && percent >= 99.95 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

const SIZE_UNITS = ["B", "KB", "MB", "GB", "TB"];

function scaleSize(amount: number, digits: (number: number) => string): string {
  const power = SIZE_UNITS.findLastIndex((_, index) => amount >= 0.9995 * 1000 ** index);
  return power > 0 ? `${digits(amount / 1000 ** power)} ${SIZE_UNITS[power] ?? ""}` : `${amount} B`;
}

export function bytes(amount: number): string {
  return scaleSize(amount, threeDigits);
}

/** For the round values of an axis. */
export function roundBytes(amount: number): string {
  return scaleSize(amount, count);
}

/** Marks a figure that comes from a sampled heap. */
export function about(figure: string, source: { estimated: boolean }): string {
  return source.estimated ? `≈${figure}` : figure;
}

/** An estimate keeps only three digits. */
export function backed(number: number, source: { estimated: boolean }): number {
  return source.estimated ? Number(number.toPrecision(3)) : number;
}

export function tally(number: number, source: { estimated: boolean }, noun?: string): string {
  return about(count(backed(number, source), noun), source);
}

export function size(number: number, source: { estimated: boolean }): string {
  return about(bytes(number), source);
}

export function weight(value: number, scale: Pick<Scale, "unit" | "estimated">): string {
  return { count: tally, ns: duration, bytes: size }[scale.unit](value, scale);
}

const BRIEF = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

const LEAST_BRIEF = 1e7;

/** A "B" for billions would read as bytes. */
const brief = (number: number): string => BRIEF.format(number).replace("B", "G");

/** Shortens the long counts in a figure that the server has worded. */
export function briefFigure(text: string): string {
  return text.replace(/\d[\d,]+/g, (digits) => {
    const number = Number(digits.replaceAll(",", ""));
    return number >= LEAST_BRIEF ? brief(number) : digits;
  });
}

/** For a narrow cell: "12.4G" for so many cycles. */
export function briefWeight(value: number, scale: Pick<Scale, "unit" | "estimated">): string {
  return scale.unit === "count" && value >= LEAST_BRIEF
    ? about(brief(value), scale)
    : weight(value, scale);
}

export function date(unixNs: number): string {
  return DATE.format(unixNs / 1e6);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function place(file: string | null, line: number): string {
  return file ? `${baseName(file)}${line ? `:${line}` : ""}` : "";
}

export function sentence(text: string): string {
  // A path or a name keeps its case.
  const start = /^(the|there|this|that|an?|no|cannot) /.test(text)
    ? text.charAt(0).toUpperCase()
    : "";
  return `${start}${text.slice(start.length)}.`;
}

/** Joins the names of the classes whose value is true. */
export function classes(always: string, flags: Record<string, boolean | undefined>): string {
  return [always, ...Object.keys(flags).filter((name) => flags[name])].join(" ");
}

// The answers that a snapshot holds. Each part of them is unpacked when it is first needed.
import { ApiError, LeftOut } from "../api/client";
import { learnNames } from "../ui/names";
import { LIVE_REMEDY } from "./manifest";

interface Entry {
  route: string;
  parameters: Record<string, string>;
  answer?: unknown;
  error?: string;
  remedy?: string | null;
}

// One answer is held for all values of these.
const PAGING = ["limit", "first", "count", "start", "end", "pixels"];

function keyOf(route: string, parameters: Record<string, string>): string {
  const pairs = Object.entries(parameters).filter(([name]) => !PAGING.includes(name));
  return JSON.stringify([route, pairs.sort(([a], [b]) => (a < b ? -1 : 1))]);
}

const elements = new Map(
  [...document.querySelectorAll<HTMLElement>("script[data-part]")].map((element) => [
    element.dataset.part,
    element,
  ]),
);
const unpackings = new Map<string, Promise<void>>();
const entries = new Map<string, Entry>();

async function unpack(base64: string): Promise<void> {
  try {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    for (const entry of (await new Response(stream).json()) as Entry[]) {
      learnNames(entry.answer);
      entries.set(keyOf(entry.route, entry.parameters), entry);
    }
  } catch {
    throw new ApiError(
      "this file is damaged, or the browser is too old for it",
      "Get the file again, or try a current browser.",
    );
  }
}

export const hasPart = (name: string): boolean => elements.has(name);

/** Does nothing if the file has no such part. */
export async function loadPart(name: string): Promise<void> {
  const element = elements.get(name);
  if (!element) return;
  if (!unpackings.has(name)) unpackings.set(name, unpack(element.textContent));
  await unpackings.get(name);
}

export function isHeld(route: string, parameters: Record<string, string>): boolean {
  return entries.has(keyOf(route, parameters));
}

/** Of the parts that are loaded. Where the route had no answer, this throws its reason. */
export function heldAnswer(route: string, parameters: Record<string, string>): unknown {
  const entry = entries.get(keyOf(route, parameters));
  if (!entry) throw new LeftOut("this is left out of the file, to keep it small", LIVE_REMEDY);
  if (entry.error !== undefined) throw new LeftOut(entry.error, entry.remedy);
  return entry.answer;
}

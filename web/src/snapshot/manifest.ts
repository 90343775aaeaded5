// A snapshot is the page as `dogfish export --format html` writes it: one file with the answers
// about one query, and no server.
import type { Pair } from "../api/client";

export interface Manifest {
  version: string;
  /** The name of the recording. */
  file: string;
  /** It opens with the first. */
  metrics: [string, ...string[]];
  /** Whether the query chose that one. */
  names_metric: boolean;
  /** It is part of every answer, and never of the address. */
  query: Pair[];
  has_source: boolean;
  /** How many functions it has the code of. */
  code_count: number;
}

const text = document.getElementById("snapshot")?.textContent;

/** Undefined where a server answers. */
export const snapshot = text ? (JSON.parse(text) as Manifest) : undefined;

/** For the controls that need a server. */
export const isLive = !snapshot;

export const LIVE_REMEDY = "To see it, open the recording with `dogfish view`.";

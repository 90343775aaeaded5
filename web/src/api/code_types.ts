// The answers of the JSON API about the source and the instructions of a function.

import type { Advice } from "./advice_types";
import type { Cost, Func, Notice, Scale } from "./types";

export interface Callee {
  id: number;
  name: string;
  kernel: boolean;
  inlined: boolean;
  total: number;
}

export interface Tally extends Cost {
  loop?: number;
  callees?: Callee[];
  /** Indices into the listing's advice. */
  advice?: number[];
}

export interface SourceFile {
  id: number;
  path: string;
  found: boolean;
  warning: string | null;
}

export interface Line extends Tally {
  file: number;
  line: number;
  text: string | null;
  has_code: boolean;
}

export interface Block extends Func {
  address: string;
  inlined_at?: { id: number; name: string; file: string; line: number };
}

export interface Instruction extends Tally {
  block: number;
  offset: number;
  bytes: string;
  text: string;
  file?: number;
  line?: number;
  inlined?: string;
  /** That it reads or writes: "Node::world". */
  field?: string;
  struct?: string;
  foreign?: boolean;
  target?: number;
}

export interface Loop {
  depth: number;
  parent?: number;
  first?: number;
  last?: number;
  total: number;
}

export interface Listing extends Func, Cost {
  notices: Notice[];
  advice: Advice[];
  files: SourceFile[];
  lines: Line[];
  blocks: Block[];
  instructions: Instruction[];
  loops: Loop[];
}

export interface Code extends Scale {
  function: Listing;
}

export interface Explanation {
  mnemonic: string;
  summary: string | null;
  flags: string | null;
  extension: string;
  operands: { text: string; role: string }[];
}

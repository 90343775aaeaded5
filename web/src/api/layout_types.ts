// The answer of `report?view=layout`. docs/layout.md tells what the keys mean.
import type { Report } from "./trace_types";
import type { Notice, Scale } from "./types";

export interface CodePlace {
  function: string | null;
  function_id: number | null;
  file: string | null;
  line: number | null;
}

export interface Field extends CodePlace {
  kind: "field" | "bit-field" | "base" | "vtable-pointer" | "padding" | "virtual-bases";
  struct: string;
  name: string;
  type: string | null;
  offset: number;
  size: number;
  bit_offset: number | null;
  bit_size: number | null;
  weight: number;
  loads: number;
  stores: number;
  hot: boolean;
  in_union: boolean;
  tighter_offset: number | null;
}

export interface Struct {
  kind: "struct" | "union";
  name: string;
  size: number;
  weight: number;
  file: string | null;
  line: number | null;
  alignment: number;
  cache_line_bytes: number;
  padding: number;
  tighter_size: number | null;
  tighter_order: string | null;
  message: string;
  fields: Field[];
}

export interface Access extends CodePlace {
  weight: number;
  class: string;
  access: string;
  name: string;
  struct: string | null;
  through: string | null;
}

export interface Layout extends Report<Struct>, Scale {
  notices: Notice[];
  accesses: Access[];
  classes: { weight: number; class: string; title: string }[];
}

// The answers of the preset editor's routes.

export interface Entry {
  key: string;
  value: string;
}

export interface Preset {
  name: string;
  title: string;
  help: string;
  kind: string;
  /** Null for a built-in one. */
  path: string | null;
  /** Its first mistake. */
  error: string | null;
  /** It takes no time samples, and can only launch a command. */
  traces_malloc: boolean;
  refused_targets: ("command" | "process" | "everything")[];
  entries: Entry[];
}

export interface PresetFile extends Preset {
  text: string;
  revision: string | null;
}

export interface Knob {
  key: string;
  section: string;
  label: string;
  help: string;
  form: "text" | "switch" | "choice" | "list" | "events" | "formulas";
  fallback: string | null;
  simple: boolean;
  choices: string[];
  /** Those that it has an effect on. */
  kinds: string[];
}

export interface Knobs {
  folder: string | null;
  rows: Knob[];
}

export interface Mistake {
  /** 0 where it has none. */
  line: number;
  key: string | null;
  error: string;
  remedy: string | null;
  before_spot?: string;
  from_spot?: string;
}

export interface CheckedDraft {
  text: string;
  kind: string;
  entries: Entry[];
  mistakes: Mistake[];
  name_mistakes: Mistake[];
}

export interface FoundEvents {
  count: number;
  rows: { name: string; description: string; source: string; absence: string | null }[];
}

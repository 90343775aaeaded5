// Advice, as docs/advice.md describes it.

export interface Advice {
  rule: string;
  title: string;
  function: string | null;
  function_id: number | null;
  module: string | null;
  file: string | null;
  line: number | null;
  address: string | null;
  finding: string;
  evidence: string | null;
  fix: string;
  gain: string;
  command: string | null;
  likely: boolean;
  basis: string | null;
  saving: number | null;
}

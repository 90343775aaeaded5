// The part of the address that says what is compared, and the ways in and out of a comparison.
import { type Pair, type Values, asApiError, get, parameters } from "../api/client";
import type { ServerState } from "../api/server_types";
import { Address, type Changes, currentAddress, go } from "../state/address";
import { FILTERS, MINING } from "../state/query";
import { showError, showToast } from "../ui/Toasts";

export interface Subject {
  /** The first is "before", and the last "after". */
  files: string[];
  sizes?: string;
  elementBytes?: string;
}

/** What the parts of the page ask about. */
export interface Compared {
  subject: Subject;
  address: Address;
}

const QUERY = ["heap", "metric", ...FILTERS, ...MINING];

/** Undefined unless the page is a comparison. */
export function subjectOf(address: Address, server?: ServerState): Subject | undefined {
  if (address.get("page") !== undefined || address.get("file") !== undefined) return undefined;
  const files = address.all("compare");
  if (files.length)
    return { files, sizes: address.get("sizes"), elementBytes: address.get("element-bytes") };
  if (!server?.compared.length) return undefined;
  const { compared, sizes, element_bytes: elementBytes } = server;
  return { files: compared, sizes: sizes ?? undefined, elementBytes: elementBytes ?? undefined };
}

export const filePairs = ({ files }: Subject): Pair[] => files.map((file) => ["compare", file]);

export function sizeValues({ sizes, elementBytes }: Subject): Values {
  return { sizes, "element-bytes": sizes && elementBytes };
}

export function askCompared({ subject, address }: Compared, values: Values = {}): string {
  return parameters([...filePairs(subject), ...address.only(QUERY)], values);
}

/** Functions are numbered anew, so of the address only the named parameters stay. */
export function compare(subject: Subject, kept: readonly string[] = QUERY): void {
  const pairs = [...filePairs(subject), ...currentAddress().only(["theme", "names", ...kept])];
  go(new Address(pairs).with(sizeValues(subject)));
}

export function openRecording(file: string, changes: Changes = {}): void {
  go(
    new Address([["file", file], ...currentAddress().only(["theme", "names", ...QUERY])]).with(
      changes,
    ),
  );
}

/** Goes to a function in one of the recordings; without `side`, in the last that has it. */
export function openFunction(compared: Compared, id: number, side?: number): void {
  get("diff-function", askCompared(compared, { function: id })).then(
    ({ ids, is_code: isCode }) => {
      const chosen = side ?? ids.findLastIndex((own) => own !== null);
      const [file, own] = [compared.subject.files[chosen], ids[chosen]];
      if (file === undefined || own === null || own === undefined)
        showToast(`It has no cost in ${file ?? "any of the recordings"}.`);
      else
        openRecording(file, {
          view: "heavy",
          select: `heavy-${own}`,
          code: isCode ? own : undefined,
        });
    },
    (error: unknown) => {
      showError(asApiError(error));
    },
  );
}

import type { Report } from "../api/trace_types";
import { type Answer, useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import { SUMMARY_FILTERS } from "../state/pages";
import { askEvents } from "../state/trace";

/** A view of `dogfish report`, whose rows the caller knows. */
export function useReport<Row>(address: Address, view: string, limit = 1000): Answer<Report<Row>> {
  return useAnswer("report", askEvents(address, { view, limit }, SUMMARY_FILTERS)) as Answer<
    Report<Row>
  >;
}

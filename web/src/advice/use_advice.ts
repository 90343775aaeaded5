import { useEffect, useState } from "preact/hooks";
import type { Advice } from "../api/advice_types";
import type { Report } from "../api/trace_types";
import type { Notice } from "../api/types";
import { type Answer, useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import { ask } from "../state/query";

// The server answers one question at a time, and the view that the user waits for goes first.
const GIVE_WAY_MS = 150;
const MOST_PIECES = 100;

export type AdviceAnswer = Answer<Report<Advice> & { notices: Notice[] }>;

export function useAdvice(address: Address): AdviceAnswer {
  const wanted = ask(address, { view: "advice", limit: MOST_PIECES });
  const [asked, setAsked] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(setAsked, GIVE_WAY_MS, wanted);
    return () => {
      clearTimeout(timer);
    };
  }, [wanted]);
  return useAnswer("report", asked) as AdviceAnswer;
}

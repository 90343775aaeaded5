// Calls the JSON API. The page's own address holds the token, so every path is relative.
import { learnNames } from "../ui/names";
import type { Getters, Posters } from "./routes";

export type Pair = readonly [name: string, value: string];
export type Values = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly remedy: string | null = null,
    /** The input that was wrong, split at the spot. */
    readonly excerpt?: readonly [before: string, after: string],
  ) {
    super(message);
  }
}

/** No failure: a snapshot does not hold the answer. */
export class LeftOut extends ApiError {}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(String(error));
}

/** The pairs in their order, then the values that are defined. */
export function parameters(pairs: readonly Pair[], values: Values = {}): string {
  const result = new URLSearchParams(pairs.map((pair) => [...pair]));
  for (const [name, value] of Object.entries(values))
    if (value !== undefined) result.append(name, String(value));
  return result.toString();
}

type Answerer = (route: string, search: string) => Promise<unknown>;

let standIn: Answerer | undefined;

/** Puts something else in the server's place. */
export function answerWith(answerer: Answerer): void {
  standIn = answerer;
}

async function request(method: string, route: string, search: string): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(`api/${route}?${search}`, { method });
  } catch {
    throw new ApiError(
      "the viewer's server does not answer",
      "If it has ended, run `dogfish view` again, and open the new address.",
    );
  }
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({
    error: `the server refused the request (${response.statusText})`,
    remedy: null,
  }))) as { error: string; remedy: string | null; before_spot?: string; from_spot?: string };
  const { error, remedy, before_spot: before, from_spot: after = "" } = refusal;
  throw new ApiError(error, remedy, before === undefined ? undefined : [before, after]);
}

async function call<T>(method: string, route: string, search: string): Promise<T> {
  if (standIn) return (await standIn(route, search)) as T;
  const answer = (await (await request(method, route, search)).json()) as T;
  learnNames(answer);
  return answer;
}

export async function getFile(route: "export", search: string): Promise<Blob> {
  return (await request("GET", route, search)).blob();
}

export function get<R extends keyof Getters>(route: R, search = ""): Promise<Getters[R]> {
  return call("GET", route, search);
}

export function post<R extends keyof Posters>(route: R, search = ""): Promise<Posters[R]> {
  return call("POST", route, search);
}

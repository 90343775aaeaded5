import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import { type ApiError, asApiError, get } from "./client";
import type { Getters } from "./routes";

export interface Answer<T> {
  /** The last that came. While `isLoading`, it answers an earlier question. */
  data?: T;
  error?: ApiError;
  isLoading: boolean;
  /** For an element that shows the data. One that is kept waiting fades. */
  status: { "aria-busy": boolean; "data-slow"?: true };
}

const SLOW_MS = 250;

interface Channel<T> {
  wanted: string | null;
  isBusy: boolean;
  isSlow?: true;
  last: { data?: T; error?: ApiError; asked?: string };
}

/**
 * The answer of a route, kept current; `search` is null while there is nothing to ask. One request
 * is under way at a time, so typing or scrolling fast never piles up work on the server.
 */
export function useAnswer<R extends keyof Getters>(
  route: R,
  search: string | null,
): Answer<Getters[R]> {
  const [, render] = useReducer<number, undefined>((count) => count + 1, 0);
  const channel = useRef<Channel<Getters[R]>>({ wanted: null, isBusy: false, last: {} }).current;
  useLayoutEffect(() => {
    async function catchUp(): Promise<void> {
      channel.isBusy = true;
      while (channel.wanted !== null && channel.wanted !== channel.last.asked) {
        const asked = channel.wanted;
        const timer = setTimeout(() => {
          channel.isSlow = true;
          render(undefined);
        }, SLOW_MS);
        channel.last = await get(route, asked).then(
          (data) => ({ data, asked }),
          (error: unknown) => ({ error: asApiError(error), asked }),
        );
        clearTimeout(timer);
        channel.isSlow = undefined;
        render(undefined);
      }
      channel.isBusy = false;
    }
    channel.wanted = search;
    if (!channel.isBusy) void catchUp();
    return () => {
      channel.wanted = null;
    };
  }, [channel, route, search]);
  const isLoading = search !== null && channel.last.asked !== search;
  const status = { "aria-busy": isLoading, "data-slow": channel.isSlow };
  return { ...(search === null ? {} : channel.last), isLoading, status };
}

// System calls or faults by kind. Each kind opens into the stacks that caused it.
import type { JSX } from "preact";
import { Fragment } from "preact";
import type { KindRow, Stack } from "../api/trace_types";
import { useAnswer } from "../api/use_answer";
import { isLive } from "../snapshot/manifest";
import { type Address, amend, go } from "../state/address";
import { SUMMARY_FILTERS } from "../state/pages";
import { askEvents } from "../state/trace";
import { Frames } from "../trace/Frames";
import { classes, count, duration, place, share } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Failure } from "../ui/Message";
import { barStyle } from "../ui/Share";
import { Card, limitOf } from "./Card";
import { useReport } from "./use_report";

const KINDS = {
  syscalls: {
    title: "System calls",
    note: "with the time blocked in them",
    noun: "call",
    metric: "syscall-ns",
  },
  faults: { title: "Page faults", note: "", noun: "fault", metric: "fault-ns" },
};
const SHOWN_STACKS = 8;

type View = keyof typeof KINDS;

/** The frame that a programmer would blame, and its callers as far as there is room. */
function Gist({ stack }: { stack: Stack }): JSX.Element {
  const [frame, ...callers] = stack.frames.slice(
    Math.max(
      0,
      stack.frames.findIndex((own) => own.blamed),
    ),
  );
  return (
    <span class="cut">
      {frame?.name}{" "}
      <span class="muted">
        {frame && place(frame.at_file, frame.at_line)}
        {callers.slice(0, 8).map((caller) => ` ‹ ${caller.name}`)}
      </span>
    </span>
  );
}

function KindStacks({
  address,
  view,
  kind,
}: {
  address: Address;
  view: View;
  kind: string;
}): JSX.Element {
  const { metric, noun } = KINDS[view];
  const { data, error, status } = useAnswer(
    "stacks",
    askEvents(address, { metric, kind, limit: SHOWN_STACKS }, SUMMARY_FILTERS),
  );
  const open = address.get(`stack-${view}`);
  const link = (page: string, title: string): JSX.Element => (
    <button
      type="button"
      class="link"
      onClick={() => {
        go({ view: page, metric, kind });
      }}
    >
      {title}
    </button>
  );
  return (
    <div class="stacks" {...status}>
      {error && <Failure error={error} />}
      {data?.rows.map((row, index) => (
        <Fragment key={index}>
          <button
            type="button"
            class="stack"
            aria-expanded={open === String(index)}
            onClick={() => {
              amend({ [`stack-${view}`]: open === String(index) ? undefined : index });
            }}
          >
            <Icon name="right" />
            <span class="number">{share(row.self, data.total)}</span>
            <span class="number muted">{count(row.events, noun)}</span>
            <Gist stack={row} />
          </button>
          {open === String(index) && <Frames stack={row} metric={metric} kind={kind} />}
        </Fragment>
      ))}
      {data && !isLive && data.count > data.rows.length && (
        <p class="muted">
          The {data.rows.length} longest of {count(data.count, "stack")}.
        </p>
      )}
      {data && isLive && (
        <p class="muted">
          {data.count > data.rows.length
            ? `The ${data.rows.length} longest of ${count(data.count, "stack")}. All in:`
            : "Open in:"}
          {link("tree", "Tree")}
          {link("flame", "Flame")}
          {link("trace", "Trace")}
          {link("timeline", "Timeline")}
        </p>
      )}
    </div>
  );
}

export function KindsCard({ address, view }: { address: Address; view: View }): JSX.Element {
  const answer = useReport<KindRow>(address, view, limitOf(address, view));
  const open = address.get(`open-${view}`);
  const hasErrors = view === "syscalls";
  const titles = ["Count", ...(hasErrors ? ["Errors"] : []), "Time", "Mean", "Longest"];
  return (
    <Card view={view} title={KINDS[view].title} note={KINDS[view].note} answer={answer}>
      {(rows) => (
        <table class="fixed">
          <thead>
            <tr>
              <th>{hasErrors ? "Call" : "Kind"}</th>
              {titles.map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Fragment key={row.name}>
                <tr>
                  <td>
                    <button
                      type="button"
                      class="opener"
                      aria-expanded={row.name === open}
                      onClick={() => {
                        amend({
                          [`open-${view}`]: row.name === open ? undefined : row.name,
                          [`stack-${view}`]: undefined,
                        });
                      }}
                    >
                      <Icon name="right" />
                      <span class="cut">{row.name}</span>
                    </button>
                  </td>
                  <td class="number">{count(row.count)}</td>
                  {hasErrors && (
                    <td class={classes("number", { failed: !!row.errors, muted: !row.errors })}>
                      {count(row.errors ?? 0)}
                    </td>
                  )}
                  <td class="number barred" style={barStyle(row.total_ns, rows[0]?.total_ns ?? 0)}>
                    {duration(row.total_ns)}
                  </td>
                  <td class="number muted">{duration(row.mean_ns)}</td>
                  <td class="number muted">{duration(row.max_ns)}</td>
                </tr>
                {row.name === open && (
                  <tr class="opened">
                    <td colSpan={titles.length + 1}>
                      <KindStacks address={address} view={view} kind={row.name} />
                    </td>
                  </tr>
                )}
              </Fragment>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

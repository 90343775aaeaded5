// A recording while it is made, and afterwards if it ended badly.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { LiveHeap } from "../api/heap_types";
import type { Job } from "../api/server_types";
import { valueIn } from "../presets/draft";
import { goToPage } from "../state/address";
import { classes, count, size, tally } from "../ui/format";
import { Failure } from "../ui/Message";
import { Notices } from "../ui/Notices";
import { ShareRow, barStyle } from "../ui/Share";
import { type Recorder, isOver } from "./recorder";

function titleOf(job: Job, simulates: boolean): string {
  const titles: Record<Job["state"], string> = {
    starting: `${simulates ? "Simulating" : "Starting to record"} ${job.title}`,
    recording: `Recording ${job.title}`,
    paused: `Recording of ${job.title} is paused`,
    finishing: "Looking up names",
    failed: `${job.title} could not be recorded`,
    done: job.status
      ? `${job.title} ended with status ${job.status}`
      : `${job.title} gave no ${job.heap ? "allocations" : "samples"}`,
  };
  return titles[job.state];
}

function Output({ job }: { job: Job }): JSX.Element {
  const text = useRef<HTMLPreElement>(null);
  useEffect(() => text.current?.scrollTo(0, text.current.scrollHeight), [job.output]);
  return (
    <>
      <h2>{job.output_cut ? "The end of its output" : "Output"}</h2>
      <pre ref={text} class="card output" tabIndex={0}>
        {job.output}
      </pre>
    </>
  );
}

function Buttons({ job, recorder }: { job: Job; recorder: Recorder }): JSX.Element {
  const main = useRef<HTMLButtonElement>(null);
  const hasEnded = isOver(job);
  useEffect(() => main.current?.focus(), [hasEnded]);
  if (!hasEnded)
    return (
      <button
        ref={main}
        type="button"
        class="primary stop"
        title={job.ends_command ? "Also asks the command to end" : "The target runs on"}
        disabled={job.state === "finishing"}
        onClick={recorder.stop}
      >
        Stop
      </button>
    );
  return (
    <>
      <button ref={main} type="button" onClick={recorder.dismiss}>
        Back
      </button>
      {job.state === "done" && (
        <button
          type="button"
          class="primary"
          onClick={() => {
            goToPage({ file: job.file });
            recorder.dismiss();
          }}
        >
          Open the recording
        </button>
      )}
    </>
  );
}

function HeapFigures({ heap }: { heap: LiveHeap }): JSX.Element {
  const figures = {
    "Heap now": size(heap.live_bytes, heap),
    Peak: size(heap.peak_bytes, heap),
    Allocations: tally(heap.allocations, heap),
    "Allocated in all": size(heap.bytes, heap),
  };
  return (
    <dl class="card live-heap">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function Hottest({ job }: { job: Job }): JSX.Element {
  const whole = job.heap?.bytes ?? job.event?.total ?? job.samples;
  const none = job.heap
    ? "No allocations yet."
    : job.event
      ? `No samples of ${job.event.name} yet.`
      : "No samples yet. Only time on a CPU gives samples.";
  return (
    <>
      <h2>
        {job.heap
          ? `The allocator’s callers, by ${job.heap.estimated ? "an estimate of the " : ""}bytes allocated so far`
          : `Hottest functions so far, by their own ${job.event?.name ?? "time"}`}
      </h2>
      <ol class="card hottest">
        {job.functions.map((row) => (
          <li key={row.id}>
            <ShareRow
              name={row.name}
              library={row.module}
              isKernel={row.kernel}
              part={row.self}
              whole={whole}
            >
              {row.module}
            </ShareRow>
          </li>
        ))}
        {!job.functions.length && <p>{whole ? "Looking up names…" : none}</p>}
      </ol>
    </>
  );
}

export function LivePage({ job, recorder }: { job: Job; recorder: Recorder }): JSX.Element {
  const limitNs = Number(recorder.plan.duration) * 1e9;
  const simulates = valueIn(recorder.plan.preset?.entries ?? [], "simulate") === "yes";
  const lost = {
    id: "lost",
    message: `${count(job.lost, job.heap ? "event" : "sample")} lost so far.`,
    remedy: job.heap ? null : "Sample less often.",
  };
  if (recorder.silence) return <Failure error={recorder.silence} />;
  return (
    <div class="page live" data-state={job.state}>
      <header>
        <div>
          <h1>{titleOf(job, simulates)}</h1>
          {job.state !== "failed" && !simulates && (
            <p class="lead number">
              {(job.recorded_ns / 1e9).toFixed(1)} s ·{" "}
              {!job.heap && `${count(job.samples, "sample")} · `}
              {job.file}
            </p>
          )}
        </div>
        <Buttons job={job} recorder={recorder} />
      </header>
      {!isOver(job) && (
        <div
          class={classes("progress", { endless: !limitNs || job.state === "finishing" })}
          role="progressbar"
          aria-label="Recording"
          style={barStyle(job.recorded_ns, limitNs)}
        />
      )}
      <Notices notices={job.lost ? [lost] : []} />
      {!isOver(job) && job.heap && <HeapFigures heap={job.heap} />}
      {!isOver(job) && job.state !== "starting" && <Hottest job={job} />}
      {job.output && <Output job={job} />}
    </div>
  );
}

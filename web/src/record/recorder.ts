// What to record next, and the recording that is under way.
import { useEffect, useState } from "preact/hooks";
import { type ApiError, type Values, asApiError, get, parameters, post } from "../api/client";
import type { Preset } from "../api/preset_types";
import type { Job, Live, Process, ServerState } from "../api/server_types";
import { goToPage } from "../state/address";
import { showError } from "../ui/Toasts";

const POLL_MS = 250;

/** Never read from the address or from a recording, so that neither can suggest a command. Only
 * the choice among the server's presets follows the open recording. */
export interface Plan {
  target: "command" | "process" | "everything";
  /** Empty for this machine. */
  host: string;
  command: string;
  folder: string;
  keepsCommand: boolean;
  process?: Process;
  user: string;
  cgroup: string;
  preset?: Preset;
  frequency: string;
  sampleBytes: string;
  duration: string;
}

export interface Recorder {
  plan: Plan;
  change: (changes: Partial<Plan>) => void;
  /** While it runs, and afterwards if it ended badly. */
  job?: Job;
  /** Why there is no news of the job. It is asked for again and again. */
  silence?: ApiError;
  start: () => void;
  stop: () => void;
  dismiss: () => void;
}

export function isOver(job: Job): boolean {
  return job.state === "done" || job.state === "failed";
}

function describeWhat(plan: Plan): string | undefined {
  if (plan.target === "process")
    return plan.process && `${plan.process.name} (${plan.process.pid})`;
  if (plan.target === "command") return plan.command.trim() || undefined;
  return ["Everything", plan.user && `of ${plan.user}`, plan.cgroup && `in ${plan.cgroup}`]
    .join(" ")
    .trim();
}

/** The target in words, or undefined while none is chosen. */
export function describeTarget(plan: Plan): string | undefined {
  const what = describeWhat(plan);
  return what && plan.host ? `${plan.host}: ${what}` : what;
}

/** As the server last described it. */
export function chosenPreset(server: ServerState, plan: Plan): Preset | undefined {
  return server.presets.find((each) => each.name === plan.preset?.name) ?? server.presets[0];
}

/** Not every preset takes every target. */
export function changesFor(preset: Preset, plan: Plan): Partial<Plan> {
  return preset.refused_targets.includes(plan.target) ? { preset, target: "command" } : { preset };
}

function valuesOf(plan: Plan): Values {
  const targets: Record<Plan["target"], Values> = {
    command: plan.host
      ? { command: plan.command }
      : { command: plan.command, folder: plan.folder, keep: Number(plan.keepsCommand) },
    process: { pid: plan.process?.pid },
    everything: { all: 1, uid: plan.user.trim(), cgroup: plan.cgroup.trim() },
  };
  const { preset, frequency, sampleBytes, duration } = plan;
  return {
    ...targets[plan.target],
    host: plan.host || undefined,
    preset: preset?.name,
    ...(preset?.traces_malloc
      ? { "sample-bytes": sampleBytes.trim() }
      : { frequency: frequency.trim() }),
    duration: duration.trim(),
  };
}

export function useRecorder(): Recorder {
  const [job, setJob] = useState<Job | undefined>(undefined);
  const [silence, setSilence] = useState<ApiError | undefined>(undefined);
  const [plan, setPlan] = useState<Plan>({
    target: "command",
    host: "",
    command: "",
    folder: "",
    keepsCommand: false,
    user: "",
    cgroup: "",
    frequency: "",
    sampleBytes: "",
    duration: "",
  });
  const follow = (live: Live): void => {
    const isGood = live.state === "done" && (live.events > 0 || live.has_sums) && !live.status;
    setSilence(undefined);
    if (isGood) goToPage({ file: live.file });
    setJob(live.state === "idle" || isGood ? undefined : live);
  };
  const fail = (error: unknown): void => {
    showError(asApiError(error));
  };
  useEffect(() => {
    // After a reload, go on following what is under way.
    void get("live").then((live) => {
      if (live.state !== "idle" && !isOver(live)) setJob(live);
    }, fail);
  }, []);
  useEffect(() => {
    if (!job || isOver(job)) return undefined;
    let isCurrent = true;
    const timer = setTimeout(() => {
      void get("live").then(
        (live) => {
          if (isCurrent) follow(live);
        },
        (error: unknown) => {
          if (isCurrent) setSilence(asApiError(error));
        },
      );
    }, POLL_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [job, silence]);
  return {
    plan,
    job,
    silence,
    change(changes) {
      setPlan((old) => ({ ...old, ...changes }));
    },
    start: () => void post("start", parameters([], valuesOf(plan))).then(follow, fail),
    stop: () => void post("stop").then(follow, fail),
    dismiss() {
      if (job && isOver(job)) setJob(undefined);
    },
  };
}

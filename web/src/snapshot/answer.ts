// Stands in for the server. Most answers are the server's own; trees are opened here.
import { LeftOut } from "../api/client";
import type { Sheet } from "../api/counter_types";
import type { Report } from "../api/trace_types";
import type { Code } from "../api/code_types";
import type { Overview, Totals } from "../api/types";
import { count } from "../ui/format";
import { CallTree, type Calls, LEFT_OUT } from "./calls";
import { type Question, answerExpand } from "./expand";
import { answerFlame, answerNeighbours, matchesOf } from "./graphs";
import { LIVE_REMEDY, snapshot } from "./manifest";
import { hasPart, heldAnswer, isHeld, loadPart } from "./parts";
import { answerRows } from "./rows";

type Parameters = Record<string, string>;
type Handler = (question: Parameters, route: string) => unknown;

const trees = new Map<string, CallTree>();

function treeOf({ metric = "" }: Question): CallTree {
  const tree = trees.get(metric) ?? new CallTree(heldAnswer("calls", { metric }) as Calls);
  trees.set(metric, tree);
  return tree;
}

function overview(): Overview {
  const answer = heldAnswer("overview", {}) as Overview;
  const metrics = answer.metrics.filter(({ name }) => snapshot?.metrics.includes(name));
  return { ...answer, metrics };
}

function totals({ search, ...question }: Parameters): Totals {
  const answer = heldAnswer("totals", question) as Totals;
  if (!question.metric) return answer;
  const tree = treeOf(question);
  const notices = [...answer.notices, ...tree.answer.notices];
  return { ...answer, notices, matches: matchesOf(tree, search) };
}

function limited(question: Parameters, route: string): Report<unknown> {
  const answer = heldAnswer(route, question) as Report<unknown>;
  const rows = answer.rows.slice(0, Number(question.limit));
  const hidden = answer.rows.length - rows.length;
  return { ...answer, rows, omitted: answer.omitted + hidden, is_exhausted: !hidden };
}

function counters(question: Parameters): Sheet {
  const answer = heldAnswer("counters", question) as Sheet;
  const held = answer.rows.length;
  const first = Number(question.first);
  const message = `This file holds the first ${count(held)} of ${count(answer.count, "row")}.`;
  const cut = held < answer.count ? [{ id: "cut-rows", message, remedy: LIVE_REMEDY }] : [];
  const rows = answer.rows.slice(first, first + Number(question.count));
  return { ...answer, count: held, first, rows, notices: [...answer.notices, ...cut] };
}

function inSyntax({ att, ...code }: Code & { att: string[] }, syntax?: string): Code {
  if (syntax !== "att") return code;
  const instructions = code.function.instructions.map((row, index) => ({
    ...row,
    text: att[index] ?? "",
  }));
  return { ...code, function: { ...code.function, instructions } };
}

const partOfCode = (id: string, metric: string): string => `code ${id} ${metric}`;

function whyNoCode(id: string): LeftOut {
  if (Number(id) === LEFT_OUT.id)
    return new LeftOut("this row stands for calls that are left out of the file", LIVE_REMEDY);
  if (!snapshot?.code_count) return new LeftOut("the recording holds no code");
  const other = overview().metrics.find(({ name }) => hasPart(partOfCode(id, name)));
  return new LeftOut(
    "this function’s code is left out",
    `The file has only as much code as keeps it small, hottest first. ${other ? `It has this function’s under the metric ${other.title}.` : LIVE_REMEDY}`,
  );
}

async function code({ function: id = "", metric = "", syntax }: Parameters): Promise<Code> {
  if (!hasPart(partOfCode(id, metric))) throw whyNoCode(id);
  await loadPart(partOfCode(id, metric));
  return inSyntax(heldAnswer("code", { function: id, metric }) as Code & { att: string[] }, syntax);
}

/** One that names no address is held once, for wherever it stands. */
async function instruction({ address = "", ...question }: Parameters): Promise<unknown> {
  await loadPart("instructions");
  return heldAnswer(
    "instruction",
    isHeld("instruction", question) ? question : { ...question, address },
  );
}

const HANDLERS: Partial<Record<string, Handler>> = {
  overview,
  totals,
  counters,
  code,
  instruction,
  report: limited,
  sites: limited,
  rows: (question) => answerRows(treeOf(question), question),
  expand: (question) => answerExpand(treeOf(question), question),
  flame: (question) => answerFlame(treeOf(question), question),
  neighbours: (question) => answerNeighbours(treeOf(question), question),
};

export async function answer(route: string, search: string): Promise<unknown> {
  const question = Object.fromEntries(new URLSearchParams(search));
  await Promise.all([loadPart("pages"), loadPart(`metric ${question.metric ?? ""}`)]);
  const handler = HANDLERS[route];
  return handler ? handler(question, route) : heldAnswer(route, question);
}

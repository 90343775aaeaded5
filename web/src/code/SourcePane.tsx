import type { JSX } from "preact";
import type { Callee, Code, Listing, Tally } from "../api/code_types";
import { classes, count, share } from "../ui/format";
import type { Token } from "./highlight";
import { Callees, FunctionLink, Pane, Tokens } from "./Pane";
import type { Choice, SourceRow } from "./rows";

function Content({ row, listing }: { row: SourceRow; listing: Listing }): JSX.Element {
  if (row.kind === "file")
    return (
      <span class="caption" title={row.file.path}>
        {row.file.path.split("/").slice(-2).join("/")}
      </span>
    );
  if (row.kind === "gap") return <span class="caption">⋯ {count(row.lines, "line")}</span>;
  // A callee that the line names is a link in place, and any other follows the line.
  const calleeOf = ([text, kind]: Token): Callee | undefined =>
    row.tally.callees?.find((callee) => kind === "call" && callee.name.split("::").at(-1) === text);
  const named = row.tokens.map(calleeOf);
  const text = row.tokens.map((token, index) => {
    const callee = named[index];
    if (!callee) return <Tokens tokens={[token]} />;
    const title = `Open ${callee.name}: ${share(callee.total, listing.total)}${callee.inlined ? ", inlined here" : ""}`;
    return (
      <FunctionLink id={callee.id} title={title} class="named">
        {token[0]}
      </FunctionLink>
    );
  });
  return (
    <>
      <span class={classes("line-number", { "has-code": row.tally.has_code })}>
        {row.tally.line}
      </span>
      <span class="text">{row.tally.text === null ? <i class="muted">no source</i> : text}</span>
      <Callees
        callees={row.tally.callees?.filter((callee) => !named.includes(callee))}
        listing={listing}
      />
    </>
  );
}

export function SourcePane(props: {
  code: Code;
  rows: SourceRow[];
  choice: Choice;
  isActive: boolean;
  onFollow: (tally: Tally) => void;
}): JSX.Element {
  const { line } = props.choice;
  return (
    <Pane
      {...props}
      name="source"
      title="Source"
      current={line}
      isRelated={(row) => !!line && row.tally === line}
    >
      {(row) => <Content row={row} listing={props.code.function} />}
    </Pane>
  );
}

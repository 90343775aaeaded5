// The structs behind hot loads and stores: a list of them, and one drawn with its heat.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Layout, Struct } from "../api/layout_types";
import { type Answer, useAnswer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { useKeys } from "../state/keys";
import { ask } from "../state/query";
import { count, place, share } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Failure, Loading, Message, Prose } from "../ui/Message";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { showLayout } from "./address";
import { ByteMap } from "./ByteMap";
import { AccessTable, FieldTable } from "./Tables";

const MOST_STRUCTS = 100;

function StructCard({ struct, layout }: { struct: Struct; layout: Layout }): JSX.Element {
  const [pointed, onPoint] = useState<number>();
  const shared = { struct, pointed, onPoint };
  const facts = [
    count(struct.size, "byte"),
    `aligned to ${struct.alignment}`,
    struct.padding ? `${count(struct.padding, "byte")} of padding` : "no padding",
    place(struct.file, struct.line ?? 0),
  ];
  return (
    <section class="tile struct-card" aria-label="Struct">
      <header>
        <h2 class="cut" title={`${struct.kind} ${struct.name}`}>
          <ShortName name={struct.name} length={70} />
        </h2>
        <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
      </header>
      <p>{struct.message}</p>
      <div class="byte-maps">
        <figure>
          <figcaption>
            As it is <span class="muted">Each row is a cache line</span>
          </figcaption>
          <ByteMap {...shared} isTighter={false} />
        </figure>
        {struct.tighter_size !== null && (
          <figure class="tighter">
            <figcaption>
              A tighter order <span class="muted">{count(struct.tighter_size, "byte")}</span>
            </figcaption>
            <ByteMap {...shared} isTighter />
          </figure>
        )}
      </div>
      {struct.tighter_order && (
        <p class="tighter-order">
          <span class="muted">Declare them in this order:</span> <code>{struct.tighter_order}</code>
        </p>
      )}
      <FieldTable {...shared} layout={layout} />
    </section>
  );
}

function StructList({ layout, current }: { layout: Layout; current?: Struct }): JSX.Element {
  const move = (step: number): void => {
    const next = current && layout.rows[layout.rows.indexOf(current) + step];
    if (next) amend({ struct: next.name });
  };
  useKeys({
    vertical(event) {
      move(["ArrowUp", "k"].includes(event.key) ? -1 : 1);
    },
  });
  return (
    <>
      {layout.rows.length > 0 && <h3>Structs</h3>}
      {layout.rows.map((struct, index) => (
        <button
          type="button"
          key={index}
          class="struct-choice"
          title={struct.name}
          aria-pressed={struct === current}
          onMouseDown={keepFocus}
          onClick={() => {
            amend({ struct: struct.name });
          }}
        >
          <span class="number">{share(struct.weight, layout.total)}</span>
          <span class="cut">
            <ShortName name={struct.name} length={24} />
          </span>
          <span class="number muted">{count(struct.size)} B</span>
        </button>
      ))}
      {layout.omitted > 0 && <p class="muted">{count(layout.omitted)} more are left out.</p>}
      {layout.classes.length > 0 && <h3>What loads and stores touch</h3>}
      {layout.classes.map((row) => (
        <p key={row.class} class="data-class">
          <span class="number">{share(row.weight, layout.total)}</span>
          <span class="muted">{row.title}</span>
        </p>
      ))}
    </>
  );
}

function Body({ layout, current }: { layout: Layout; current?: Struct }): JSX.Element {
  const notes = layout.notices
    .filter((notice) => notice.id.startsWith("layout-"))
    .map((notice) => `${notice.message} ${notice.remedy ?? ""}`);
  if (!layout.accesses.length)
    return <Message icon="code" title={layout.caption ?? ""} detail={notes.join(" ")} />;
  return (
    <div class="layout-body">
      <p class="muted">
        <Prose text={[layout.caption, ...notes].join(" ")} />
      </p>
      {current && <StructCard key={current.name} struct={current} layout={layout} />}
      <section class="tile" aria-label="Loads and stores">
        <h2>The hottest loads and stores, by line</h2>
        <AccessTable layout={layout} />
      </section>
    </div>
  );
}

export function LayoutPage({ address }: { address: Address }): JSX.Element {
  const subject = address.get("layout-of");
  const question = ask(address, { view: "layout", function: subject, limit: MOST_STRUCTS });
  const { data, error, status } = useAnswer("report", question) as Answer<Layout>;
  const current = data?.rows.find((row) => row.name === address.get("struct")) ?? data?.rows[0];
  const showAll = (): void => {
    showLayout(undefined, current?.name);
  };
  useKeys({ leave: subject === undefined ? undefined : showAll });
  return (
    <div class="layout-page" {...status}>
      <nav aria-label="Structs">
        {subject !== undefined && (
          <div class="layout-subject" title={subject}>
            <span class="muted">Only in</span>
            <b class="cut">
              <ShortName name={subject} length={24} />
            </b>
            <IconButton icon="close" label="Show all functions (Esc)" onClick={showAll} />
          </div>
        )}
        {data && <StructList layout={data} current={current} />}
      </nav>
      {data && <Body layout={data} current={current} />}
      {error && <Failure error={error} />}
      {!data && !error && <Loading what="Weighing the fields" />}
    </div>
  );
}

// The selected function with its callers and callees; without one, the libraries and their colours.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Cost, Func, NeighbourList, Neighbours, Scale, Totals } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { isLive } from "../snapshot/manifest";
import type { Address } from "../state/address";
import { ask } from "../state/query";
import { eventNoun } from "../state/recording";
import { parentOf, reveal, selectionOf, showCode, viewOf } from "../state/selection";
import { briefWeight, classes, count, place, share, weight } from "../ui/format";
import { Icon } from "../ui/Icon";
import { moveFocus } from "../ui/Menu";
import { Failure } from "../ui/Message";
import { folded, spelled } from "../ui/names";
import { wantsFullNames } from "../ui/spelling";
import { PaletteContext } from "../ui/palette";
import { below, keepFocus } from "../ui/Popover";
import { ShareRow } from "../ui/Share";
import { VirtualList } from "../ui/VirtualList";
import { onContextMenu, openFunctionMenu } from "./FunctionMenu";

const ROW_HEIGHT = 24;
const LONGEST_TITLE = 90;

export function Figures({ cost, scale }: { cost: Cost; scale: Scale }): JSX.Element {
  return (
    <dl class="figures">
      {(["self", "total"] as const).map((key) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd title={weight(cost[key], scale)}>
            <b>{share(cost[key], scale.total)}</b> {briefWeight(cost[key], scale)}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Whereabouts({ target }: { target: Func }): JSX.Element {
  const palette = useContext(PaletteContext);
  return (
    <p
      class="whereabouts tinted"
      style={palette.style(target.module, target.kernel)}
      title={target.file ?? ""}
    >
      <span class="swatch" />
      <span class="cut">
        {[target.module, place(target.file, target.line)].filter(Boolean).join(" · ")}
      </span>
    </p>
  );
}

function List(props: {
  title: string;
  none: string;
  list: NeighbourList;
  answer: Neighbours;
  onChoose: (id: number) => void;
}): JSX.Element {
  const { list, answer } = props;
  const unlisted = list.count - list.rows.length;
  const footer = list.count
    ? unlisted > 0 && `${count(unlisted)} lighter ones are not listed.`
    : props.none;
  return (
    <section aria-label={props.title} onKeyDown={moveFocus}>
      <h3>
        {props.title} <span>share of its total</span>
      </h3>
      <VirtualList rows={list.rows} rowHeight={ROW_HEIGHT} footer={footer && <p>{footer}</p>}>
        {(row) => (
          <button
            type="button"
            key={row.id}
            onMouseDown={keepFocus}
            onClick={() => {
              props.onChoose(row.id);
            }}
            onContextMenu={onContextMenu(row)}
          >
            <ShareRow
              name={row.name}
              library={row.module}
              isKernel={row.kernel}
              part={row.total}
              whole={answer.function.total}
            >
              {weight(row.total, answer)}
            </ShareRow>
          </button>
        )}
      </VirtualList>
    </section>
  );
}

function Selected({ answer, address }: { answer: Neighbours; address: Address }): JSX.Element {
  const target = answer.function;
  const view = viewOf(address);
  const choose = (id: number): void => {
    reveal(
      id,
      view,
      view.kinds.find((kind) => kind === selectionOf(address)?.kind),
    );
  };
  const isOneCall = !!parentOf(selectionOf(address)?.path ?? "");
  const sum = (list: NeighbourList): number =>
    list.rows.reduce((total, row) => total + row.total, 0);
  const recurs =
    sum(answer.callers) > target.total || sum(answer.callees) + target.self > target.total;
  return (
    <>
      <header>
        <h2 class={classes("name", { kernel: target.kernel })} title={target.name}>
          {wantsFullNames(address)
            ? target.name
            : folded(spelled(target.name), (text) => text.length <= LONGEST_TITLE)}
        </h2>
        <Whereabouts target={target} />
        <Figures cost={target} scale={answer} />
        {isOneCall && <p class="muted">Of all its calls, not only the selected one.</p>}
        <div class="buttons">
          <button
            type="button"
            onClick={() => {
              showCode(target.id);
            }}
          >
            <Icon name="code" /> Code
          </button>
          <button
            type="button"
            onMouseDown={keepFocus}
            onClick={(event) => {
              openFunctionMenu(target, below(event.currentTarget));
            }}
          >
            {isLive ? "Data mining" : "More"} <Icon name="down" />
          </button>
        </div>
        {recurs && (
          <p class="muted">It recurs, so one stack can count for several callers or callees.</p>
        )}
      </header>
      {target.total > 0 ? (
        <>
          <List
            title="Callers"
            none="It is a root."
            list={answer.callers}
            answer={answer}
            onChoose={choose}
          />
          <List
            title="Callees"
            none={`No ${eventNoun()} is in a call from it.`}
            list={answer.callees}
            answer={answer}
            onChoose={choose}
          />
        </>
      ) : (
        <p class="advice">The filters leave no {eventNoun()} in this function.</p>
      )}
    </>
  );
}

function Libraries({ totals }: { totals: Totals }): JSX.Element {
  return (
    <>
      <section aria-label="Libraries">
        <h3>
          Libraries <span>by their own code</span>
        </h3>
        <VirtualList rows={totals.libraries} rowHeight={ROW_HEIGHT}>
          {(row, index) => (
            <ShareRow
              key={index}
              name={row.name || "[none]"}
              library={row.name}
              isKernel={row.kernel}
              part={row.self}
              whole={totals.total}
            >
              {weight(row.self, totals)}
            </ShareRow>
          )}
        </VirtualList>
      </section>
      <p class="advice">
        Select a function to see its callers and callees. Double-click it for its code, or
        right-click it for {isLive ? "data mining" : "more"}. <kbd>?</kbd> lists the keys.
      </p>
    </>
  );
}

export function Sidebar({ address, totals }: { address: Address; totals?: Totals }): JSX.Element {
  const selection = selectionOf(address);
  const search = selection ? ask(address, { function: selection.id }) : null;
  const { data, error, status } = useAnswer("neighbours", search);
  return (
    <aside class="sidebar" aria-label="Selection" {...status}>
      {error && <Failure error={error} />}
      {data && <Selected answer={data} address={address} />}
      {!selection && totals && <Libraries totals={totals} />}
    </aside>
  );
}

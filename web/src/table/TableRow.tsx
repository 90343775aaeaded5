import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Scale, TreeKind } from "../api/types";
import { onContextMenu } from "../profile/FunctionMenu";
import { amend } from "../state/address";
import { expand, selecting, showCode } from "../state/selection";
import { briefFigure, briefWeight, classes, place, share, weight } from "../ui/format";
import { Icon } from "../ui/Icon";
import { memo } from "../ui/memo";
import { PaletteContext } from "../ui/palette";
import { barStyle } from "../ui/Share";
import { ShortName } from "../ui/ShortName";
import { type Column, type FixedOrder, ROW_HEIGHT, isRatio } from "./columns";
import type { PlacedRow } from "./rows";

const NAME_MARGIN = 36;
const LETTER_WIDTH = 6.8;

function Weight({ value, scale }: { value?: number; scale: Scale }): JSX.Element {
  return (
    <span role="gridcell" class="weight" style={barStyle(value ?? 0, scale.total)}>
      {value ? (
        <>
          <span>{share(value, scale.total)}</span>
          <span class="muted" title={weight(value, scale)}>
            {briefWeight(value, scale)}
          </span>
        </>
      ) : null}
    </span>
  );
}

function Figure(props: { text?: string | null; note?: string | null }): JSX.Element {
  return (
    <span
      role="gridcell"
      class={classes("figure cut", { muted: /^(\?|~[^±]*)$/.test(props.text ?? "") })}
      title={props.note ?? undefined}
    >
      {props.text}
    </span>
  );
}

function Cells(props: {
  row: PlacedRow;
  kind: TreeKind;
  columns: readonly Column[];
  scale: Scale;
  indent: number;
  nameWidth: number;
  search?: string;
  isSelected: boolean;
  /** It is the selected function, somewhere else. */
  isEcho: boolean;
}): JSX.Element {
  const { row, kind, scale } = props;
  const palette = useContext(PaletteContext);
  // A caller's row has one figure: the part of the heavy function's own time that came through it.
  const isCaller = kind === "heavy" && row.depth > 0;
  const cells: Record<FixedOrder, JSX.Element> = {
    self: <Weight value={isCaller ? row.total : row.self} scale={scale} />,
    total: <Weight value={isCaller ? undefined : row.total} scale={scale} />,
    calls: <Figure text={row.calls?.count} note={row.calls?.reason} />,
    "self-each": <Figure text={row.calls?.self} />,
    "total-each": <Figure text={row.calls?.total} />,
    name: (
      <span role="gridcell" class="function" style={{ paddingLeft: `${props.indent}px` }}>
        <span
          class={classes("twisty", { open: row.open })}
          onClick={(event) => {
            const action = row.open ? "close" : event.altKey ? "all" : "open";
            if (row.has_children) expand(kind, action, row.path);
          }}
          onDblClick={(event) => {
            event.stopPropagation();
          }}
        >
          {row.has_children && <Icon name="right" />}
        </span>
        <span class="swatch" />
        <span class={classes("name cut", { kernel: row.kernel })} title={row.name}>
          <ShortName
            name={row.name}
            length={(props.nameWidth - props.indent - NAME_MARGIN) / LETTER_WIDTH}
            marked={row.match ? props.search : undefined}
          />
        </span>
      </span>
    ),
    module: (
      <span role="gridcell" class="library cut">
        {row.module}
      </span>
    ),
    file: (
      <span role="gridcell" class="muted cut" title={row.file ?? ""}>
        {place(row.file, row.line)}
      </span>
    ),
  };
  return (
    <div
      role="row"
      id={`${kind}-row-${row.index}`}
      class={classes("table-row tinted", { echo: props.isEcho, caller: isCaller })}
      style={{ top: `${row.index * ROW_HEIGHT}px`, ...palette.style(row.module, row.kernel) }}
      aria-rowindex={row.index + 2}
      aria-level={row.depth + 1}
      aria-expanded={row.has_children ? row.open : undefined}
      aria-selected={props.isSelected}
      onMouseDown={() => {
        amend(selecting(kind, row.path));
      }}
      onDblClick={() => {
        showCode(row.id);
      }}
      onContextMenu={onContextMenu(row)}
    >
      {props.columns.map(({ order, ratio = 0 }) =>
        isRatio(order) ? (
          <Figure
            key={order}
            text={briefFigure(row.ratios?.[ratio] ?? "")}
            note={row.ratios?.[ratio]}
          />
        ) : (
          cells[order]
        ),
      )}
    </div>
  );
}

export const TableRow = memo(Cells);

// The fields of a struct, and the hottest loads and stores.
import type { JSX } from "preact";
import type { CodePlace, Field, Layout, Struct } from "../api/layout_types";
import { amend } from "../state/address";
import { showCode } from "../state/selection";
import { classes, count, place, share, weight } from "../ui/format";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import type { Pointing } from "./ByteMap";

const MOST_ACCESSES = 15;

function CodeLink({ target }: { target: CodePlace }): JSX.Element | null {
  const id = target.function_id;
  if (id === null) return null;
  return (
    <button
      type="button"
      class="link cut"
      title={`Show the code of ${target.function ?? ""}`}
      onMouseDown={keepFocus}
      onClick={() => {
        showCode(id, target.line ? `line-${target.line}` : undefined);
      }}
    >
      {place(target.file, target.line ?? 0) || target.function}
    </button>
  );
}

function Heat(props: { value: number; most: number; layout: Layout; title?: string }): JSX.Element {
  return (
    <span class="field-heat" title={props.title ?? weight(props.value, props.layout)}>
      <span class="number">{share(props.value, props.layout.total)}</span>
      <span>
        <i style={{ width: `${(100 * props.value) / props.most}%` }} />
      </span>
    </span>
  );
}

function FieldName({ field, struct }: { field: Field; struct: Struct }): JSX.Element {
  return (
    <td class="cut" title={field.name}>
      <span class="field-name">{field.name}</span>
      {field.in_union && <span class="muted"> in a union</span>}
      {field.type && field.struct !== struct.name && <span class="muted"> of {field.struct}</span>}
    </td>
  );
}

export function FieldTable(props: Pointing & { struct: Struct; layout: Layout }): JSX.Element {
  const { struct, layout } = props;
  const most = struct.fields.reduce((heaviest, field) => Math.max(heaviest, field.weight), 1);
  return (
    <table class="fixed field-table">
      <thead>
        <tr>
          <th class="number">Offset</th>
          <th class="number">Size</th>
          <th class="heat">Heat</th>
          <th>Field</th>
          <th>Type</th>
          <th class="where">Hottest at</th>
        </tr>
      </thead>
      <tbody>
        {struct.fields.map((field, index) => (
          <tr
            key={index}
            class={classes(`row-of-${field.kind}`, {
              hot: field.hot,
              pointed: index === props.pointed,
            })}
            onPointerEnter={() => {
              props.onPoint(index);
            }}
            onPointerLeave={() => {
              props.onPoint();
            }}
          >
            <td class="number">
              {count(field.offset)}
              {field.bit_offset !== null && `.${field.bit_offset}`}
            </td>
            <td class="number">
              {field.bit_size === null ? count(field.size) : count(field.bit_size, "bit")}
            </td>
            <td>
              {field.weight > 0 && (
                <Heat
                  value={field.weight}
                  most={most}
                  layout={layout}
                  title={`Loads: ${weight(field.loads, layout)}. Stores: ${weight(field.stores, layout)}.`}
                />
              )}
              {!field.weight && field.hot && (
                <span class="field-heat muted" title="Hot code uses it, and does not wait for it">
                  <span class="number">used</span>
                </span>
              )}
            </td>
            <FieldName field={field} struct={struct} />
            <td class="cut muted" title={field.type ?? undefined}>
              <ShortName name={field.type ?? ""} />
            </td>
            <td>{(field.weight > 0 || field.hot) && <CodeLink target={field} />}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function AccessTable({ layout }: { layout: Layout }): JSX.Element {
  const most = layout.accesses[0]?.weight ?? 1;
  return (
    <table class="fixed access-table">
      <thead>
        <tr>
          <th class="heat">Heat</th>
          <th class="direction">Access</th>
          <th>Data</th>
          <th>Through</th>
          <th>Function</th>
          <th class="where">Where</th>
        </tr>
      </thead>
      <tbody>
        {layout.accesses.slice(0, MOST_ACCESSES).map(({ struct, ...access }, index) => (
          <tr key={index}>
            <td>
              <Heat value={access.weight} most={most} layout={layout} />
            </td>
            <td class="muted">{access.access}</td>
            <td class="cut" title={access.name}>
              {struct === null ? (
                <ShortName name={access.name} />
              ) : (
                <button
                  type="button"
                  class="link cut"
                  onMouseDown={keepFocus}
                  onClick={(event) => {
                    amend({ struct });
                    event.currentTarget.closest(".layout-body")?.scrollTo(0, 0);
                  }}
                >
                  <ShortName name={access.name} />
                </button>
              )}
            </td>
            <td class="cut muted" title={access.through ?? undefined}>
              <ShortName name={access.through ?? ""} />
            </td>
            <td class="cut" title={access.function ?? undefined}>
              <ShortName name={access.function ?? ""} />
            </td>
            <td>
              <CodeLink target={access} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

import type { JSX } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Scale } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { miningKeys, openFunctionMenu } from "../profile/FunctionMenu";
import { type Address, amend, go, withFixedQuery } from "../state/address";
import { useKeys } from "../state/keys";
import { FILTERS, OPERATORS, ask } from "../state/query";
import { type View, expand, selecting, selectionOf, showCode } from "../state/selection";
import { share, weight } from "../ui/format";
import { type Palette, PaletteContext } from "../ui/palette";
import { DarkContext } from "../ui/theme";
import { useViewport } from "../ui/viewport";
import type { Look } from "./draw";
import { FlameCanvas, askedWidth } from "./FlameCanvas";
import { type Box, findBox, layOut, pathOf } from "./layout";

const SHADES = 4;

function Figures(props: { box: Box; scale: Scale; isInverted: boolean }): JSX.Element {
  const { box, scale } = props;
  const figure = (value: number): string => `${share(value, scale.total)}, ${weight(value, scale)}`;
  return props.isInverted ? (
    <p>
      {figure(box.total)} <span class="muted">{box.level > 1 ? "came through here" : "self"}</span>
    </p>
  ) : (
    <p>
      {figure(box.total)} <span class="muted">total</span> · {figure(box.self)}{" "}
      <span class="muted">self</span>
    </p>
  );
}

// Neighbours from one library differ a little in lightness, so that they can be told apart.
function colourOf({ target }: Box, palette: Palette, isDark: boolean, isFaded: boolean): string {
  const { hue, strength } = palette.tint(target?.module ?? "", target?.kernel ?? false);
  const shade = ((target?.id ?? 0) % SHADES) * 0.016;
  if (isFaded) return `oklch(${isDark ? 0.3 : 0.94} ${0.012 * strength} ${hue})`;
  const lightness = isDark ? 0.41 + shade : 0.87 - shade - (target?.kernel ? 0.04 : 0);
  return `oklch(${lightness} ${(target?.kernel ? 0.1 : 0.078) * strength} ${hue})`;
}

export function FlameGraph({ view, address }: { view: View; address: Address }): JSX.Element {
  const [kind] = view.kinds;
  const viewport = useViewport();
  const palette = useContext(PaletteContext);
  const isDark = useContext(DarkContext);
  const zoomName = `zoom-${view.name}`;
  const zoom = address.get(zoomName);
  const search = address.get("search");
  const question = { tree: kind, path: zoom, search, width: askedWidth(viewport) };
  const answer = useAnswer("flame", viewport.width ? ask(address, question) : null);
  const { data } = answer;
  const isFiltered =
    withFixedQuery(address).only([...FILTERS, OPERATORS.focus.parameter]).length > 0;
  const levels = useMemo(() => (data ? layOut(data) : []), [data]);
  const selection = selectionOf(address);
  const path = selection?.kind === kind ? selection.path : undefined;
  const selected = useMemo(() => (path ? findBox(levels, path) : undefined), [levels, path]);
  const look = useMemo((): Look => {
    const isFaded = (box: Box): boolean => !!search && !box.target?.match;
    const whole = isFiltered ? "What the filters leave" : "Everything";
    return {
      colourOf: (box) => colourOf(box, palette, isDark, isFaded(box)),
      topLabel: data ? `${whole}: ${weight(data.total, data)}` : "",
      isFaded,
      isOutlined: (box) => box === selected,
    };
  }, [data, palette, isDark, search, selected, isFiltered]);
  useKeys({
    ...miningKeys(selected?.target),
    hottest() {
      expand(kind, "hottest", path ?? "");
    },
    code() {
      if (selection) showCode(selection.id);
    },
  });
  return (
    <>
      <FlameCanvas
        label={view.help}
        viewport={viewport}
        answer={answer}
        levels={levels}
        look={look}
        selected={selected}
        isZoomed={!!zoom}
        onSelect={(box) => {
          amend(selecting(kind, pathOf(box)));
        }}
        onZoom={(box) => {
          const target = box && pathOf(box);
          go({ [zoomName]: target || undefined, ...(box && selecting(kind, pathOf(box))) });
        }}
        onOpen={(target) => {
          showCode(target.id);
        }}
        onMenu={openFunctionMenu}
        describe={(box) => data && <Figures box={box} scale={data} isInverted={kind === "heavy"} />}
      />
      <p class="footnote">
        {view.name === "inverted"
          ? "Callers stand under the function that they call."
          : "Calls stand under their caller."}{" "}
        Width is cost, heaviest first, and not order in time. Click to zoom: boxes under a pixel
        wide are left out.
      </p>
    </>
  );
}

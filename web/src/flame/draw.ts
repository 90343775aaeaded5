import { folded, lastPart, spelled } from "../ui/names";
import { themeValue } from "../ui/theme";
import { BOX_HEIGHT, type Box } from "./layout";

/** What a kind of flame graph makes of its boxes. */
export interface Look {
  colourOf: (box: Box) => string;
  topLabel: string;
  isFaded: (box: Box) => boolean;
  isOutlined: (box: Box) => boolean;
  /** A few letters for the right end of a box that has room. */
  noteOf?: (box: Box) => string;
}

export interface Scene extends Look {
  levels: Box[][];
  hasFullNames: boolean;
  top: number;
  width: number;
  height: number;
}

const PADDING = 5;
const NARROWEST_LABEL = 28;
const NARROWEST_LETTER = 3;
const KEPT_FOR_LABEL = 90;

function fitted(context: CanvasRenderingContext2D, name: string, room: number): string {
  const mostLetters = Math.ceil(room / NARROWEST_LETTER);
  const fits = (form: string): boolean =>
    form.length <= mostLetters && context.measureText(form).width <= room;
  const scoped = folded(name, fits);
  if (fits(scoped)) return scoped;
  const last = lastPart(scoped);
  const whole = last === scoped ? undefined : [`…::${last}`, last].find(fits);
  if (whole) return whole;
  let shown = last.slice(0, mostLetters);
  let width = context.measureText(shown).width;
  do {
    shown = shown.slice(0, Math.min(shown.length - 1, Math.floor((shown.length * room) / width)));
    width = context.measureText(`${shown}…`).width;
  } while (shown && width > room);
  return shown.length > 1 ? `${shown}…` : "";
}

function rectangleOf(box: Box, scene: Scene): [number, number, number, number] {
  const left = Math.round(box.start * scene.width);
  const width = Math.round((box.start + box.width) * scene.width) - left;
  return [
    left,
    box.level * BOX_HEIGHT,
    width > 2 ? width - 1 : Math.max(width - 0.4, 0.6),
    BOX_HEIGHT - 1,
  ];
}

function drawBox(context: CanvasRenderingContext2D, box: Box, scene: Scene, ink: string): void {
  const [x, y, width, height] = rectangleOf(box, scene);
  context.globalAlpha = box.isAncestor ? 0.5 : 1;
  context.fillStyle = scene.colourOf(box);
  context.fillRect(x, y, width, height);
  if (width < NARROWEST_LABEL) return;
  context.globalAlpha = box.isAncestor || scene.isFaded(box) ? 0.6 : 1;
  context.fillStyle = ink;
  let room = width - 2 * PADDING;
  const note = room > KEPT_FOR_LABEL ? scene.noteOf?.(box) : undefined;
  const noteWidth = note ? context.measureText(note).width : 0;
  if (note && room - noteWidth > KEPT_FOR_LABEL) {
    context.fillText(note, x + PADDING + room - noteWidth, y + BOX_HEIGHT / 2);
    room -= noteWidth + 2 * PADDING;
  }
  const label = fitted(
    context,
    spelled(box.target?.name ?? scene.topLabel, scene.hasFullNames),
    room,
  );
  context.fillText(label, x + PADDING, y + BOX_HEIGHT / 2);
}

export function drawFlame(context: CanvasRenderingContext2D, scene: Scene): void {
  const ink = themeValue("text");
  context.font = `12px ${themeValue("font")}`;
  context.letterSpacing = "0.01px"; // which switches ligatures off
  context.textBaseline = "middle";
  context.translate(0, -Math.round(scene.top));
  const first = Math.floor(scene.top / BOX_HEIGHT);
  const boxes = scene.levels.slice(first, first + scene.height / BOX_HEIGHT + 2).flat();
  for (const box of boxes) drawBox(context, box, scene, ink);
  context.globalAlpha = 1;
  context.strokeStyle = ink;
  context.lineWidth = 2;
  for (const box of boxes.filter(scene.isOutlined)) {
    const [x, y, width, height] = rectangleOf(box, scene);
    context.strokeRect(x + 1, y + 1, Math.max(width - 2, 0), height - 2);
  }
}

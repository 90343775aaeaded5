// What the script adds to the picture: a search box, buttons and a tooltip.
import { type Frame, MARGIN, SVG } from "./frames";

const HTML = "http://www.w3.org/1999/xhtml";

const STYLE = `
.dogfish{--text:#1a1f29;--muted:#616a79;--raised:#fff;--line:#c9ced7;--faded:#eceef1;
  --accent:#1668c7;color-scheme:light dark}
@media (prefers-color-scheme:dark){.dogfish{--text:#e4e8ef;--muted:#98a2b3;--raised:#232831;
  --line:#414957;--faded:#262b34;--accent:#62a8ff}}
.frames g{cursor:pointer}
.frames g:hover rect{stroke:var(--text)}
.frames .hidden{display:none}
.frames .ancestor{opacity:.7}
.frames .faded rect{fill:var(--faded)}
.frames .faded text{fill:var(--muted)}
.overlay{pointer-events:none;color:var(--text)}
.controls{display:flex;gap:10px;align-items:center;justify-content:end;padding:9px ${MARGIN}px}
.controls>*{pointer-events:auto}
.controls :is(input,button){box-sizing:border-box;height:26px;padding:0 9px;font:inherit;
  border:1px solid var(--line);border-radius:6px;background:var(--raised);color:inherit}
.controls button{cursor:pointer}
.controls [aria-pressed=true]{border-color:var(--accent);color:var(--accent)}
.controls input{width:190px}
.controls :focus-visible{outline:2px solid var(--accent);outline-offset:-1px}
.tooltip{position:absolute;max-width:460px;padding:7px 10px;border:1px solid var(--line);
  border-radius:8px;background:var(--raised);box-shadow:0 4px 16px #0003;line-height:1.5;
  overflow-wrap:anywhere}
.tooltip :first-child{font-weight:600}
.tooltip :nth-child(2){color:var(--muted)}`;

function add<Name extends keyof HTMLElementTagNameMap>(
  parent: Element,
  name: Name,
  properties: Partial<HTMLElementTagNameMap[Name]> = {},
): HTMLElementTagNameMap[Name] {
  const element = document.createElementNS(HTML, name) as HTMLElementTagNameMap[Name];
  return parent.appendChild(Object.assign(element, properties));
}

export interface Controls {
  search: HTMLInputElement;
  found: HTMLOutputElement;
  reset: HTMLButtonElement;
  fullNames: HTMLButtonElement;
  tooltip: HTMLElement;
}

export function addControls(picture: SVGSVGElement): Controls {
  picture.appendChild(document.createElementNS(SVG, "style")).textContent = STYLE;
  const overlay = picture.appendChild(document.createElementNS(SVG, "foreignObject"));
  overlay.setAttribute("class", "overlay");
  overlay.setAttribute("width", "100%");
  overlay.setAttribute("height", "100%");
  const bar = add(overlay, "div", { className: "controls" });
  return {
    reset: add(bar, "button", { textContent: "Reset zoom", title: "Escape", hidden: true }),
    found: add(bar, "output", { title: "The share of all stacks that hold any of them" }),
    fullNames: add(bar, "button", { textContent: "Full names", ariaPressed: "false" }),
    search: add(bar, "input", {
      type: "search",
      placeholder: "Search functions (/)",
      ariaLabel: "Search functions",
      spellcheck: false,
    }),
    tooltip: add(overlay, "div", { className: "tooltip", role: "tooltip", hidden: true }),
  };
}

/** Beside the pointer, on the side that has room. Without a frame, it goes. */
export function showTooltip(
  picture: SVGSVGElement,
  tooltip: HTMLElement,
  pointer: MouseEvent,
  frame?: Frame,
): void {
  tooltip.hidden = !frame;
  if (!frame) return;
  tooltip.replaceChildren();
  for (const line of [frame.name, ...frame.facts]) add(tooltip, "div", { textContent: line });
  const { width, height } = picture.viewBox.baseVal;
  const { x, y } = new DOMPoint(pointer.clientX, pointer.clientY).matrixTransform(
    picture.getScreenCTM()?.inverse(),
  );
  const isRight = x > width / 2;
  const isLow = pointer.clientY > innerHeight - 140;
  Object.assign(tooltip.style, {
    left: isRight ? "" : `${x + 14}px`,
    right: isRight ? `${width - x + 12}px` : "",
    top: isLow ? "" : `${y + 16}px`,
    bottom: isLow ? `${height - y + 12}px` : "",
  });
}

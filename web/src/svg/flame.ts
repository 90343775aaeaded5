// The script of `dogfish export --format svg`. The picture is whole without it.
import { count, share } from "../ui/format";
import { addControls, showTooltip } from "./controls";
import { type Frame, layOut, mark, readFrames } from "./frames";

function animate(picture: SVGSVGElement, frames: readonly Frame[], top: Frame): void {
  const { search, found, reset, fullNames, tooltip } = addControls(picture);
  const byElement = new Map(frames.map((frame) => [frame.element as Element, frame]));
  const frameOf = ({ target }: Event): Frame | undefined =>
    target instanceof Element ? byElement.get(target.parentElement ?? target) : undefined;
  const { width: leastWidth, height: leastHeight } = picture.viewBox.baseVal;
  let zoomed = top;
  fullNames.hidden = frames.every(({ name, short }) => name === short);

  // It fills a wider window, and is scaled down to fit a narrower one.
  const draw = (): void => {
    picture.setAttribute("width", "100%");
    const shownWidth = picture.getBoundingClientRect().width || leastWidth;
    const width = Math.max(leastWidth, shownWidth);
    const height = Math.max(leastHeight, Math.floor((innerHeight * width) / shownWidth));
    picture.setAttribute("height", String((height * shownWidth) / width));
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    layOut(frames, zoomed, width, fullNames.ariaPressed === "true");
  };
  const zoomTo = (frame: Frame): void => {
    zoomed = frame;
    reset.hidden = frame === top;
    draw();
  };
  const find = (): void => {
    const { names, total } = mark(frames, search.value);
    const isCut = !!picture.querySelector(".left-out");
    const result = `${count(names)} found, ${isCut ? "at least " : ""}${share(total, top.total)}`;
    found.value = !search.value ? "" : names ? result : isCut ? "none drawn" : "none";
  };

  picture.addEventListener("click", (event) => {
    const frame = frameOf(event);
    if (frame) zoomTo(frame);
    else if (event.target === reset) zoomTo(top);
  });
  picture.addEventListener("mousemove", (event) => {
    showTooltip(picture, tooltip, event, frameOf(event));
  });
  picture.addEventListener("mouseleave", (event) => {
    showTooltip(picture, tooltip, event);
  });
  fullNames.addEventListener("click", () => {
    fullNames.ariaPressed = String(fullNames.ariaPressed !== "true");
    draw();
  });
  search.addEventListener("input", find);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    } else if (event.key === "Escape" && event.target !== search && zoomed !== top) {
      zoomTo(top);
    } else if (event.key === "Escape") {
      search.value = "";
      search.blur();
      find();
    }
  });
  addEventListener("resize", draw);
  draw();
}

const picture = document.currentScript?.closest("svg");
const frames = picture ? readFrames(picture) : [];
if (picture && frames[0]) animate(picture, frames, frames[0]);

// What stands beside the chart: the recordings of a trend, or the sizes and caches of a growth.
import type { JSX } from "preact";
import type { Diff } from "../api/diff_types";
import { baseName, count } from "../ui/format";
import { type Subject, compare } from "./address";
import { binaryBytes, bounds, changeOf, intervalTitle, measured } from "./change";
import { Gist } from "./parts";
import { type Line, elementName } from "./series";
import { sizeLabel } from "./SeriesChart";

export function Steps({ diff }: { diff: Diff }): JSX.Element {
  const unit = diff.overall.find(({ name }) => name === diff.subject)?.unit ?? diff.unit;
  return (
    <aside class="series-panel" aria-label="Recordings">
      <h2>Each against the one before</h2>
      <ol>
        {diff.recordings.map((row, side) => {
          const before = diff.recordings[side - 1];
          const step = before && changeOf(row, "step");
          const help = step && `${intervalTitle(diff.confidence)} ${bounds(step, unit)}`;
          return (
            <li key={side}>
              <button
                type="button"
                disabled={!before}
                title={`${count(row.runs, "run")}${help ? `; ${help}. Click to compare the two` : ""}`}
                onClick={() => {
                  if (before) compare({ files: [before.name, row.name] });
                }}
              >
                <span class="cut">{baseName(row.name)}</span>
                <span class="number">{measured(row.value, { ...row, unit })}</span>
                <span class="number">
                  <Gist change={step} />
                </span>
              </button>
            </li>
          );
        })}
      </ol>
    </aside>
  );
}

export function Caches(props: {
  subject: Subject;
  cacheBytes: number[];
  line?: Line;
}): JSX.Element {
  const { subject, line } = props;
  const caches = props.cacheBytes
    .filter(Boolean)
    .map((bytes, level) => `L${level + 1} ${binaryBytes(bytes)}`);
  return (
    <aside class="series-panel" aria-label="Sizes and caches">
      <h2>Caches</h2>
      <p>{caches.join(" · ") || "The recording does not tell their sizes."}</p>
      {caches.length > 0 && (
        <label>
          <span class="muted">
            Bytes per element{!line?.points[0]?.bytes && " (to draw the caches)"}
          </span>
          <input
            type="number"
            min={1}
            aria-label="Bytes per element"
            value={subject.elementBytes ?? ""}
            onChange={({ currentTarget }) => {
              if (currentTarget.reportValidity())
                compare({ ...subject, elementBytes: currentTarget.value || undefined });
            }}
          />
        </label>
      )}
      <h2 class="cut" title={line?.name}>
        {line?.name} per {elementName(line?.points[0])}
      </h2>
      <ol>
        {line?.points.map((point, side) => (
          <li key={side} title={point.recording}>
            <div>
              <span class="cut">
                {sizeLabel(point)} <span class="muted">{point.fits_in}</span>
              </span>
              <span class="number">{measured(point.value / (point.size ?? 1), point)}</span>
              <span class="number gist" data-verdict="rose">
                {point.jump && `▲ ${point.jump.toFixed(1)}×`}
              </span>
            </div>
          </li>
        ))}
      </ol>
      {line?.points.some((point) => point.jump) && (
        <p class="muted">▲ A jump that growth does not explain</p>
      )}
    </aside>
  );
}

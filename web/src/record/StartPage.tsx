import type { JSX } from "preact";
import { ChooserButton } from "../compare/Chooser";
import { moveFocus } from "../ui/Menu";
import { PresetMenu } from "./RecordBar";
import { describeTarget } from "./recorder";
import { RecordingItems } from "./RecordingList";
import { type RecordProps, TargetPicker } from "./TargetPicker";

export function StartPage({ server, recorder }: RecordProps): JSX.Element {
  return (
    <div class="page">
      <h1>What is slow?</h1>
      <p class="lead">Record it as it is. It needs no rebuild, and no frame pointers.</p>
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          recorder.start();
        }}
      >
        <TargetPicker server={server} recorder={recorder} />
        <footer>
          <PresetMenu server={server} recorder={recorder} />
          <button type="submit" class="primary start" disabled={!describeTarget(recorder.plan)}>
            Start
          </button>
        </footer>
      </form>
      <div class="list-title">
        <h2>Recent recordings</h2>
        <ChooserButton server={server} class="link">
          Compare…
        </ChooserButton>
      </div>
      <div class="card menu" role="menu" aria-label="Recent recordings" onKeyDown={moveFocus}>
        <RecordingItems given={server.file} />
      </div>
    </div>
  );
}

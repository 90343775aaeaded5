// When each thread ran.
import type { JSX } from "preact";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import { ask } from "../state/query";
import { PROCESS_FILTERS } from "../state/ranks";
import { Lanes } from "./Lanes";
import { RangeStrip, type Track } from "./RangeStrip";

const BIN_WIDTH = 2;

interface Props {
  address: Address;
  overview: Overview;
}

function Threads({ address, overview, track }: Props & { track: Track }): JSX.Element {
  const question = {
    from: address.get("window-from"),
    to: address.get("window-to"),
    bins: Math.min(4000, Math.ceil(track.width / BIN_WIDTH / 100) * 100),
  };
  const { data, status } = useAnswer(
    "activity",
    ask(address, question, ["run", ...PROCESS_FILTERS]),
  );
  return (
    <div {...status}>
      {data && (
        <Lanes
          viewport={track.viewport}
          cores={overview.info.cpu_count}
          activity={data}
          span={track.shown}
          width={track.width}
          chosen={address.all("thread")}
        />
      )}
    </div>
  );
}

export function ActivityStrip(props: Props): JSX.Element {
  return (
    <RangeStrip {...props} label="Activity">
      {(track) => <Threads {...props} track={track} />}
    </RangeStrip>
  );
}

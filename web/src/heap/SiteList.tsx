// Call sites, each with a figure, and ways to its stacks, its code and data mining.
import type { ComponentChildren, JSX } from "preact";
import type { CallSite } from "../api/heap_types";
import { onContextMenu, openFunctionMenu } from "../profile/FunctionMenu";
import { isLive } from "../snapshot/manifest";
import type { Changes } from "../state/address";
import { revealInTree, showSite } from "../state/selection";
import { classes, place, share } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { briefest } from "../ui/names";
import { below } from "../ui/Popover";
import { barStyle } from "../ui/Share";
import { ShortName } from "../ui/ShortName";

const OTHER_SITES = "All other sites";
const RUNTIME_HINT =
  "The C and C++ libraries keep some blocks to the end on purpose, such as libstdc++’s reserve for exceptions";

function whereOf(site: CallSite): string {
  // A function without a name is called after its module.
  return (
    place(site.at_file, site.at_line) ||
    (site.name.startsWith(site.module) ? "no source line" : site.module)
  );
}

/** `std::vector<int>::push_back` is `vector::push_back`. */
function gistOf(wrapper: string): string {
  const bare = briefest(wrapper).replace(/<…>|\(…\)/g, "");
  return bare.split("::").slice(-2).join("::");
}

/** For a tooltip. */
export function SiteName({ site, colour }: { site?: CallSite; colour?: string }): JSX.Element {
  return (
    <p class="site-name">
      {colour && <span class="key" style={{ background: `var(--${colour})` }} />}
      <span class="cut">{site ? <ShortName name={site.name} /> : OTHER_SITES}</span>
      {site && <span class="muted">{place(site.at_file, site.at_line)}</span>}
    </p>
  );
}

function Links({ site, weighing }: { site: CallSite; weighing: Changes }): JSX.Element {
  return (
    <span class="links" onContextMenu={onContextMenu(site)}>
      <button
        type="button"
        class="link name"
        title={`Show the stacks of ${site.name}${site.through ? `\nwhich allocates through ${site.through}` : ""}`}
        onClick={() => {
          revealInTree(site.id, weighing);
        }}
      >
        <span class="cut">
          <ShortName name={site.name} />
        </span>
      </button>
      {site.is_code && !site.is_of_runtime && (
        <button
          type="button"
          class="link where"
          title="Open the code"
          onClick={() => {
            showSite(site, weighing);
          }}
        >
          <span class="cut">{whereOf(site)}</span>
        </button>
      )}
      {site.through && (
        <span class="through" title={site.through}>
          <span class="cut">via {gistOf(site.through)}</span>
        </span>
      )}
      {site.is_of_runtime && (
        <span class="own" title={RUNTIME_HINT}>
          the library’s own
        </span>
      )}
      <IconButton
        icon="more"
        label={`${isLive ? "Data mining" : "More"}: ${site.name}`}
        onClick={(event) => {
          openFunctionMenu(site, below(event.currentTarget));
        }}
      />
    </span>
  );
}

export function SiteRow(props: {
  /** Without it, the row is of all other sites. */
  site?: CallSite;
  /** The changes to the query under which the site has weight. */
  weighing: Changes;
  part: number;
  whole: number;
  /** Its colour in a chart. Without one, it has a bar. */
  colour?: string;
  isMarked?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const { site, colour, part, whole } = props;
  return (
    <li class={classes("site", { marked: props.isMarked })}>
      {colour && <span class="key" style={{ background: `var(--${colour})` }} />}
      {site ? (
        <Links site={site} weighing={props.weighing} />
      ) : (
        <span class="links muted">{OTHER_SITES}</span>
      )}
      <span class="number">{props.children}</span>
      <span
        class={classes("number muted percent", { barred: !colour })}
        style={barStyle(part, whole)}
      >
        {share(part, whole)}
      </span>
    </li>
  );
}

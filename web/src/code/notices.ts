// What to know before believing a listing.
import type { Listing, SourceFile } from "../api/code_types";
import type { Notice } from "../api/types";
import { eventNoun } from "../state/recording";
import { count } from "../ui/format";

const notice = (id: string, message: string): Notice => ({ id, message, remedy: null });

/** Files that are missing for one reason share a notice, or they would crowd the code out. */
function missingFiles(files: readonly SourceFile[]): Notice[] {
  const missing = files.filter((file) => !file.found && file.warning);
  return [...new Set(missing.map((file) => file.warning ?? ""))].map((warning) => {
    const [first, ...others] = missing.filter((file) => file.warning === warning);
    const more = others.length ? ` The same goes for ${count(others.length, "other file")}.` : "";
    return notice("no-source", `${first?.path ?? ""}: ${warning}${more}`);
  });
}

export function noticesOf(listing: Listing): Notice[] {
  const notices = listing.files
    .filter((file) => file.found && file.warning)
    .map((file) => notice("changed-source", `${file.path}: ${file.warning ?? ""}`));
  if (!listing.total)
    notices.push(notice("unsampled", `The filters leave no ${eventNoun()} in this function.`));
  return [...notices, ...missingFiles(listing.files), ...listing.notices];
}

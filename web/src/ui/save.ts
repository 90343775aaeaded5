import { baseName } from "./format";

/** Downloads a file that is named after a recording. Returns its name. */
export function saveFile(content: Blob, recording: string, suffix: string): string {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${baseName(recording).replace(/\.dogfish$/, "")}.${suffix}`;
  link.click();
  URL.revokeObjectURL(link.href);
  return link.download;
}

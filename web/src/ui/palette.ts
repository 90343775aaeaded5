// A hue for each library. Red is kept for the kernel.
import { createContext } from "preact";
import type { Library } from "../api/types";

/** In degrees: hues that are this far apart in turn never come close again. */
export const GOLDEN_ANGLE = 137.5;

// Not a library: its frames say why a thread was not running.
const MARKERS = "[no code]";
const KERNEL_HUE = 25;
const HUES = [250, 155, 85, 305, 200, 120, 278, 65, 178, 225];

export interface Tint {
  hue: number;
  /** 0 is grey. */
  strength: number;
}

export class Palette {
  private readonly hues = new Map<string, number>();

  /** The heaviest libraries get the hues that are furthest apart. */
  constructor(libraries: readonly Library[] = []) {
    for (const library of libraries) this.tint(library.name, library.kernel);
  }

  tint(library: string, isKernel: boolean): Tint {
    if (isKernel) return { hue: KERNEL_HUE, strength: 1.25 };
    if (!library || library === MARKERS) return { hue: 0, strength: 0 };
    const hue = this.hues.get(library) ?? HUES[this.hues.size % HUES.length] ?? 0;
    this.hues.set(library, hue);
    return { hue, strength: 1 };
  }

  /** For an element of class `tinted`. */
  style(library: string, isKernel: boolean): Record<string, number> {
    const { hue, strength } = this.tint(library, isKernel);
    return { "--hue": hue, "--strength": strength };
  }
}

export const PaletteContext = createContext(new Palette());

// Arithmetic that the language lacks.

/** Where the limits cross, `least` holds. */
export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, value));

export const sum = (values: readonly number[] = []): number => values.reduce((a, b) => a + b, 0);

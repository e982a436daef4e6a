/** Past changes, by whether a protocol held them and whether they went on to cause friction. */
export interface Counts {
  heldCaused: number;
  heldClean: number;
  restCaused: number;
  restClean: number;
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

/** The chance of each `heldCaused` from 0 up, if friction fell on changes at random: the hypergeometric distribution. */
function chancesOf({ heldCaused, heldClean, restCaused, restClean }: Counts): number[] {
  const [held, rest, caused] = [heldCaused + heldClean, restCaused + restClean, heldCaused + restCaused];
  const [least, most] = [Math.max(0, caused - rest), Math.min(held, caused)];
  // Logarithms, since the terms themselves overflow.
  const logs = [0];
  for (let k = least; k < most; k++)
    logs.push((logs.at(-1) ?? 0) + Math.log(((held - k) * (caused - k)) / ((k + 1) * (rest - caused + k + 1))));
  const top = Math.max(...logs);
  const weights = logs.map((log) => Math.exp(log - top));
  const total = sum(weights);
  return [...Array<number>(least).fill(0), ...weights.map((weight) => weight / total)];
}

function convolve(some: readonly number[], others: readonly number[]): number[] {
  const sums = Array<number>(some.length + others.length - 1).fill(0);
  for (const [i, one] of some.entries())
    for (const [j, other] of others.entries()) sums[i + j] = (sums[i + j] ?? 0) + one * other;
  return sums;
}

/**
 * The chance that so many causes of friction, or more, would be held if friction fell at random within each group.
 * For one group this is Fisher's one-sided exact test, and for several the exact form of Cochran–Mantel–Haenszel.
 */
export function chanceOf(groups: readonly Counts[]): number {
  const chances = groups.map(chancesOf).reduce(convolve, [1]);
  return sum(chances.slice(sum(groups.map(({ heldCaused }) => heldCaused))));
}

/** How many times as often held changes caused friction as the others of their group (Mantel–Haenszel's risk ratio). */
export function liftOf(groups: readonly Counts[]): number {
  let [above, below] = [0, 0];
  for (const { heldCaused, heldClean, restCaused, restClean } of groups) {
    const [held, rest] = [heldCaused + heldClean, restCaused + restClean];
    above += (heldCaused * rest) / (held + rest);
    below += (restCaused * held) / (held + rest);
  }
  return above > 0 ? above / below : 0;
}

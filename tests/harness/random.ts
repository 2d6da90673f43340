/** Gives whole numbers below a bound, the same for the same seed. It is Park and Miller's generator. */
export function seeded(seed: number): (bound: number) => number {
  let state = seed * 7919;
  return (bound) => {
    state = (state * 48271) % 2147483647;
    return Math.floor((state / 2147483647) * bound);
  };
}

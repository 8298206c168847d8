/** Gives a function that picks from lists, always in the same way for one seed. */
export function chooser(seed) {
  let state = seed * 7919 + 1;
  return (items) => items[(state = state * 48271 % 0x7fffffff) % items.length];
}

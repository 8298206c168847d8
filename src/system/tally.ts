/** How many items have each name, the commonest first. */
export function tally<Item, Name>(items: Iterable<Item>, nameOf: (item: Item) => Name): Map<Name, number> {
  const counts = new Map<Name, number>();
  for (const item of items) {
    const name = nameOf(item);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

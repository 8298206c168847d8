/** The commonest first. */
export function countBy<Item>(items: Item[], nameOf: (item: Item) => string): [name: string, count: number][] {
  const counts = new Map<string, number>();
  for (const name of items.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

/** As in "3 fixed, 1 open". */
export function countsText<Item>(items: Item[], nameOf: (item: Item) => string): string {
  return countBy(items, nameOf).map(([name, count]) => `${count} ${name}`).join(", ");
}

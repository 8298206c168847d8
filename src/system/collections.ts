// Lists, maps and searches that the standard library lacks.

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** How many of the sorted items have a key that is at most `limit`. */
export function countUpTo<T>(items: readonly T[], limit: number, key: (item: T) => number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if (item !== undefined && key(item) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Every item that `expand` leads to, the first ones included, without recursion. */
export function reachable<T>(first: readonly (T | undefined)[], expand: (item: T) => readonly (T | undefined)[]): T[] {
  const items = first.filter((item): item is T => item !== undefined);
  for (const item of items) {
    for (const next of expand(item)) if (next !== undefined) items.push(next);
  }
  return items;
}

/** Works a value out once for each key, and keeps it for as long as the key lives. */
export function memoized<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** For data whose keys were written in one order. */
export function isSameJson(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** How many items have each name, the commonest first. */
export function tally<Item, Name>(items: Iterable<Item>, nameOf: (item: Item) => Name): Map<Name, number> {
  const counts = new Map<Name, number>();
  for (const item of items) {
    const name = nameOf(item);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

export function isSubset<T>(some: readonly T[], all: readonly T[]): boolean {
  return some.every((item) => all.includes(item));
}

export function without<T>(items: Iterable<T>, others: ReadonlySet<T>): Set<T> {
  return new Set([...items].filter((item) => !others.has(item)));
}

export function inBoth<T>(items: Iterable<T>, others: ReadonlySet<T>): Set<T> {
  return new Set([...items].filter((item) => others.has(item)));
}

/** For sorting. By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

// Which bindings a use of a name can see. A name's bindings are found from that name's own occurrences in the text.
import { append, countUpTo } from "../../system/collections.ts";
import type { Adapter, NameBinding } from "./adapter.ts";
import { type Nearest, nearest, type Node } from "./node.ts";
import type { Words } from "./words.ts";

/** How many conditional assignments to one name are told apart by their order. It keeps minified code linear. */
const MAX_CANDIDATES = 64;

/** One name's bindings by scope, each list in the order of taking effect. */
interface Table {
  byScope: Map<Node, NameBinding[]>;
  /** Scopes in which the name is the file's global. */
  global: Set<Node>;
  nearestScope: Nearest;
}

interface Candidates {
  bindings: NameBinding[];
  /** Set when there were too many to list: all of the name's bindings in that scope, the same array for every use. */
  overflow?: NameBinding[];
}

export class Scopes {
  /** A function's body, that is: its defaults and decorators run with the code around it. */
  readonly #nearestFunction: Nearest;
  readonly #nearestDeclaration: Nearest;
  readonly #declared = new Map<Node, NameBinding[]>();
  readonly #byName = new Map<string, NameBinding[]>();
  readonly #tables = new Map<string, Table>();
  readonly #searched = new Set<string>();
  /** Constructs that are declared, with all those around them. */
  readonly #complete = new Set<Node>();
  #cursor: Node;

  constructor(private readonly root: Node, private readonly adapter: Adapter, private readonly words: Words) {
    this.#cursor = root;
    this.#nearestFunction = nearest((node) =>
      adapter.functions.has(node.parent?.type ?? "") && node.parent?.field("body") === node
    );
    this.#nearestDeclaration = nearest((node) => Object.hasOwn(adapter.declarations, node.type));
  }

  nodeAt(offset: number): Node {
    return this.#cursor = this.#cursor.find(offset);
  }

  /** The bindings of the constructs around a node, except constructs in `seen`, to which these are added. */
  declaredAround(node: Node, seen: Set<Node>): NameBinding[] {
    const constructs: Node[] = [];
    for (let at = this.#nearestDeclaration(node); at && !seen.has(at); at = this.#nearestDeclaration(at.parent)) {
      seen.add(at);
      constructs.push(at);
      if (this.adapter.functions.has(at.type)) break;
    }
    return constructs.flatMap((construct) => this.declare(construct));
  }

  /** The bindings that may give a name its value at `use`. None: nothing in the file binds it. */
  lookUp(name: string, use: Node, space?: string): Candidates {
    const table = this.table(name, space);
    for (const scope of this.scopesAround(table, use)) {
      const all = table.byScope.get(scope) ?? [];
      const bindings = this.reaching(all, scope, use);
      if (bindings.length > 0) return { bindings, overflow: bindings.length >= MAX_CANDIDATES ? all : undefined };
    }
    return { bindings: [] };
  }

  /** All bindings of the name that `use` refers to, those after it too: a loop or a call may run them first. */
  everyBinding(name: string, use: Node): NameBinding[] {
    const table = this.table(name);
    for (const scope of this.scopesAround(table, use)) {
      const all = table.byScope.get(scope) ?? [];
      if (this.reaching(all, scope, use).length > 0) return all;
    }
    return [];
  }

  /** The star imports in force at `use`. `words` are those of which one stands in every import. */
  starsAt(use: Node, words: readonly string[]): NameBinding[] {
    if (!this.#tables.has("* ")) words.forEach((word) => this.search(word));
    const table = this.table("*");
    return [...this.scopesAround(table, use)].flatMap((scope) => table.byScope.get(scope) ?? []);
  }

  private *scopesAround(table: Table, use: Node): Generator<Node> {
    let scope = table.nearestScope(use);
    while (scope) {
      yield scope;
      if (this.adapter.isolates?.(scope)) return;
      scope = table.nearestScope(table.global.has(scope) ? this.root : scope.parent);
    }
  }

  private reaching(bindings: NameBinding[], scope: Node, use: Node): NameBinding[] {
    const [first] = bindings;
    if (!first || first.except?.holds(use.start)) return [];
    const inner = this.#nearestFunction(use);
    const isDeferred = inner !== undefined && inner !== this.#nearestFunction(scope);
    const reach = first.reach ?? "scope";
    if (isDeferred && reach === "direct") return [];
    const before = latest(bindings, use.start, use.start);
    if (reach === "after" || reach === "direct") return before;
    if (!isDeferred) return before.length > 0 || reach === "runtime" ? before : [first];
    // A function usually runs once its surroundings have finished, but an import above it surely served it too.
    return [...latest(bindings, Infinity, use.start), ...before.filter((binding) => binding.module !== undefined)];
  }

  private declare(construct: Node): NameBinding[] {
    let bindings = this.#declared.get(construct);
    if (!bindings) {
      this.#declared.set(construct, bindings = this.adapter.declarations[construct.type]?.(construct) ?? []);
      for (const binding of bindings) append(this.#byName, binding.name, binding);
    }
    return bindings;
  }

  private search(word: string): void {
    if (this.#searched.has(word)) return;
    this.#searched.add(word);
    for (const offset of this.words.offsets(word)) {
      let at = this.#nearestDeclaration(this.nodeAt(offset));
      for (; at && !this.#complete.has(at); at = this.#nearestDeclaration(at.parent)) {
        this.#complete.add(at);
        this.declare(at);
      }
    }
  }

  private table(name: string, space = ""): Table {
    let table = this.#tables.get(`${name} ${space}`);
    if (table) return table;
    if (name !== "*") this.search(name);
    const bindings = (this.#byName.get(name) ?? []).filter(({ spaces }) => !space || !spaces || spaces.includes(space));
    this.#tables.set(`${name} ${space}`, table = this.buildTable(bindings.sort((a, b) => a.at - b.at)));
    return table;
  }

  private buildTable(bindings: NameBinding[]): Table {
    const redirects = new Map(bindings.filter((b) => b.redirect).map(({ scope, redirect }) => [scope, redirect]));
    redirects.delete(this.root);
    const own = new Set(bindings.filter((b) => !redirects.has(b.scope)).map((binding) => binding.scope));
    const nearestOwner = nearest((node) => own.has(node));
    const byScope = new Map<Node, NameBinding[]>();
    for (const binding of bindings.filter(({ redirect }) => !redirect)) {
      const redirect = redirects.get(binding.scope);
      const declaredIn = redirect ? undefined : binding.scope;
      const scope = redirect === "global" ? this.root : declaredIn ?? nearestOwner(binding.block);
      // Assigning to a global that the file never declares does not hide it.
      if (scope) append(byScope, scope, binding);
    }
    const global = new Set<Node>();
    for (const [scope, redirect] of redirects) if (scope && redirect === "global") global.add(scope);
    const isScope = (node: Node) => byScope.has(node) || global.has(node) || this.adapter.isolates?.(node) === true;
    return { byScope, global, nearestScope: nearest(isScope) };
  }
}

/** The last binding up to `time` that has surely run for code at `place`, and the conditional ones after it. */
function latest(bindings: NameBinding[], time: number, place: number): NameBinding[] {
  const count = countUpTo(bindings, time, (binding) => binding.at);
  const found: NameBinding[] = [];
  for (const binding of bindings.slice(Math.max(0, count - MAX_CANDIDATES), count).reverse()) {
    found.push(binding);
    const block = binding.block ?? binding.scope;
    if (binding.at <= place ? block?.holds(place) : block === binding.scope) break;
  }
  return found;
}

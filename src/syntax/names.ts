// What an expression refers to: its leftmost name is followed through scopes, imports and aliases, and the members
// after it are appended. It is shared by all languages.
import { type Adapter, type Binding, type Expression, globalName, imported, LOCAL, type Meaning } from "./adapter.ts";
import type { Language } from "./languages.ts";
import type { Node } from "./node.ts";
import type { Syntax } from "./parser.ts";
import { Scopes } from "./scopes.ts";
import type { Words } from "./words.ts";

/** No real name is longer, or has more possible values. The limits keep generated code linear. */
const MAX_MEMBERS = 24;
const MAX_MEANINGS = 64;

type Source = Pick<Binding, "module" | "value" | "members">;

/** Yields each node whose meanings it needs, so that a long chain needs no deep stack. */
type Evaluation = Generator<Node, Meaning[], Meaning[]>;

export class Names {
  readonly scopes: Scopes;
  readonly adapter: Adapter;
  readonly #expressions = new Map<Node, Expression | undefined>();
  readonly #meanings = new Map<Node, Meaning[]>();

  constructor(syntax: Syntax, private readonly language: Language, words: Words) {
    this.adapter = syntax.adapter;
    this.scopes = new Scopes(syntax.root, syntax.adapter, words);
  }

  expression(node: Node): Expression | undefined {
    if (!this.#expressions.has(node)) this.#expressions.set(node, this.adapter.expression(node));
    return this.#expressions.get(node);
  }

  /** Everything that an expression may refer to. */
  meanings(node: Node): Meaning[] {
    return this.#meanings.get(node) ?? this.run(this.meaningsOf(node));
  }

  valuesOf(binding: Source): Meaning[] {
    return this.run(this.evaluateBinding(binding));
  }

  /** The expression whose last name is spelled by this token: the token itself, or a member access. */
  spelledBy(token: Node): Node | undefined {
    let node: Node | undefined = token;
    // In `getattr(os, "system")` the word lies three levels down.
    for (let depth = 0; node && depth < 4; depth++, node = node.parent) {
      const expression = this.expression(node);
      if (expression?.kind === "member") return expression.token.holds(token.start) ? node : undefined;
      if (expression && node === token) return node;
      // A path that stands for one name, such as Rust's `self::exit`.
      if (expression && depth === 1 && node.end === token.end && expression.kind !== "same") return node;
    }
    return undefined;
  }

  /** The expression that wraps this one and has the same value. */
  wrapperOf(node: Node): Node | undefined {
    // An argument is two levels down.
    return [node.parent, node.parent?.parent].find((outer) => {
      const expression = outer && this.expression(outer);
      return expression?.kind === "same" && expression.options.includes(node);
    });
  }

  /** The member access that has this expression as its object. Among flat tokens, that is the next one. */
  accessOn(node: Node): Node | undefined {
    return [node.parent, node.next].find((outer) => {
      const expression = outer && this.expression(outer);
      return expression?.kind === "member" && expression.object === node;
    });
  }

  private run(first: Evaluation): Meaning[] {
    const stack: { node?: Node; evaluation: Evaluation }[] = [{ evaluation: first }];
    let result: Meaning[] = [];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const step = top.evaluation.next(result);
      if (step.done) {
        result = distinct(step.value);
        if (top.node) this.#meanings.set(top.node, result);
        stack.pop();
      } else if (this.#meanings.has(step.value)) {
        result = this.#meanings.get(step.value) ?? [];
      } else {
        // An alias that leads back to itself meets this.
        this.#meanings.set(step.value, [LOCAL]);
        stack.push({ node: step.value, evaluation: this.evaluate(step.value) });
      }
    }
    return result;
  }

  private *meaningsOf(node: Node | undefined): Evaluation {
    return node ? yield node : [LOCAL];
  }

  private *evaluate(node: Node): Evaluation {
    const expression = this.expression(node);
    switch (expression?.kind) {
      case undefined:
        return [LOCAL];
      case "known":
        return [expression.meaning];
      case "name":
        return yield* this.evaluateName(node, expression);
      case "member":
        return (yield* this.meaningsOf(expression.object)).map((object) => this.extend(object, [expression.name]));
      case "result": {
        const args = this.adapter.call(expression.callee)?.arguments();
        return (yield expression.callee).map((callee) => (args && this.adapter.returns?.(callee, args, node)) ?? LOCAL);
      }
      case "same": {
        const meanings: Meaning[] = [];
        for (const option of expression.options) meanings.push(...yield* this.meaningsOf(option));
        return meanings;
      }
    }
  }

  private *evaluateName(node: Node, expression: Expression & { kind: "name" }): Evaluation {
    const { name, space, from = node, unbound, skipsStars } = expression;
    const meanings: Meaning[] = [];
    for (const binding of this.scopes.lookUp(name, from, space)) meanings.push(...yield* this.evaluateBinding(binding));
    if (meanings.length > 0) return meanings;
    meanings.push(unbound ?? this.extend(globalName([]), [name]));
    if (skipsStars) return meanings;
    for (const star of this.scopes.starsAt(from, this.language.importWords)) {
      // The root of a star import's own path is not looked for in star imports.
      if (star.value === node) return meanings.slice(0, 1);
      const modules = yield* this.evaluateBinding(star);
      meanings.push(...modules.map((module) => ({ ...this.extend(module, [name]), implicit: true })));
    }
    return meanings.filter((meaning) => meaning.origin !== "local");
  }

  private *evaluateBinding({ module, value, members = [] }: Source): Evaluation {
    const bases = module === undefined ? yield* this.meaningsOf(value) : [imported(module)];
    return bases.map((base) => this.extend(base, members));
  }

  private extend(base: Meaning, added: readonly string[]): Meaning {
    const members = [...base.members, ...added];
    if (base.origin === "local" || members.length > MAX_MEMBERS) return { ...LOCAL, members: members.slice(-1) };
    const globals = this.language.globalObjects ?? [];
    if (base.origin === "global" || (globals.includes(base.module) && !this.adapter.slashModules)) {
      while (globals.includes(members[0] ?? "")) members.shift();
      return globalName(members);
    }
    // `default` is the module itself, as it is for a default import.
    if (this.adapter.slashModules && base.origin === "import" && members[0] === "default") members.shift();
    return { origin: base.origin, module: base.module, members };
  }
}

function distinct(meanings: Meaning[]): Meaning[] {
  if (meanings.length < 2) return meanings;
  const byName = new Map(meanings.map((m) => [`${m.origin} ${m.module} ${m.members.join(" ")}`, m]));
  return [...byName.values()].slice(0, MAX_MEANINGS);
}

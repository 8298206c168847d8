// What an expression refers to: its leftmost name is followed through scopes, imports and aliases, and the members
// after it are appended. It is shared by all languages.
import {
  type Adapter,
  type Expression,
  globalName,
  imported,
  keepEnds,
  LOCAL,
  type NameBinding,
  type NameMeaning,
} from "./adapter.ts";
import type { Language } from "./languages.ts";
import { type Nearest, nearest, type Node, pastParentheses } from "./node.ts";
import type { ParsedFile } from "./parser.ts";
import { Scopes } from "./scopes.ts";
import type { Words } from "./words.ts";

// How meanings are worked out: each once, without recursion, and in lists of bounded length.

/** How many possible values of one expression are followed. It keeps generated code linear. */
const MAX_MEANINGS = 64;

const OVERFLOW: NameMeaning = { ...LOCAL, isOverflow: true };

/** Something that has meanings: an expression, or whatever `key` stands for. */
type Question = Node | { key: object | string; evaluate(): Evaluation };

/** Yields each question whose answer it needs, so that a long chain needs no deep stack. */
type Evaluation = Generator<Question, NameMeaning[], NameMeaning[]>;

class Evaluator {
  readonly #answers = new Map<object | string, NameMeaning[]>();

  constructor(private readonly evaluate: (node: Node) => Evaluation) {}

  run(first: Evaluation): NameMeaning[] {
    const stack: { key?: object | string; evaluation: Evaluation }[] = [{ evaluation: first }];
    let answer: NameMeaning[] = [];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const step = top.evaluation.next(answer);
      if (step.done) {
        answer = step.value;
        if (top.key) this.#answers.set(top.key, answer);
        stack.pop();
        continue;
      }
      const question = step.value;
      const key = "key" in question ? question.key : question;
      const known = this.#answers.get(key);
      if (known) answer = known;
      else {
        // An alias that leads back to itself meets this.
        this.#answers.set(key, [LOCAL]);
        stack.push({ key, evaluation: "key" in question ? question.evaluate() : this.evaluate(question) });
      }
    }
    return answer;
  }
}

function meaningKey({ origin, module, members, namespace, isOverflow }: NameMeaning): string {
  return `${origin} ${module} ${members.join(" ")} ${namespace?.start} ${isOverflow}`;
}

/** Each meaning once. Merging makes no list longer than `MAX_MEANINGS`, `room` or its longest part: the rest overflows. */
function merged(lists: NameMeaning[][], room = 0): NameMeaning[] {
  const all = lists.flat();
  if (all.length < 2) return all;
  const distinct = [...new Map(all.map((meaning) => [meaningKey(meaning), meaning])).values()];
  const limit = lists.reduce((most, { length }) => Math.max(most, length), Math.max(MAX_MEANINGS, room));
  return distinct.length > limit ? [...distinct.slice(0, limit - 1), OVERFLOW] : distinct;
}

// The resolution itself.

type Source = Pick<NameBinding, "module" | "value" | "members" | "namespace">;

export class Names {
  readonly scopes: Scopes;
  readonly adapter: Adapter;
  readonly #expressions = new Map<Node, Expression | undefined>();
  readonly #evaluator = new Evaluator((node) => this.evaluate(node));
  readonly #root: Node;
  /** The expression itself, or the parentheses or cast around it, that is called. */
  readonly calleeAround: Nearest;
  /** The same, for one that names a decorator. */
  readonly decoratorNameAround: Nearest;

  /** With the file's `path`, a full name can lead back into the file. */
  constructor(syntax: ParsedFile, private readonly language: Language, words: Words, private readonly path?: string) {
    this.adapter = syntax.adapter;
    this.scopes = new Scopes(syntax.root, syntax.adapter, words);
    this.#root = syntax.root;
    const outwards = (node: Node) => this.wrapperOf(node);
    this.calleeAround = nearest((node) => this.adapter.call(node) !== undefined, outwards);
    this.decoratorNameAround = nearest((node) => this.adapter.decorator?.(node) !== undefined, outwards);
  }

  expression(node: Node): Expression | undefined {
    if (!this.#expressions.has(node)) this.#expressions.set(node, this.adapter.expression(node));
    return this.#expressions.get(node);
  }

  /** Everything that an expression may refer to. */
  meanings(node: Node): NameMeaning[] {
    return this.#evaluator.run(this.meaningsOf(node));
  }

  valuesOf(binding: Source): NameMeaning[] {
    return this.#evaluator.run(this.evaluateBinding(binding));
  }

  /** The expression whose last name is spelled by this token: the token itself, or a member access. */
  spelledBy(token: Node): Node | undefined {
    let node: Node | undefined = token;
    // In `getattr(os, "system")` the word lies three levels down.
    for (let depth = 0; node && depth < 4; depth++, node = pastParentheses(node)) {
      const expression = this.expression(node);
      if (expression?.kind === "member") return expression.token.holds(token.start) ? node : undefined;
      if (expression && node === token) return node;
      // A path that stands for one name, such as Rust's `self::exit`.
      if (expression && depth === 1 && node.end === token.end && expression.kind !== "same") return node;
    }
    return undefined;
  }

  /** The expression that wraps this one and has the same value. */
  private wrapperOf(node: Node): Node | undefined {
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

  private *meaningsOf(node: Node | undefined): Evaluation {
    return node ? yield node : [LOCAL];
  }

  private *evaluate(node: Node): Evaluation {
    const expression = this.expression(node);
    switch (expression?.kind) {
      case undefined:
        return [LOCAL];
      case "known":
        return yield* this.withOwnItem(expression.meaning);
      case "name":
        return yield* this.evaluateName(node, expression);
      case "member":
        return yield* this.membersOf(yield* this.meaningsOf(expression.object), expression.name);
      case "result":
        return this.resultsOf(node, expression.callee, yield expression.callee);
      case "same": {
        const options: NameMeaning[][] = [];
        for (const option of expression.options) options.push(yield* this.meaningsOf(option));
        return merged(options);
      }
    }
  }

  private resultsOf(call: Node, callee: Node, functions: NameMeaning[]): NameMeaning[] {
    const args = this.adapter.call(callee)?.arguments();
    const resultOf = (called: NameMeaning) => (args && this.adapter.returns?.(called, args, call)) ?? LOCAL;
    return merged([functions.map((called) => called.isOverflow ? OVERFLOW : resultOf(called))]);
  }

  private *evaluateName(node: Node, expression: Expression & { kind: "name" }): Evaluation {
    const { name, space, from = node, unbound = this.extend(globalName([]), [name]), skipsStars } = expression;
    const { bindings, overflow } = this.scopes.lookUp(name, from, space);
    if (bindings.length > 0) {
      const nearby = yield* this.evaluateAll(bindings);
      return overflow ? merged([nearby, yield { key: overflow, evaluate: () => this.evaluateAll(overflow) }]) : nearby;
    }
    const stars = skipsStars ? [] : this.scopes.starsAt(from, this.language.importWords);
    // The root of a star import's own path is not looked for in star imports.
    if (stars.length === 0 || stars.some(({ value }) => value === node)) return [unbound];
    const guesses = yield* this.guessesFrom(stars, name);
    return merged([[unbound, ...guesses]]).filter((one) => one.origin !== "local" || one.namespace || one.isOverflow);
  }

  /** What a name would be in each of these star imports. */
  private *guessesFrom(stars: NameBinding[], name: string): Evaluation {
    const guesses: NameMeaning[][] = [];
    for (const star of stars) {
      const members = yield* this.membersOf(yield* this.modulesOf(star), name);
      guesses.push(members.map((guess) => ({ ...guess, implicit: true })));
    }
    return merged(guesses, stars.length);
  }

  /** The later meanings of a star import's path are guesses themselves, but for a module of the file's own. */
  private *modulesOf(star: NameBinding): Evaluation {
    return (yield* this.evaluateBinding(star)).filter(({ namespace }, index) => index === 0 || namespace);
  }

  private *evaluateAll(bindings: NameBinding[]): Evaluation {
    const values: NameMeaning[][] = [];
    for (const binding of bindings) values.push(yield* this.evaluateBinding(binding));
    return merged(values);
  }

  private *evaluateBinding({ module, value, members = [], namespace }: Source): Evaluation {
    if (namespace) return [{ ...LOCAL, namespace }];
    const bases = module === undefined ? yield* this.meaningsOf(value) : [imported(module)];
    let meanings = bases.map((base) => this.extend(base, []));
    for (const name of members) meanings = yield* this.membersOf(meanings, name);
    return meanings;
  }

  private *membersOf(objects: NameMeaning[], name: string): Evaluation {
    const members: NameMeaning[][] = [];
    for (const object of objects) {
      if (object.namespace) members.push(yield this.itemOf(object.namespace, name));
      members.push(yield* this.withOwnItem(this.extend(object, [name])));
    }
    return merged(members, objects.length);
  }

  private *withOwnItem(meaning: NameMeaning): Evaluation {
    const isOwn = this.path !== undefined && this.adapter.isOwnItem?.(meaning, this.path);
    return isOwn ? [meaning, ...yield this.itemOf(this.#root, meaning.members.at(-1) ?? "")] : [meaning];
  }

  /** A member of a module that this file declares. It has no meaning where the module has no such name. */
  private itemOf(namespace: Node, name: string): Question {
    return { key: `${namespace.start} ${name}`, evaluate: () => this.evaluateItem(namespace, name) };
  }

  private *evaluateItem(first: Node, name: string): Evaluation {
    const found: NameMeaning[][] = [];
    // Modules may import each other whole, in a circle. The loop visits each that is added meanwhile, once.
    const namespaces = new Set([first]);
    for (const namespace of namespaces) {
      const { bindings } = this.scopes.lookUp(name, namespace);
      found.push(yield* this.evaluateAll(bindings));
      for (const star of bindings.length > 0 ? [] : this.scopes.starsAt(namespace, this.language.importWords)) {
        for (const module of yield* this.modulesOf(star)) {
          if (module.namespace) namespaces.add(module.namespace);
          else found.push([this.extend(module, [name])]);
        }
      }
    }
    return merged(found, found.length);
  }

  private extend(base: NameMeaning, added: readonly string[]): NameMeaning {
    if (base.origin === "local") {
      return added.length === 0 ? base : { ...LOCAL, members: added.slice(-1), isOverflow: base.isOverflow };
    }
    const members = keepEnds([...base.members, ...added]);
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

// The reader of shell. It turns a bash line into a flat list of every `Invocation` that the line could run, and runs
// nothing: variables, `cd`, pipes and substitutions are followed as far as the text tells, and the rest is `UNKNOWN`.
// `sudo sh -c 'cd a && rm b'` gives sudo, sh, cd and rm, the last with its folder. Every branch counts as taken.
import {
  type Assignment,
  type Command,
  type For,
  forEachChild,
  parse,
  type ParsedScript,
  type Pipeline,
  type Redirection as SourceRedirection,
  type Select,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { expand, type Expander, expandParts, expandWhole, visitSubstitutions } from "./expansion.ts";
import { type Invocation, joined, programName, type Redirection, UNKNOWN, type Word } from "./invocation.ts";
import { outputOf } from "./outputs.ts";
import { applyBuiltin, MAX_EXPORTS, setFlags, ShellState, type Surroundings, withVariables } from "./state.ts";
import { type Inner, innerCommands } from "./wrappers.ts";

export interface Walk {
  /** In the order of running. A wrapper comes before what it wraps. */
  invocations: Invocation[];
  /** Why the list may be incomplete. */
  problem?: string;
  /** The limit that cut the list short. It counts as a problem too. */
  limit?: string;
}

/** What a part of the line inherits from the parts around it. */
interface Frame extends Pick<Invocation, "stdin" | "wrapper" | "runsOn" | "isConditional"> {
  shell: ShellState;
  depth: number;
  /** Collects the commands whose output goes to the pipe or substitution around this part. */
  printers?: Invocation[];
  /** Where the unknown parts of the shell text being read came from. */
  origin?: Invocation[];
}

const MAX_DEPTH = 24;
/** Loops, functions and nested shells read text again. This bounds that work, in characters. */
const REREADING_BUDGET = 400_000;

class Walker implements Walk {
  readonly invocations: Invocation[] = [];
  problem: string | undefined;
  limit: string | undefined;
  private budget = REREADING_BUDGET;
  /** The commands that follow the keyword `time`. */
  private readonly timed = new Set<SyntaxNode | undefined>();

  private readonly afford = (cost: number): boolean => {
    this.budget -= cost;
    if (this.budget < 0) this.limit ??= "it expands to too much";
    return this.budget >= 0;
  };

  private expander(frame: Frame): Expander {
    const substitute = (script: ParsedScript | undefined) =>
      this.capture(script, { ...frame, shell: frame.shell.subshell() });
    return { shell: frame.shell, afford: this.afford, substitute };
  }

  /** Visits a node, and gives what it prints. */
  private capture(node: SyntaxNode | undefined, frame: Frame): Word {
    const from: Invocation[] = [];
    if (node) this.visit(node, { ...frame, printers: from });
    const printed = from.filter(({ program }) => program !== "cd")
      .map((one) => outputOf(one, frame.shell.surroundings) ?? UNKNOWN).join("");
    return { text: this.afford(printed.length / 8) ? printed : UNKNOWN, from };
  }

  visit(node: SyntaxNode, frame: Frame): void {
    switch (node.type) {
      case "Script":
        this.problem ??= node.errors?.[0]?.message;
        return this.statements(node.commands, frame);
      case "CompoundList":
        return this.statements(node.commands, frame);
      case "Pipeline":
        return this.pipeline(node, frame);
      case "Command":
        return this.command(node, frame);
      case "Subshell":
        return this.visit(node.body, { ...frame, shell: frame.shell.subshell() });
      case "BraceGroup":
        return this.visit(node.body, frame);
      case "For":
      case "Select":
        return this.loop(node, frame);
      case "Redirected": {
        const { redirections, stdin } = this.redirections(node.redirects, frame);
        const holder = this.record([], { ...frame, printers: undefined }, { redirections });
        return this.visit(node.command, {
          ...frame,
          stdin: stdin && { ...stdin, from: [...stdin.from ?? [], holder] },
        });
      }
      case "Function": {
        const shell = frame.shell.subshell();
        shell.set("@", [{ text: UNKNOWN }]);
        this.visit(node.body, { ...frame, shell, printers: undefined, isConditional: true });
        return void frame.shell.functions.set(node.name.value, node.body);
      }
      case "If":
      case "Case":
        return forEachChild(node, (child) => this.visit(child, { ...frame, isConditional: true }));
      case "Word":
      case "TestCommand":
      case "ArithmeticCommand":
        return visitSubstitutions(node, this.expander(frame));
      default:
        return forEachChild(node, (child) => this.visit(child, frame));
    }
  }

  private statements(statements: readonly Statement[], frame: Frame): void {
    for (const { command, background } of statements) {
      this.visit(command, background ? { ...frame, shell: frame.shell.subshell() } : frame);
    }
  }

  private pipeline({ commands, prefixes }: Pipeline, frame: Frame): void {
    if (prefixes.some(({ type }) => type === "Time")) this.timed.add(commands[0]);
    let { stdin } = frame;
    commands.forEach((command, index) => {
      const shell = commands.length > 1 ? frame.shell.subshell() : frame.shell;
      if (index === commands.length - 1) this.visit(command, { ...frame, shell, stdin });
      else stdin = this.capture(command, { ...frame, shell, stdin });
    });
  }

  private loop({ name, wordlist, body }: For | Select, frame: Frame): void {
    const values = wordlist?.flatMap((word) => expand(word, this.expander(frame))) ?? frame.shell.get("@") ?? [];
    for (const [index, value] of (values.length > 0 ? values : [{ text: UNKNOWN }]).entries()) {
      if (index > 0 && !this.afford(body.end - body.pos)) return;
      frame.shell.set(name.value, [value]);
      this.visit(body, frame);
    }
  }

  private redirections(sources: readonly SourceRedirection[], frame: Frame) {
    const expander = this.expander(frame);
    const redirections: Redirection[] = [];
    let { stdin } = frame;
    for (const source of sources) {
      if (source.type === "HereDoc") {
        const { parts, text } = source.body;
        stdin = parts && !source.delimiter?.quoted ? joined(expandParts(parts, expander, true)) : { text };
      } else if (source.target) {
        const target = expandWhole(source.target, expander);
        const { operator } = source;
        if (operator === "<<<") stdin = target;
        else if (operator.startsWith("<")) {
          redirections.push({ mode: "read", target });
          stdin = { text: target.printed ?? UNKNOWN, from: target.from };
        } else if (operator !== ">&" || !/^(\d+|-)$/.test(target.text)) {
          const mode = operator.endsWith(">>") ? "append" : "write";
          redirections.push({
            mode,
            target,
            ...source.descriptor?.type === "FileDescriptor" && source.descriptor.value === 2 && { isErrors: true },
          });
        }
      }
    }
    return { redirections, stdin };
  }

  private assigned({ name, value, append }: Assignment, expander: Expander): Word[] {
    const before = append ? expander.shell.get(name) ?? [{ text: UNKNOWN }] : [];
    if (!this.afford(before.length)) return [{ text: UNKNOWN }];
    if (value.type === "ArrayValue") return before.concat(value.elements.flatMap((one) => expand(one, expander)));
    const word = expandWhole(value, expander);
    return [{ ...word, text: (before[0]?.text ?? "") + word.text }];
  }

  private command(node: Command, frame: Frame): void {
    const expander = this.expander(frame);
    const words = (node.name ? [node.name, ...node.args] : []).flatMap((arg): Word[] => {
      if (arg.type === "Word") return expand(arg, expander);
      const values = this.assigned(arg, expander);
      if (arg.value.type !== "ArrayValue") return values.map((one) => ({ ...one, text: `${arg.name}=${one.text}` }));
      frame.shell.set(arg.name, values);
      return [];
    });
    // With an option, `time` can only be meant as the program, which is what `sh` would run.
    if (this.timed.has(node) && words[0]?.text.startsWith("-")) words.unshift({ text: "time" });
    for (const word of frame.origin ? words : []) if (word.text.includes(UNKNOWN)) word.from ??= frame.origin;
    const prefixes: [string, string][] = [];
    for (const prefix of node.prefix) {
      if (prefix.type !== "Assignment") continue;
      const values = this.assigned(prefix, expander);
      if (node.name) prefixes.push([prefix.name, values[0]?.text ?? ""]);
      else frame.shell.set(prefix.name, values);
    }
    const { redirections, stdin } = this.redirections(node.redirects, frame);
    if (words.length === 0 && redirections.length === 0) return;
    this.run(words, { ...frame, stdin }, { redirections, env: withVariables(frame.shell.env, prefixes) });
  }

  private record([name = { text: "" }, ...args]: Word[], frame: Frame, own: Partial<Invocation>): Invocation {
    const { shell: { cwd, env }, stdin, wrapper, runsOn, isConditional } = frame;
    const program = programName(name.text);
    const invocation = {
      program,
      name,
      args,
      cwd,
      env,
      redirections: [],
      stdin,
      wrapper,
      runsOn,
      isConditional,
      ...own,
    };
    if (Math.max(env.size, invocation.env.size) > MAX_EXPORTS) {
      this.limit ??= `it exports over ${MAX_EXPORTS} variables`;
    }
    this.invocations.push(invocation);
    return invocation;
  }

  private run(words: Word[], frame: Frame, own: Partial<Invocation>): void {
    const invocation = this.record(words, frame, own);
    const body = frame.shell.functions.get(invocation.name.text);
    if (body) this.call(body, invocation, frame);
    applyBuiltin(invocation, frame.shell);
    const inners = innerCommands(invocation, this.afford);
    invocation.isWrapper = inners.length > 0 && invocation.program !== "find";
    if (!invocation.isWrapper && frame.printers) {
      frame.printers.push(invocation);
      invocation.isCaptured = true;
    }
    for (const inner of inners) this.enter(inner, invocation, frame);
  }

  private call(body: SyntaxNode, { name, args }: Invocation, frame: Frame): void {
    if (!this.afford(body.end - body.pos)) return;
    const { shell } = frame;
    const parameters = shell.get("@") ?? [{ text: UNKNOWN }];
    shell.functions.delete(name.text); // so that one which calls itself is read once
    shell.set("@", args);
    this.visit(body, frame);
    shell.set("@", parameters);
    shell.functions.set(name.text, body);
  }

  enter(inner: Inner, wrapper: Invocation, outer: Frame): void {
    const { cwd, env, stdin, runsOn } = { ...wrapper, ...inner };
    if (outer.depth >= MAX_DEPTH) return void (this.limit ??= "it nests too deeply");
    const frame = { ...outer, stdin, runsOn, wrapper, depth: outer.depth + 1 };
    if ("words" in inner) return this.run(inner.words, frame, { cwd, env });
    if (!this.afford(inner.script.text.length)) return;
    const shell = inner.isSameShell ? outer.shell : Object.assign(outer.shell.subshell(), { cwd, env });
    if (env !== outer.shell.env) { for (const [name, text] of env) shell.set(name, [{ text }]); }
    if (inner.parameters) shell.set("@", inner.parameters);
    if (inner.flags) setFlags(inner.flags, shell);
    this.visit(parse(inner.script.text), { ...frame, shell, origin: inner.script.from });
  }
}

export function walk(command: string, surroundings: Surroundings): Walk {
  const walker = new Walker();
  walker.visit(parse(command), { shell: new ShellState(surroundings), depth: 0 });
  return { invocations: walker.invocations, problem: walker.problem ?? walker.limit, limit: walker.limit };
}

/** Walks what invocations start that the first walk left shut. All its calls share one budget. */
export function innerWalks(surroundings: Surroundings): (inner: Inner, outer: Invocation) => Walk {
  const walker = new Walker();
  return (inner, outer) => {
    let depth = 0;
    for (let around = outer.wrapper; around; around = around.wrapper) depth++;
    walker.enter(inner, outer, { shell: new ShellState(surroundings), depth });
    return { invocations: walker.invocations.splice(0), limit: walker.limit };
  };
}

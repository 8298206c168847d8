// A Host is all that Aegis knows of one agent program. Its folder holds two files:
//
//   places.ts  `HostPlaces`: its names, its variables, and where its files lie. Every run has those of all hosts.
//   host.ts    `wire`, its hook protocol (see event.ts), and `details`: what its settings hold. Loaded on demand.
//
// To add a host, write that folder and name it in hosts.ts. Set-up, `doctor`, `hook test`, the guard, the audit and the
// importer all work from these values, and none of them asks which host it has.
import type { Workspace } from "../repo/workspace.ts";
import type { EventName, Wire } from "./event.ts";
import type { Fields } from "./fields.ts";

export type Host = HostPlaces & HostDetails;

export const SCOPES = ["user", "project"] as const;

export type SettingsScope = typeof SCOPES[number];

/**
 * A user path is below the host's folder or, after `~/`, below home; the host's variable moves both. A project path is
 * below the repository's top, or a package's. In either, `*` is a part of a name and `**` a path of any depth.
 */
export type ScopedPlaces = Record<SettingsScope, string[]>;

/** The conventions for instruction files, as `aegis rule import --format` names them. See rule_formats.ts. */
export type RuleFormatName = "agents-md" | "claude" | "cursor" | "copilot" | "kiro" | "windsurf";

interface InstructionPlaces {
  /** Without one they are audited, but not imported. */
  format?: RuleFormatName;
  /** Loaded for a whole project or folder. */
  main?: string[];
  /** Loaded as their frontmatter says. */
  scoped?: string[];
}

/** A plain list names places in a project. */
export interface HostFiles {
  /** Aegis writes the first, with `aegis` for a `*`. */
  hooks: ScopedPlaces;
  /** Aegis writes the first that exists, else the first. */
  mcp: ScopedPlaces;
  /** The settings that can turn every hook off, from the file that wins. A project's win over the user's. */
  switches?: ScopedPlaces;
  permissions?: string[];
  /** Besides AGENTS.md. */
  instructions?: InstructionPlaces[];
  /** The folder that Aegis writes its skills to. */
  skills: string;
  subagents?: string[];
  commands?: string[];
}

/** The host drops what follows. */
export interface ReadLimit {
  places: string[];
  size: number;
  unit: "bytes" | "characters";
  /** A project is held to it only if it has one of these paths, which show that it uses the host. */
  onlyWith?: string[];
}

/** The instruction files that a host gives its model by itself, other hosts' among them. See loaded.ts. */
export interface Loading {
  /** For the whole folder that holds them. */
  main: string[];
  /** Only the first of those that a folder has. */
  takesFirst?: boolean;
  /** As their frontmatter says. */
  scoped?: { place: string; format: RuleFormatName }[];
  /** `@path` brings in another file. */
  followsImports?: boolean;
  /** The calls after which it loads what belongs to their file. Without any, it loads only at the start. */
  on?: ("read" | "edit")[];
  /** The shell lines that it takes for a read. */
  onCommand?: RegExp;
}

export interface HostPlaces {
  id: string;
  aliases?: string[];
  title: string;
  load(): Promise<{ wire: Wire; details: HostDetails }>;
  /** Below home, unless `variable` names another. `inVariable` is the folder below that one. */
  folder: { usual: string; variable?: string; inVariable?: string };
  variables?: {
    /** In the agent's shell: holds the session id that its hooks are given too. */
    session?: string;
    /** In the agent's shell: only show that it is this host's. */
    markers?: string[];
    /** In a hook's environment: hold the project's folder. */
    project?: string[];
  };
  files: HostFiles;
  /** Beside one of `replacedBy`, the host does not read AGENTS.md. With `canImport`, `@AGENTS.md` there brings it in. */
  agentsMd?: { replacedBy: string[]; canImport?: boolean };
  readLimit?: ReadLimit;
  loads: Loading;
  /** For a host that runs Claude Code's hook files too: whether a payload that came that way is its own. */
  isOwnPayload?(payload: Fields): boolean;
  /** The folders that the `_meta` of an MCP call names. */
  rootsInCall?(meta: Fields): string[];
}

export interface McpFormat {
  /** The table of servers. A file is TOML if its name says so, else JSON. */
  key: string;
  /** Set when the entry is made, and the user's to change. */
  defaults?: Fields;
  /** The command and its arguments are one list, and `env` is called `environment`. */
  isOneList?: boolean;
  /** A project's entry is merged with the user's of that name, so it needs no command. */
  mergesEntries?: boolean;
}

export interface HookPoint {
  event: EventName;
  /** The host's name for the event. */
  on: string;
  matcher?: string;
}

/** Shell lines in a JSON file. */
export interface CommandHooks {
  kind: "commands";

  // What Aegis writes.
  /** The object that holds a list for each event or, with `isOneList`, the one list. */
  key: string;
  isOneList?: boolean;
  /** Top-level keys that the host requires. */
  header?: Fields;
  points: HookPoint[];
  /** The matcher for every tool, on a host where leaving it out does not mean that. */
  anyTool?: string;
  /** Events for the remaining tools, on a host that has one for each kind of tool. */
  otherTools?: HookPoint[];
  /** The list item that runs a shell line. `powershell` is the same line for a host that takes both. */
  item(point: HookPoint, line: { sh: string; powershell: string }): Fields;

  // How the host reads anybody's hooks.
  /** Each top-level key is a group of hooks, named by its author. */
  hasNamedGroups?: boolean;
  /** Any other top-level key makes the host ignore the file. */
  onlyKeys?: string[];
  /** Its files, input and exit codes are Claude Code's. */
  isClaudeFormat?: boolean;
  /** With `andClaudes`, all of Claude Code's too: such a host takes more of them with every release. */
  events: { own: string[]; andClaudes?: boolean };
  /** Events that come with every edit, whatever the matcher. */
  editEvents?: string[];
  /** The events before a shell command, each with the tool name that a matcher is tried on. Null: on the command. */
  shellEvents: Record<string, string | null>;
  /** Given where they are known well enough to tell a matcher that selects none. */
  tools?: string[];

  // How it runs them.
  /** A handler may be a program and its `args`. */
  takesArgs?: boolean;
  /** It brings one to Windows, where other hosts use the system's shell. */
  hasPosixShell?: boolean;
  /** A command starts in the folder of the hook file, and not in the project's. */
  startsBesideFile?: "always" | "in older releases";
  /** What a reply in JSON decides, such as `deny` or `ask`. Without this, only exit code 2 denies. */
  decisionIn?(reply: Fields): unknown;
  /** Exit code 2 denies only with a reason on stderr. */
  needsReason?: boolean;
}

/** A script that the host loads, which starts Aegis. */
export interface ExtensionHooks {
  kind: "extension";
  /** In `rules/hosts/`. */
  template: string;
  events: EventName[];
}

/** `unknown` is a hook with keys that are new to Aegis. */
export type HookTrust = "trusted" | "untrusted" | "changed" | "disabled" | "unknown";

/** A command under the event `on`, in the parsed `file` at `path`. */
export interface DeclaredHook {
  path: string;
  file: Fields;
  on: string;
  command: unknown;
}

/** `record` is the parsed file in which the host keeps what the user trusts. */
interface TrustReader {
  trustsProject(record: Fields, workspace: Workspace): boolean;
  trustOf(record: Fields, hook: DeclaredHook): HookTrust;
}

/** The host runs a hook only once the user has approved it, and reads a project's settings only if it is trusted. */
export interface TrustGate {
  /** A user place. */
  record: string;
  load(): Promise<TrustReader>;
  /** Where in the host the user approves hooks. */
  screen: string;
  approveHooks: string;
  approveProject: string;
  /** An approval is lost when its hook moves up in the file. */
  isByPosition?: boolean;
}

interface SampleEdit {
  cwd: string;
  path: string;
  before: string;
  after: string;
}

interface SampleCommand {
  cwd: string;
  command: string;
  /** One of `shellEvents`, where it matters which. */
  event?: string;
}

export type PermissionList = "allow" | "ask" | "deny";

export interface HostDetails {
  /** False where all that we know comes from the host's documentation. */
  isTried: boolean;
  /** Its hooks never learn whether a command failed. */
  hidesExitCodes?: boolean;
  /** Its commands on PATH. */
  programs: string[];
  mcp: McpFormat;
  hooks: CommandHooks | ExtensionHooks;
  /** In `files.switches`, each of these dotted keys turns every hook off when it has the value `off`. */
  hookSwitch?: { keys: string[]; off: boolean };
  trust?: TrustGate;
  /** Entries of a list in the user's hook file that let a headless run call Aegis's read-only tools. */
  unprompted?: { key: string[]; entries: string[] };
  /** For settings that have no `permissions.allow` and its kin: their rules, spelt as `Tool(pattern)`. */
  permissionRules?(settings: Fields, list: PermissionList): string[];
  /** What the user must know or do once hooks are written. A `warning` means that they do not run until then. */
  advice?: { severity: "note" | "warning"; scope?: SettingsScope; message: string; help?: string }[];
  /** What the host sends before it writes a file and before it runs a command, for `doctor` and `hook test`. */
  samples: { edit(edit: SampleEdit): Fields; command(command: SampleCommand): Fields };
}

/** Several hosts read this one. */
export const SHARED_SKILLS = ".agents/skills";

export const SAMPLE_SESSION = "aegis-trial";

/** Seconds. A host lets a call through when its hook times out, so this is far above any real check. */
export const HOOK_TIMEOUT = 60;

// Programs whose job is to run the rest of their arguments.
import type { Invocation } from "./invocation.ts";

export interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** One of these must follow. In each, spaces separate the words. */
  subcommands?: string[];
  /** Whether the subcommand may be left out, as in `yarn rimraf`. */
  isDirect?: boolean;
  /** How many operands stand before the command. */
  skips?: number;
  /** Options that name the folder to run in. */
  folder?: string;
  /** Options whose value is shell text. */
  script?: string;
  /** Options with which nothing is run. */
  inert?: string;
  /** The operands are joined and given to a shell. */
  joins?: boolean;
  /** Only `script` options are run. */
  hasNoCommand?: boolean;
  /** It runs the command once, as it stands, and exits with its code. */
  isTransparent?: boolean;
  /** It looks the name up itself, as a package, a task or a script, so the name need be no executable file. */
  findsProgram?: boolean;
  runsOn?: Invocation["runsOn"];
}

const PLAIN: Wrapper = {};
const TRANSPARENT: Wrapper = { isTransparent: true };
const FINDER: Wrapper = { findsProgram: true };
const NPX: Wrapper = { ...FINDER, valued: "-p --package --registry --cache", script: "-c --call" };
const RUN: Wrapper = { ...FINDER, subcommands: ["run"], valued: "-e --env --spec --python" };
const EXEC: Wrapper = { subcommands: ["exec"] };
const CONDA: Wrapper = { subcommands: ["run"], valued: "-n --name -p --prefix", folder: "--cwd" };
const UV_VALUED =
  "--with --from --python -p --project --package --extra --group --env-file --with-requirements --index";
const CONTAINER: Wrapper = {
  subcommands: ["exec", "compose exec", "container exec", "compose run"],
  runsOn: "container",
  valued: "-e --env --env-file -u --user -f --file -p --project-name --profile --project-directory --index " +
    "-H --host -c --context --config --detach-keys -v --volume --name --entrypoint",
  folder: "-w --workdir",
  skips: 1,
};
const SU: Wrapper = { valued: "-s --shell -g -G -u", script: "-c --command", hasNoCommand: true };

export const WRAPPERS = new Map<string, Wrapper>(Object.entries({
  sudo: {
    valued: "-u --user -g --group -h --host -p --prompt -C -r -t -T -U -R",
    folder: "-D --chdir",
    inert: "-l --list -e --edit -v",
  },
  doas: { valued: "-u -C" },
  gosu: { skips: 1 },
  "su-exec": { skips: 1 },
  chroot: { valued: "--userspec --groups", skips: 1 },
  strace: { valued: "-a -b -e -E -I -o -O -p -P -s -S -u -X" },
  ltrace: { valued: "-a -A -e -l -n -o -p -s -u -x" },
  su: SU,
  runuser: SU,
  env: { ...TRANSPARENT, valued: "-u --unset -P", folder: "-C --chdir", script: "-S --split-string" },
  command: { ...TRANSPARENT, inert: "-v -V" },
  builtin: PLAIN,
  exec: { valued: "-a" },
  time: { ...TRANSPARENT, valued: "-f --format -o --output" },
  nice: { ...TRANSPARENT, valued: "-n --adjustment" },
  ionice: { ...TRANSPARENT, valued: "-c --class -n --classdata" },
  nohup: TRANSPARENT,
  setsid: PLAIN,
  stdbuf: { valued: "-i -o -e" },
  timeout: { ...TRANSPARENT, valued: "-k --kill-after -s --signal", skips: 1 },
  gtimeout: { ...TRANSPARENT, valued: "-k --kill-after -s --signal", skips: 1 },
  flock: { valued: "-w --timeout -E", script: "-c --command", skips: 1 },
  taskset: { skips: 1 },
  caffeinate: { ...TRANSPARENT, valued: "-t -w" },
  chronic: TRANSPARENT,
  busybox: PLAIN,
  unbuffer: PLAIN,
  winpty: PLAIN,
  watch: { valued: "-n --interval", joins: true },
  script: { valued: "-E -I -O -B -T -m", script: "-c --command", skips: 1 },
  npx: NPX,
  pnpx: NPX,
  bunx: NPX,
  shx: PLAIN,
  corepack: PLAIN,
  "cross-env": PLAIN,
  dotenv: { valued: "-e -f -c -v", subcommands: ["run"], isDirect: true },
  npm: { ...NPX, valued: "-p --package -w --workspace", folder: "--prefix", subcommands: ["exec", "x"] },
  pnpm: {
    ...FINDER,
    valued: "--filter -F --package",
    folder: "-C --dir",
    subcommands: ["exec", "dlx"],
    isDirect: true,
  },
  yarn: { ...FINDER, valued: "-p --package", folder: "--cwd", subcommands: ["exec", "dlx", "run"], isDirect: true },
  bun: { ...FINDER, valued: "-p --package", folder: "--cwd", subcommands: ["x", "run"], isDirect: true },
  bundle: EXEC,
  rbenv: EXEC,
  pyenv: EXEC,
  asdf: EXEC,
  direnv: { ...EXEC, skips: 1 },
  uv: { ...FINDER, subcommands: ["run", "tool run"], valued: UV_VALUED, folder: "--directory" },
  uvx: { ...FINDER, valued: UV_VALUED },
  poetry: { ...RUN, folder: "-C --directory" },
  pipenv: RUN,
  pipx: RUN,
  pdm: RUN,
  hatch: RUN,
  rye: RUN,
  pixi: RUN,
  conda: CONDA,
  mamba: CONDA,
  micromamba: CONDA,
  aegis: { ...TRANSPARENT, subcommands: ["run"], valued: "--workspace" },
  docker: CONTAINER,
  podman: CONTAINER,
  "docker-compose": { ...CONTAINER, subcommands: ["exec", "run"] },
  kubectl: {
    subcommands: ["exec"],
    valued: "-n --namespace -c --container --context --kubeconfig",
    skips: 1,
    runsOn: "server",
  },
}));

/** What a package manager runs without `exec` is mostly its own subcommand, such as `pnpm rm`. These are programs. */
export const RUN_DIRECTLY =
  /^(rimraf|shx|prisma|supabase|typeorm|sequelize|knex|drizzle-kit|mikro-orm|cdk|sst|serverless|wrangler|firebase|vercel|aegis|cross-env|dotenv|husky|lefthook)$/;

import assert from "node:assert/strict";
import { bannedInvocation } from "../../src/rules/predicates/command_bans.ts";
import { deniedAdvice } from "../../src/rules/predicates/command_advice.ts";
import { walk } from "../../src/parse/shell/walk.ts";

const HERE = { cwd: "/repo", home: "/home/dev", temp: "/tmp", top: "/repo" };

const entryOf = (keys) => ({ withArgs: [], unlessArgs: [], except: [], withoutOperands: false, ...keys });

/** An entry, the lines that it bans, and those that it spares. */
const CASES = [
  [{ run: "npm install", instead: "pnpm install" }, [
    "npm i -D x",
    "/usr/bin/npm add x",
    "npm --prefix web --silent install",
    "cd web && sudo env CI=1 npm install",
    "bash -c 'npm install'",
    "aegis run -- npm install",
  ], ["pnpm install", "npm run install", "npm init", "echo npm install", "npm install --help", "which npm"]],
  [{ run: "npm test" }, ["npm t", "npm run test"], ["npm run test:unit"]],
  [{ run: "yarn" }, ["yarn", "yarn add x"], ["yarn --version"]],
  [{ run: "yarn install" }, ["yarn", "yarn --frozen-lockfile"], ["yarn test"]],
  [{ run: "pytest", except: ["uv run pytest"] }, [
    "pytest -x",
    "python3.12 -u -m pytest",
    ".venv/bin/pytest",
    "poetry run pytest",
    "uv run pytest && pytest",
  ], ["uv run pytest", "timeout 9 uv run --frozen pytest -x a.py", "uv run python -m pytest", "python a.py -m pytest"]],
  [{ run: "python", except: ["uv run"] }, ["python3 a.py"], ["uv run python a.py"]],
  [{ run: "python", except: ["python3"] }, ["python a.py"], ["python3 a.py"]],
  [{ run: "gradle", except: ["./gradlew"] }, ["gradle build"], ["./gradlew build"]],
  [{ run: "pip install", except: ["python -m pip install"] }, ["pip3 install x"], [
    "python -m pip install x",
  ]],
  [{ run: "pip install", instead: "uv pip install" }, ["python -m pip install x"], ["uv pip install x", "pip list"]],
  [{ run: "python -m pytest", instead: "pytest" }, ["python3 -m pytest"], ["pytest", "python a.py"]],
  [{ run: "pytest", withoutOperands: true, instead: "uv run pytest FILE" }, [
    "pytest",
    "pytest -x -n 4 --tb short",
    "uv run pytest -q",
  ], ["pytest tests/a.py", "pytest -k slow", "pytest $FILE"]],
  [{ run: "git push", withArgs: ["--force", "-f"], unlessArgs: ["--dry-run"], instead: "git push" }, [
    "git push -uf origin x",
    "git -C web -c a=b push origin --force",
  ], ["git push", "git push --force-with-lease", "git push -f --dry-run", "git stash push -f"]],
  [{ run: "git commit --amend" }, ["git commit -a --amend"], ["git commit -m x"]],
  [{ run: "kubectl apply", withArgs: ["-n prod"] }, ["kubectl -n prod apply -f x"], ["kubectl -n dev apply -f prod"]],
  [{ run: "make deploy" }, ["make -C web build deploy"], ["make -C deploy build"]],
  [{ run: "cargo build" }, ["cargo +nightly b"], ["cargo check"]],
  [{ run: "docker compose down", withArgs: ["-v"] }, ["docker compose -f a.yml down -v"], ["docker compose down"]],
  [{ run: "npm", except: ["npm ci", "npm install --frozen"] }, ["npm install ci", "npm i"], [
    "npm ci",
    "npm i --frozen",
  ]],
  [{ run: "pytest", instead: "uv run pytest" }, ["uv run pytest"], []],
  [{ run: "npm install", instead: "npm i" }, ["npm i x"], []],
  [{ run: "sudo" }, ["sudo ls"], ["ls sudo"]],
];

Deno.test("forbid_commands matches a command however it is spelled, and spares its exceptions, but not its advice", () => {
  const wrong = CASES.flatMap(([written, banned, spared]) => {
    const entry = entryOf(written);
    const isBanned = (line) => !!bannedInvocation(walk(line, HERE).invocations, entry);
    return [...banned.filter((line) => !isBanned(line)), ...spared.filter(isBanned)].map((line) =>
      `${entry.run}: ${line}`
    );
  });
  assert.deepEqual(wrong, []);
});

/** An entry, its advice, and the command in that which the entry denies. */
const ADVICE = [
  [{ run: "npm install" }, "npm install --frozen-lockfile", "npm install --frozen-lockfile"],
  [{ run: "npm install", unlessArgs: ["--frozen-lockfile"] }, "npm install --frozen-lockfile"],
  [{ run: "npm install" }, "Use pnpm install instead."],
  [{ run: "npm install" }, "Don't run `npm i`, `npm add` or the like; run `pnpm add`."],
  [{ run: "pytest" }, "Run uv run pytest <file>.", "uv run pytest"],
  [{ run: "pytest" }, "Never run `pytest -x` alone, use `uv run pytest`.", "uv run pytest"],
  [{ run: "pytest", withoutOperands: true }, "pytest FILE"],
  [{ run: "python" }, "Use `uv run`.", "uv run"],
  [{ run: "python" }, "python3", "python3"],
  [{ run: "gradle" }, "./gradlew", "./gradlew"],
  [{ run: "pip install" }, "uv pip install"],
  [{ run: "make deploy" }, "make test"],
  [{ run: "git push", withArgs: ["-f"] }, "git push"],
  [{ run: "terraform apply" }, "Never run `terraform apply plan.out` by hand: open a pull request."],
  [{ run: "terraform apply" }, "`terraform apply x` is forbidden. CI runs `terraform apply` for you."],
  [{ run: "terraform apply" }, "It's CI's job (ask the team"],
];

Deno.test("advice that its ban denies is found, and listing it under except lets it through", () => {
  for (const [keys, advice, ...denied] of ADVICE) {
    assert.deepEqual(deniedAdvice(entryOf(keys), advice), denied, advice);
    assert.deepEqual(deniedAdvice(entryOf({ ...keys, except: denied }), advice), [], advice);
  }
});

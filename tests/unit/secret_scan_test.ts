import assert from "node:assert/strict";
import { candidatesIn, findSecrets } from "../../src/engine/built_in/secrets/find.ts";
import { mayHoldSecret } from "../../src/engine/built_in/secrets/markers.ts";
import { maskFile } from "../../src/engine/built_in/secrets/mask.ts";
import { redact, redactCommand } from "../../src/engine/built_in/secrets/redact.ts";
import { B64, everyFormat, HEX, pem, random, url } from "../support/tokens.ts";

const idsIn = (text, path) => findSecrets(text, path).map(({ id }) => id);
const pathFor = (id) => id === "env-file-secret" ? ".env" : "a.txt";
const COLOURS = ["\x1b[1;31m", "\\u001b[38;5;196m", "\\\\u001B[0m", "\\x1b[m\\x1b[K", "\\033[1m", "\\e[1m", "^[[32m"];

Deno.test("a colour code before or inside a secret hides it from neither the scan nor the mask", () => {
  for (const [id, secret, before = ""] of everyFormat()) {
    const plain = maskFile(pathFor(id), before + secret);
    for (const code of COLOURS) {
      for (const at of [0, 2, secret.length >> 1]) {
        const text = `${before}${secret.slice(0, at)}${code}${secret.slice(at)}${code}`;
        assert.equal(idsIn(text, pathFor(id))[0], id, text);
        const shown = maskFile(pathFor(id), text);
        assert.equal(shown.length, text.length);
        const stars = plain.matchAll(/\*/g);
        for (const { index } of stars) {
          assert.equal(shown[index < before.length + at ? index : index + code.length], "*");
        }
      }
    }
  }
});

Deno.test("a colour code parts a secret from a word, and hides no password from redaction", () => {
  for (const code of COLOURS) {
    assert.deepEqual(idsIn(`key${code}npm_${random(36)}${code}done`), ["npm-token"]);
    const body = random(36, HEX);
    assert.match(redactCommand(`echo "a ghp_${code}${body}"; ls`), /^echo "a \*+"; ls$/);
    for (const text of [`${code}password${code}: ${code}hunter2`, `${code}Bearer ${code}hunter2hunter2hunter2`]) {
      assert.doesNotMatch(redact(text), /hunter/);
    }
  }
});

Deno.test("the markers pass over no text in which a format matches", () => {
  for (const [id, secret, before = ""] of everyFormat().filter(([id]) => id !== "env-file-secret")) {
    const whole = before + secret;
    const cut = Array.from({ length: Math.min(whole.length, 120) }, (_, length) => whole.slice(0, length));
    const shifted = Array.from({ length: 20 }, (_, count) => `${"é ".repeat(count).slice(count)} ${whole}`);
    for (const text of [whole, whole.toUpperCase(), whole.toLowerCase(), ...cut, ...shifted]) {
      assert.ok(mayHoldSecret(text) || candidatesIn(text).length === 0, `${id}: ${text}`);
    }
  }
});

Deno.test("development addresses, slots and code pass, and a generated password does not", () => {
  const hosts = ["localhost", "db", "host.docker.internal", "your-db-host", "db.example.com"];
  const forms = (password, host) => [
    url(`app:${password}`, host),
    `Server=${host};Database=shop;User ID=app;Password=${password};`,
    `jdbc:postgresql://${host}/shop?user=app&password=${password}`,
  ];
  const harmless = [
    ...hosts.flatMap((host) => ["devonly", "shop_dev_2024", "Shopping123!"].flatMap((one) => forms(one, host))),
    ...["${DB_PASSWORD}", "{0}", "<password>", "%s", "strongpassword", "$(Pw)"].flatMap((one) =>
      forms(one, "db.shop.net")
    ),
    "host=opts.host;password=readPassword2(a);",
    "host=a.b;password=config.password;",
    "connect(host=name, password=value2)",
    "//npm.shop.net/:_authToken=${NPM_TOKEN}",
    "_auth = build_authenticator2(a)",
    btoa(pem(undefined, "CERTIFICATE").join("\n")),
    btoa(pem([]).join("\n")),
    pem([`MC4CAQAwBQYDK2VwBCIEI${random(43, B64)}`], "TESTING KEY").join("\n"),
    `xai-${"x".repeat(80)}`,
  ];
  assert.deepEqual(harmless.filter((text) => idsIn(text).length > 0), []);
  const real = [...hosts.flatMap((host) => forms(`7${random(16)}`, host)), ...forms("Shopping123", "db.shop.net")];
  assert.deepEqual(real.filter((text) => idsIn(text).length !== 1), []);
});

Deno.test("an env file's generated values are secrets, unless the file or the name says that they are shared", () => {
  const text = `export SESSION_SECRET="${random(32, HEX)}"\r\n`;
  const own = [".env", "api/.env.production", ".env.development.local", "prod.env", "dev/.env"];
  const shared = [".env.example", ".env.local.example", ".env.test", ".env.dist", "sample.env", "a.sh"];
  assert.deepEqual([...own, ...shared].filter((path) => idsIn(text, path).length > 0), own);
  const values = [
    "",
    "changeme",
    "postgres",
    "${OTHER}",
    "my-dev-secret-123",
    "./keys/a1b2c3.pem",
    `encrypted:${random(40)}`,
  ];
  const names = ["NEXT_PUBLIC_API_KEY", "VITE_MAP_TOKEN", "CLIENT_ID", "GIT_SHA"];
  const harmless = [...values.map((value) => `API_KEY=${value}`), ...names.map((name) => `${name}=${random(32)}`)];
  assert.deepEqual(harmless.filter((line) => idsIn(line, ".env").length > 0), []);
});

Deno.test("another scanner's mark covers the lines that it does there", () => {
  const waived = (text) => findSecrets(text.replaceAll("@", () => `ghp_${random(36)}`)).map((hit) => !!hit.waivedFor);
  const onLine = [
    "gitleaks:allow",
    "pragma: allowlist secret",
    "trufflehog:ignore",
    "ggignore",
    "secretlint-disable-line",
  ];
  for (const mark of [...onLine, "nosec G101", "nosec B105", "noqa: E501, S105"]) {
    assert.deepEqual(waived(`@ # ${mark}\n@`), [true, false], mark);
  }
  for (const mark of ["pragma: allowlist nextline secret", "secretlint-disable-next-line"]) {
    assert.deepEqual(waived(`// ${mark}\n@\n@`), [true, false], mark);
  }
  assert.deepEqual(waived("@\n/* secretlint-disable */\n@\n@\n// secretlint-enable\n@"), [false, true, true, false]);
  for (const other of ["nosec", "noqa", "nosec B602", "see `secretlint-disable`"]) {
    assert.deepEqual(waived(`@ # ${other}\n@`), [false, false], other);
  }
});

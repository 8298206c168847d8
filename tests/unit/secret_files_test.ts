import assert from "node:assert/strict";
import { holdsSecret } from "../../src/features/record/secret_files.ts";

const VALUE = "q7Lm2Xv9Tb4Rk8Wn" + "3Zc6Hd1Jf5Ps0Gy";

const FILES = [
  ["env.sh", `export DB_PASSWORD=${VALUE}`, true],
  ["settings.py", `SECRET_KEY = '${VALUE}'`, true],
  ["wp-config.php", `define('DB_PASSWORD', '${VALUE}');`, true],
  ["settings.xml", `<password>${VALUE}</password>`, true],
  ["api.http", `Authorization: Bearer ${VALUE}`, true],
  ["app.ini", "password = hunter22", true],
  ["a.py", 'password = "SXRVxfCQGgXkH1zxFUbE"', true],
  ["a.py", `os.environ["API_KEY"] = "${VALUE}"`, true],
  ["a.ts", `const apiKey: string = "${VALUE}";`, true],
  ["a.ipynb", JSON.stringify([`password = "${VALUE}"`]), true],
  ["a.sh", `export OPENAI_KEY=${VALUE}`, true],
  ["a.sh", `MYSQL_PWD=${VALUE} mysql`, true],
  ["a.sh", `curl -u admin:${VALUE} localhost`, true],
  ["pod.yaml", `- name: DB_PASSWORD\n  value: ${VALUE}`, true],
  ["web.config", `<add key="ApiKey" value="${VALUE}" />`, true],
  ["a.py", 'cache_key = "0f3a9c1d5e7b2468ace0"\ntoken = "afterHashbangComment"', false],
  ["token.txt", `${VALUE}\n`, true],
  ["dump.sh", "mysql -uroot -pZq81xWm2Kd7p db", true],
  ["token.txt", "0f3a9c1d5e7b2468ace0".repeat(2), true],
  ["a.py", `get(url, auth=("admin", "${VALUE}"))`, true],
  ["db.yaml", `apiVersion: v1\nkind: Secret\nstringData:\n  db: ${VALUE}\n`, true],
  ["prod.json", JSON.stringify({ key: "host", value: VALUE, type: "secret" }), true],
  ["state.json", JSON.stringify({ name: "session", value: VALUE, httpOnly: true }), true],
  ["db.go", `var dsn = "app:${VALUE}@tcp(db:3306)/app"`, true],
  ["db.go", 'var dsn = "%s:%s@tcp(db:3306)/app"', false],
  ["tests/test_login.py", 'login(password="SecurePass123!")', false],
  ["tests/test_login.py", `login(password="${VALUE}")`, true],
  ["settings.py", 'SECRET_KEY = "so8mqo!@2smgem=4(sf!u&t(_4t!%)#ft8n89^h8+z4e19fo9r"', true],
  ["database.yml", "password: Xk9(mP2$vL7qR4tw", true],
  ["a.py", 'DB_PASSWORD = "Xk9#mP2[vL7qR4tw"', true],
  ["a.yml", "password: ${DB_PASS_2:-a1b2}", false],
  ["secrets/db_password", "opensesame\n", true],
  ["users.csv", "User name,Password\nci,opensesame\n", true],
  ["a.yml", "tokenizer: meta-llama/Llama-2-7b-hf", false],
  ["a.ts", 'const passwordPattern = "^(?=.*[A-Za-z])(?=.*[0-9]).{8,}$"', false],
  ["a.ts", 'rules = { password: "^(?=.*[A-Za-z])(?=.*[0-9]).{8,}$" }', false],
  ["a.py", 'PASSWORD_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789"', false],
  ["a.ts", `tokenAddress: "0x${VALUE}"`, false],
  ["prod.env", "PORT=1", true],
  [".env.example", `API_KEY=${VALUE}`, true],
  [".env.example", "API_KEY=\nDB_PASSWORD=changeme\nPORT=3000", false],
  ["app.py", "token = decodeBase64ToUtf16String(raw)\npassword = settings.db_password_v2", false],
  ["ci.yml", "token: ${{ secrets.TOKEN_2 }}", false],
  ["en.json", '{"password": "Password"}', false],
];

Deno.test("the record keeps no copy of a file whose name or a labelled value shows a secret", async () => {
  for (const [path, text, expected] of FILES) assert.equal(await holdsSecret(path, text), expected, `${path}: ${text}`);
});

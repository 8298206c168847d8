// Which commands and code strings the security rules take for constants. A line that must block says FLAG.
import assert from "node:assert/strict";
import { places, sandboxTest } from "../support/sandbox.ts";

const FILES = {
  "a.py": `import os, subprocess
TOOL = "git"
LATER = "ls"
def change(text):
    global LATER
    LATER = text
def run(name, flag):
    os.system(f"{TOOL} status" " -s")
    os.system(TOOL + (" log" if flag else " diff"))
    os.system(" ".join(["ls", "-l"]))
    os.system("{} {a}".format(TOOL, a="log"))
    subprocess.run(args="ls", shell=flag)
    os.system(f"{TOOL} {name}")  # FLAG
    os.system("ls %s" % name)  # FLAG
    os.system("ls {a}".format(a=name))  # FLAG
    os.system("ls {}".format(*name))  # FLAG
    os.system(name or "ls")  # FLAG
    os.system(LATER)  # FLAG
    os.system(*name)  # FLAG
    subprocess.run(**name, shell=True)  # FLAG
    words = ["ls"]
    words.append(name)
    os.system(" ".join(words))  # FLAG
    line = "ls"
    while flag:
        os.system(line)  # FLAG
        line = name
def other(TOOL="ls"):
    os.system(TOOL)  # FLAG
`,
  // It is long enough to be parsed only in part.
  "a.js": `import { exec, spawn } from "child_process";
const TOOL = "git";
let line = "ls";
function change(text) { line = text; }
${"function filler() { return 1; }\n".repeat(200)}
exec(\`\${TOOL} status\`, done);
spawn("ls | wc", { shell: true, cwd });
new Function("a", "return a");
exec(line); // FLAG
exec(TOOL.concat(name)); // FLAG
spawn("ls", [name], { shell: true }); // FLAG
spawn("ls", names, { shell: true }); // FLAG
new Function(name, "return 1"); // FLAG
new Function("a", ...rest); // FLAG
`,
  "a.go": `package a
import "os/exec"
var shared = "ls"
func run() {
	fixed := "ls"
	exec.Command("sh", "-c", fixed+" -l")
	read := "ls"
	fmt.Scan(&read)
	exec.Command("sh", "-c", read) // FLAG
	exec.Command("sh", "-c", shared) // FLAG
	exec.Command("sh") // FLAG
	exec.Command("sh", rest...) // FLAG
	config.InsecureSkipVerify = false
	a, config.InsecureSkipVerify = false, true // FLAG
}
`,
  "a.rs": `use std::process::Command;
fn run() {
    Command::new("sh").arg("-c").arg("ls").status();
    Command::new("sh").args(&["-c", line]).status(); // FLAG
    Command::new("sh").arg("-s").stdin(Stdio::piped()).spawn(); // FLAG
    let open = Command::new("sh").arg("-c"); // FLAG
}
`,
};

sandboxTest("text that is made only of constants passes, and text that input can reach blocks", async (box) => {
  await box.stage(FILES);
  const report = await box.json("check", "--hook", "--rule", "security");
  const flagged = Object.entries(FILES).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, index) => line.includes("FLAG") ? `${path}:${index + 1}` : [])
  );
  assert.deepEqual(places(report).map((place) => place.split(" ")[1]).sort(), flagged.sort());
  assert.equal(report.findings.length, flagged.length);
});

sandboxTest("a weak hash blocks only where the config names its rule", async (box) => {
  await box.commit({ ".aegis/config.json": '{"checks": {"security": "error", "sec-js-weak-hash": "error"}}' });
  await box.stage({ "a.js": 'require("crypto").createHash("md5");', "a.py": "import hashlib\nhashlib.md5(a)" });
  const report = await box.json("check", "--hook", "--rule", "security");
  assert.deepEqual(places(report), ["sec-js-weak-hash a.js:1"]);
  assert.deepEqual(places(report, "warning"), ["sec-py-weak-hash-md5-sha1 a.py:2"]);
});

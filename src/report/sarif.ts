// SARIF 2.1.0, as code-scanning services read it.
import type { Finding } from "../repo/finding.ts";
import { VERSION } from "../system/build.ts";
import { sha256Hex } from "../system/hash.ts";
import { harmless } from "./style.ts";
import { pathFromGitTop } from "./summary.ts";
import type { Verdict } from "./verdict.ts";

/** In a SARIF message, brackets make a link and braces a placeholder. */
function plainMessage(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

function descriptor({ rule, why, help }: Finding) {
  return { id: rule, shortDescription: plainMessage(why ?? rule), help: plainMessage(help) };
}

/** Free of line numbers, so that an alert survives moved lines. Findings that share a line are numbered. */
function fingerprints(findings: Finding[]): string[] {
  const counts = new Map<string, number>();
  return findings.map(({ rule, check, path, fingerprint, message }) => {
    const identity = [rule, check, path, fingerprint ?? message].join("\0");
    counts.set(identity, (counts.get(identity) ?? 0) + 1);
    return `${sha256Hex(identity).slice(0, 32)}:${counts.get(identity)}`;
  });
}

function locationOf(finding: Finding, verdict: Verdict) {
  const { line, column, end_line, end_column } = finding;
  const uri = pathFromGitTop(finding, verdict).toWellFormed().split("/").map(encodeURIComponent).join("/");
  return {
    physicalLocation: {
      artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
      region: { startLine: line, startColumn: column, endLine: end_line, endColumn: end_column },
    },
  };
}

export function verdictSarif(verdict: Verdict): string {
  const { findings } = verdict;
  // A rule is described by one of its violations where it has any, since only those carry its reason.
  const described = [...findings.filter(({ why }) => !why), ...findings.filter(({ why }) => why)];
  const rules = [...new Map(described.map((finding) => [finding.rule, descriptor(finding)])).values()];
  const indexes = new Map(rules.map(({ id }, index) => [id, index]));
  const identities = fingerprints(findings);
  const results = findings.map((finding, index) => ({
    ruleId: finding.rule,
    ruleIndex: indexes.get(finding.rule),
    level: finding.severity,
    message: plainMessage([`${finding.message}.`, finding.help, ...finding.notes ?? []].join(" ")),
    locations: [locationOf(finding, verdict)],
    // GitHub reads only the first.
    partialFingerprints: { primaryLocationLineHash: identities[index], "aegis/v1": identities[index] },
    properties: { check: finding.check },
  }));
  const run = { tool: { driver: { name: "Aegis", version: VERSION, rules } }, columnKind: "utf16CodeUnits", results };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return harmless(JSON.stringify(log, null, 2));
}

import { createTarGzip } from "nanotar";
import { bulkSha256Hex } from "../../src/system/hash.ts";
import { listFiles } from "../../src/system/files.ts";
import { join } from "../../src/system/paths.ts";

export interface Member {
  name: string;
  data: string | Uint8Array;
  isProgram?: boolean;
}

/** Fixed, so that the same files give the same archive. Some tools take a time of zero for a missing one. */
const MODIFIED = Date.UTC(2000, 0, 1);

export async function writeArchive(path: string, members: Member[]): Promise<void> {
  const files = members.map(({ name, data, isProgram }) => (
    { name, data, attrs: { mode: isProgram ? "755" : "644", mtime: MODIFIED, uid: 0, gid: 0 } }
  ));
  Deno.writeFileSync(path, await createTarGzip(files));
}

export async function writeChecksums(folder: string): Promise<void> {
  let lines = "";
  for (const name of listFiles(folder).filter((name) => name !== "SHA256SUMS").sort()) {
    lines += `${await bulkSha256Hex(Deno.readFileSync(join(folder, name)))}  ${name}\n`;
  }
  Deno.writeTextFileSync(join(folder, "SHA256SUMS"), lines);
}

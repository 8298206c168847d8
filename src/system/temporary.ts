// Folders that last as long as one piece of work.
import { listFolder, realPath } from "./files.ts";

function makeWritable(folder: string): void {
  Deno.chmodSync(folder, 0o700);
  for (const { name, isDirectory } of listFolder(folder)) if (isDirectory) makeWritable(`${folder}/${name}`);
}

export function removeScratch(folder: string): void {
  try {
    try {
      Deno.removeSync(folder, { recursive: true });
    } catch {
      makeWritable(folder); // tests, and Go's module cache, leave read-only folders
      Deno.removeSync(folder, { recursive: true });
    }
  } catch {
    // A leftover is no reason to lose the result.
  }
}

function create(): string {
  return realPath(Deno.makeTempDirSync({ prefix: "aegis-" }));
}

export async function withTemporaryFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = create();
  try {
    return await use(folder);
  } finally {
    removeScratch(folder);
  }
}

export function withTemporaryFolderSync<Result>(use: (folder: string) => Result): Result {
  const folder = create();
  try {
    return use(folder);
  } finally {
    removeScratch(folder);
  }
}

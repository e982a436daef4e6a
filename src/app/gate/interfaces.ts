import type { ChangedFile, InterfaceChange } from "../../gate/snapshot.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";

export async function interfaceChanges(
  _scope: Scope,
  _repository: Repo,
  { files }: { from: string; to: string; files: readonly ChangedFile[] },
): Promise<InterfaceChange[]> {
  return files.map(({ path }) => ({ path, name: path, before: null, after: null, fault: "cannot be parsed" }));
}

import { type Exported, exportPack, exportsOf } from "../../core/gate/packs/export.js";
import { renderPack } from "../../core/gate/packs/render.js";
import { identifier } from "../../core/protocol/fields.js";
import type { Problem } from "../../core/protocol/yaml.js";
import type { ExportRequest } from "../../operations/operator/pack-export.js";
import { loadCharter, loadPack, problemLines } from "../rule-files.js";
import { plain } from "../terminal.js";

/** On standard error, since standard output is on its way into a file. */
function refuse(file: string, problems: readonly Problem[]): void {
  console.error(problemLines(file, problems).join("\n"));
  process.exitCode = 1;
}

function print(exported: Exported): void {
  if ("fault" in exported) throw new Error(plain(exported.fault));
  process.stdout.write(exported.text);
  console.error(exported.notes.map(plain).join("\n"));
}

export async function exportTo({ charter, ...options }: ExportRequest & { charter?: string }): Promise<void> {
  const { data: name, error } = identifier.optional().safeParse(options.name);
  if (error) throw new Error(`--name: ${error.issues[0]?.message}`);
  if (charter === undefined) {
    const { operate } = await import("../operator/operate.js");
    return print(await operate("exportPack", { ...options, name }));
  }
  const parsed = await loadCharter(charter);
  if (!parsed.ok) return refuse(charter, parsed.problems);
  const repo = options.repo?.toLowerCase().split("/").at(-1);
  const chosen = exportsOf(parsed.value).filter(
    ({ protocol: { coversName, within } }) =>
      repo === undefined || (coversName(repo) && (within?.coversName(repo) ?? true)),
  );
  print(exportPack(chosen, { name: name ?? "charter", keepRepos: options.keepRepos }));
}

export async function render(name: string): Promise<void> {
  const parsed = await loadPack(name);
  if (!parsed.ok) return refuse(name, parsed.problems);
  process.stdout.write(renderPack(parsed.value));
}

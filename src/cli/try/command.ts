import { closeSync, existsSync, openSync, rmSync, writeFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { code } from "../../core/protocol/markdown.js";
import type { GivenRules } from "../../operations/try/rules.js";
import { emptyTrial, MAX_LAST, runTrial } from "../../operations/try/run.js";
import { valid } from "../check/rules.js";
import { loadSettings } from "../environment.js";
import { findToken, repositoryIn } from "../github-inputs.js";
import { loadCharter, loadPack } from "../rule-files.js";
import { plain, printable } from "../terminal.js";
import { htmlOf } from "./html.js";
import { textOf } from "./text.js";

interface Options {
  charter?: string;
  pack?: string;
  last: string;
  json?: boolean;
  html?: string;
}

const NO_TOKEN = "No token: set GH_TOKEN or GITHUB_TOKEN to a GitHub token that can read, or run `gh auth login`.";
const [PARTIAL, NOTHING] = [1, 2];

async function rulesIn({ charter, pack }: Options): Promise<{ given: GivenRules; rules: string }> {
  if (charter !== undefined)
    return { given: { charter: valid(charter, await loadCharter(charter)) }, rules: code(charter) };
  if (pack !== undefined)
    return { given: { pack: valid(pack, await loadPack(pack)) }, rules: `the pack ${code(pack)}` };
  return { given: undefined, rules: "the charter that `relic init` would write" };
}

/** Throws unless the file can be written, and leaves it as it was. */
function requireWritable(file: string): void {
  const existed = existsSync(file);
  try {
    closeSync(openSync(file, "a"));
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(printable(`Cannot write ${file}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`));
  }
  if (!existed) rmSync(file);
}

/** On a terminal, one line that is rewritten. Elsewhere, a line for each step and each quarter of one. */
function showProgress(step: string, done = 0, total = 0): void {
  const line = total > 0 ? `${step}: ${done} of ${total}` : step;
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${line}`);
  else if (step && (done === 0 || Math.floor((4 * done) / total) > Math.floor((4 * (done - 1)) / total)))
    console.error(line);
}

/** `relic try` */
export async function tryRepository(repository: string, options: Options): Promise<void> {
  const settings = loadSettings();
  const named = repositoryIn(repository, settings.webUrl);
  const last = /^\d+$/.test(options.last.trim()) ? Number(options.last) : 0;
  if (last < 1 || last > MAX_LAST) throw new Error(`--last takes a number from 1 to ${MAX_LAST}.`);
  const { given, rules } = await rulesIn(options);
  if (options.html !== undefined) requireWritable(options.html);

  const token = await findToken(settings.webUrl);
  const trial = token
    ? await runTrial({ ...settings, ...named, token, given, last, progress: showProgress })
    : emptyTrial(named, NO_TOKEN);
  showProgress("");

  const lines = options.json ? [JSON.stringify(trial, null, 2)] : textOf(trial, rules);
  if (options.html !== undefined) {
    writeFileSync(options.html, htmlOf(trial, rules));
    lines.push(printable(`Wrote ${options.html}`));
  }
  if (lines.length > 0) console.log(lines.join("\n"));
  if (trial.message === undefined) return;
  console.error(`relic: ${plain(trial.message)}`);
  process.exitCode = [...trial.merges, ...trial.open].some(({ read }) => read) ? PARTIAL : NOTHING;
}

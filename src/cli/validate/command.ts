import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { type Charter, parseCharter } from "../../gate/formats.js";
import { describeBinding } from "../../protocol/binding.js";
import { count } from "../../protocol/words.js";
import { LIMITS, TOO_LARGE } from "../../protocol/yaml.js";
import { plain, printable } from "../terminal.js";
import { type Checked, check, refused } from "./check.js";

const OVERSIZED = [{ line: 1, message: TOO_LARGE }];

interface Options {
  charter?: string;
  json?: boolean;
}

export async function validate(file: string, options: Options): Promise<void> {
  const report = await checkFile(file, options.charter);
  if (options.json) console.log(JSON.stringify(asJson(report), null, 2));
  else console.log(asLines(report, options).join("\n"));
  process.exitCode = report.problems.length > 0 ? 1 : 0;
}

type Report = Checked & { file: string };

async function checkFile(file: string, charterFile: string | undefined): Promise<Report> {
  const text = await readWithinLimit(file);
  let charter: Charter | undefined;
  if (charterFile !== undefined) {
    const written = await readWithinLimit(charterFile);
    const parsed = written === undefined ? undefined : parseCharter(written);
    if (!parsed?.ok) return { file: charterFile, ...refused("charter", parsed?.problems ?? OVERSIZED) };
    charter = parsed.value;
  }
  const checked = text === undefined ? refused(null, OVERSIZED) : check(file, text, charter);
  if (charter && checked.kind === "charter") {
    throw new Error(`${printable(file)} is a charter itself. Leave out --charter.`);
  }
  return { file, ...checked };
}

/** Undefined as soon as it passes the limit. */
async function readWithinLimit(file: string): Promise<string | undefined> {
  const stream: Readable = file === "-" ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > LIMITS.bytes) return undefined;
      chunks.push(chunk);
    }
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(printable(`Cannot read ${file}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`));
  }
  return Buffer.concat(chunks).toString();
}

function asJson({ file, kind, problems, protocols }: Report) {
  return {
    file,
    kind,
    valid: problems.length === 0,
    problems: problems.map(({ line, message }) => ({ line, message: plain(message) })),
    protocols: protocols.map((protocol) => {
      const { id, title, hash } = protocol;
      return { id, title, hash, words: describeBinding(protocol).map(plain) };
    }),
  };
}

function asLines({ file, kind, problems, protocols }: Report, options: Options): string[] {
  const name = printable(file);
  if (problems.length > 0) return problems.map(({ line, message }) => `${name}:${line}: ${plain(message)}`);
  const unchecked = [
    kind !== "charter" && options.charter === undefined && "Its roles were not checked. Add --charter FILE for that.",
    kind === "proposal" && "Relic checks its grounds and its checks against GitHub once the issue is open.",
  ].filter((note) => note !== false);
  return [
    `${name} is a valid ${kind}${kind === "charter" ? `, with ${count(protocols.length, "protocol")}` : ""}.`,
    ...protocols.flatMap((protocol) => [
      "",
      `${protocol.id}: ${printable(protocol.title)}`,
      ...describeBinding(protocol).map((sentence) => `  ${plain(sentence)}`),
    ]),
    ...(unchecked.length > 0 ? ["", ...unchecked] : []),
  ];
}

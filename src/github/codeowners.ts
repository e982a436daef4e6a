import { z } from "zod";
import type { UnknownOwner } from "../gate/codeowners.js";
import { hasStatus } from "./errors.js";
import { type Installation, type Place, within } from "./installation.js";

const answer = z.object({
  errors: z.array(
    z.object({
      kind: z.string(),
      path: z.string(),
      line: z.number(),
      column: z.number(),
      source: z.string().optional(),
    }),
  ),
});

/** Only GitHub's own word makes an owner unknown. Where it gives none, every owner stands. */
export async function listUnknownOwners(
  github: Installation,
  place: Place,
  file: { path: string; ref: string },
): Promise<UnknownOwner[]> {
  try {
    const route = "GET /repos/{owner}/{repo}/codeowners/errors";
    const { errors } = await github.rest(route, { ...within(place), ref: file.ref }, answer);
    return errors
      .filter(({ kind, path }) => kind === "Unknown owner" && path === file.path)
      .map(({ line, column, source }) => ({ line, column, source }));
  } catch (error) {
    if (hasStatus(error, 403, 404, 422)) return [];
    throw error;
  }
}

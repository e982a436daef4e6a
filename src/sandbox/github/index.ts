import type { GitHub, GitHubOptions } from "./api/sandbox.js";

export type * from "./api/actions.js";
export type * from "./api/sandbox.js";
export * from "./api/values.js";

export async function startGitHub(_options: GitHubOptions): Promise<GitHub> {
  throw new Error("The sandbox GitHub has only its types so far.");
}

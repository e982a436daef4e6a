import type { Repo } from "../accounts.js";
import type { Runtime } from "../scope.js";

/** A check belongs to a commit, so its link names that, and the dashboard finds the pull request. */
export const detailsUrlOf = ({ publicUrl }: Runtime, { owner, name }: Repo, head: string) =>
  publicUrl && `${publicUrl}/accounts/${owner}/repos/${name}/commits/${head}`;

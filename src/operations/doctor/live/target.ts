import type { Actor } from "../../../core/gate/snapshot.js";
import type { Permission } from "../../../core/protocol/holders.js";
import type { Client } from "../../../platform/github/client.js";
import type { Installation, RepoRef } from "../../../platform/github/installation.js";
import type { Pace } from "./pace.js";

/** A scratch repository that has been found fit for a run, and the two who act in it. */
export interface Target {
  /** Part of each branch's name, so that no run meets another's pushes or checks. */
  run: string;
  pace: Pace;
  /** GitHub, as the App's installation sees it. */
  github: Installation;
  /** GitHub, as the token's owner sees it. */
  person: Client;
  /** The App or, if it lacks the optional Administration permission, the person. */
  rulesetWriter: Client;
  user: Actor & { permission: Permission };
  account: { id: number; login: string; personal: boolean; installationId: number };
  repository: RepoRef & { private: boolean; defaultBranch: string };
  /** The default branch's one commit. Undefined in an empty repository. */
  firstCommit: string | undefined;
  mergeMethod: "rebase" | "squash" | "merge";
}

/** Why no run can start, and what to do. It names nobody, so that it can be pasted too. */
export class Unfit extends Error {
  override readonly name = "Unfit";
}

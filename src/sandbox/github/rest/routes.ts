import { appRoutes } from "./apps.js";
import { blobRoutes } from "./blobs.js";
import { branchRoutes } from "./branches.js";
import type { Route } from "./call.js";
import { checkRoutes } from "./checks.js";
import { codeownersRoutes } from "./codeowners.js";
import { commitRoutes } from "./commits.js";
import { deploymentRoutes } from "./deployments.js";
import { issueRoutes } from "./issues.js";
import { jobRoutes } from "./jobs.js";
import { labelRoutes } from "./labels.js";
import { peopleRoutes } from "./people.js";
import { pullRoutes } from "./pulls.js";
import { rulesetRoutes } from "./rulesets.js";

/** The first match wins, so `…/commits/{ref}/check-runs` comes before the `{ref}` that spans slashes. */
export const ROUTES: Route[] = [
  ...appRoutes,
  ...peopleRoutes,
  ...checkRoutes,
  ...commitRoutes,
  ...codeownersRoutes,
  ...blobRoutes,
  ...branchRoutes,
  ...rulesetRoutes,
  ...deploymentRoutes,
  ...jobRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...pullRoutes,
];

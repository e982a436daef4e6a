import { appRoutes } from "./apps.js";
import { artifactRoutes } from "./artifacts.js";
import { branchRoutes } from "./branches.js";
import type { Route } from "./call.js";
import { checkRoutes } from "./checks.js";
import { commitRoutes } from "./commits.js";
import { contentRoutes } from "./contents.js";
import { deploymentRoutes } from "./deployments.js";
import { issueRoutes } from "./issues.js";
import { labelRoutes } from "./labels.js";
import { metaRoutes } from "./meta.js";
import { peopleRoutes } from "./people.js";
import { pullRoutes } from "./pulls.js";
import { rulesetRoutes } from "./rulesets.js";
import { workflowRunRoutes } from "./workflow-runs.js";

/** The first match wins, so `…/commits/{ref}/check-runs` comes before the `{ref}` that spans slashes. */
export const ROUTES = Object.entries({
  ...metaRoutes,
  ...appRoutes,
  ...peopleRoutes,
  ...checkRoutes,
  ...artifactRoutes,
  ...workflowRunRoutes,
  ...commitRoutes,
  ...branchRoutes,
  ...contentRoutes,
  ...rulesetRoutes,
  ...deploymentRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...pullRoutes,
}).map(([key, route]): Route => {
  const [method = "", path = ""] = key.split(" ");
  return typeof route === "function" ? { method, path, answer: route } : { method, path, ...route };
});

import { isDependencyBot, toolWithLogin } from "../gate/agents.js";
import type { Snapshot } from "../gate/snapshot.js";

/** Part of the name of a bot that updates or releases, whether it runs as an app or as a user. */
const UPDATER =
  /dependabot|renovate|greenkeeper|pre-commit.ci|(?:pyup|snyk|depfu|release)[ -]?bot|scala.steward|release-pl(?:ease|z)|semantic-release|github-actions|autofix-ci|allcontributors|weblate|crowdin/i;
const VERSION = String.raw`v?\d+\.\d[\w.+-]*`;
/** The titles that those bots write. A squash merge can give the commit a person's name, and keeps the title. */
const UPDATE_TITLE = new RegExp(
  [
    String.raw`^\w+\((?:deps|deps-dev|dev-deps|release)\)!?: (?:bump|update|upgrade|pin|lock file|${VERSION})`,
    String.raw`\b(?:bump|update|upgrade) \S+ (?:requirement )?from \S*\d\S* to \S*\d`,
    String.raw`\bbump (?:the \S+ group\b|(?:the )?version to ${VERSION})`,
    String.raw`\bupdate (?:dependency|module|rust crate) \S+ to v?\d`,
    String.raw`\bupdate \S+ (?:action|digest|docker tag|monorepo) to \w`,
    String.raw`\block file maintenance\b|\bpre-commit autoupdate\b|^\[(?:pre-commit\.ci|snyk)\]|^version packages\b`,
    String.raw`^(?:\w+(?:\([^)]*\))?: )?(?:release:? )?(?:version )?${VERSION}(?: \(#\d+\))?$`,
  ].join("|"),
  "i",
);

/** Whether a change is an updater's or a release's. `author` is a login, or a name from git. */
export function isUpdate(title: string, author: string): boolean {
  if (toolWithLogin(author)) return false;
  return isDependencyBot(author) || UPDATER.test(author) || UPDATE_TITLE.test(title.slice(0, 300));
}

export const isUpdatePull = ({ title, opener }: Pick<Snapshot, "title" | "opener">) => isUpdate(title, opener.login);

import { code, escapeText } from "../../core/protocol/markdown.js";
import { PAUSE } from "../../platform/github/budget.js";
import { DownloadFailed, Forbidden, GitHubError, hasStatus, Lagging, Throttled } from "../../platform/github/errors.js";
import { OutOfRequests } from "../../platform/github/read-only.js";

export const MAX_REQUESTS = 300;

export const lacksPermission = (permission: string) =>
  `The token lacks the permission ${code(`${permission}: read`)}. ${permission === "checks" ? "GitHub may not offer that for a fine-grained token, so" : "Add that, or"} use a classic token with the scope \`repo\`.`;

/** What happened and what to do, in Markdown. It throws again an error that is not GitHub's doing. */
export function explain(error: unknown): string {
  if (error instanceof OutOfRequests) return error.message;
  if (error instanceof Lagging) return "A pull request changed while it was being read. Try again.";
  if (error instanceof DownloadFailed) return "A test report could not be downloaded. Try again.";
  if (error instanceof Throttled) {
    const time = `${new Date(error.retryAt).toISOString().slice(0, 19).replace("T", " ")} UTC`;
    return error.message === PAUSE
      ? `The token has hit GitHub's secondary rate limit. Try again after ${time}.`
      : `The token's hourly quota is spent. It resets at ${time}.`;
  }
  if (!(error instanceof GitHubError)) throw error;
  if (error.status === 401)
    return "GitHub refused the token, which may be mistyped, expired or revoked. Set GH_TOKEN to another, or run `gh auth login`.";
  if (/\bSAML\b|\bSSO\b/.test(error.message))
    return "The organization uses single sign-on, and the token is not authorized for it. Choose Configure SSO beside the token in GitHub's settings, or run `gh auth refresh`.";
  const said = escapeText(error.message, 300);
  if (error instanceof Forbidden && /not accessible by/i.test(error.message)) return lacksPermission(error.permission);
  const scope = /one of the following scopes: \['([\w:]+)'/.exec(error.message)?.[1];
  if (scope)
    return `The token lacks the scope ${code(scope)}. Add it in GitHub's settings, or with \`gh auth refresh -s ${scope}\`.`;
  if (error.status < 500 || /\bscopes?\b/.test(error.message)) return `GitHub refused a request. ${said}`;
  return `GitHub failed or could not be reached. Check the network and GHE_HOST, and try again. ${said}`;
}

/** What a trial could not read or tell, in Markdown sentences. */
export class Gaps {
  readonly notes = new Set<string>();
  /** What GitHub refused or stopped, which another token or a later run may get. */
  readonly problems = new Set<string>();

  note(text: string): void {
    this.notes.add(text);
  }

  /** For `catch`, where the trial goes on without what it was reading. */
  readonly record = (error: unknown): undefined => {
    if (!(error instanceof OutOfRequests)) this.problems.add(explain(error));
  };

  /** The same, for what many tokens may not see. The caller says what follows from that. */
  readonly tolerate = (error: unknown): undefined => {
    const isHidden = hasStatus(error, 403, 404) || (error instanceof GitHubError && /\bscopes?\b/.test(error.message));
    if (!isHidden) this.record(error);
  };
}

import { truncate } from "../../../core/protocol/markdown.js";
import { GitHubError } from "../../../platform/github/errors.js";

// GitHub's errors can name anyone and anything, so no list of names to hide would be whole. Only these words are kept.
const WORDS = new Set(
  `a abuse access accessible action actor actors administration after again allow allowed already an and annotation
  annotations answer any api app approval approving archived are argument as asked at authenticate authentication
  authorization authorized bad base be because been before being between blocked body branch branches but by bypass can
  cannot change changed changes check checkrun checks closed code comment commit commits conclusion conditions conflict
  connect contents could create created creation credentials custom data decoded default delete disabled do does doesn
  draft due during econnrefused econnreset empty enable enabled enforcement enotfound enterprise error errors etimedout
  exceeded exceeds exist exists expected expired extra failed failing feature fetch field file for forbidden found from
  git github graphql has have head hour id ids in installation integration invalid ip is issue issues it its json key
  label lacks least limit list listed locked longer made make member members merge mergeable merged message method
  missing modified more must name nearly needs no not null number object of on only or organization out owner parameter
  parameters part path pause pending permission permissions permitted personal plan please pro progress properties
  property protected protection public pull pullrequest push queue quota rate read reading rebase ref reference
  repository request requests required requires resolve resource restricted review reviewers reviews rule rules ruleset
  run s saml scope scopes secondary server set sha show signatures source spent state status supplied supported suspended
  t target team that the this through time timeout to token too try type unattributed undefined unexpected unique unknown
  unprocessable update upgrade user valid validation value verified violations wait was wasn were while with write
  yet you your`.split(/\s+/),
);

const ROUTE = /^(GET|POST|PUT|PATCH|DELETE) (\S+): /;
const WORD = /[^\s"'`,;()[\]{}]+/g;

/** An error, with nothing in it that says whose it is. `names` are hidden even if they are common words. */
export function redact(error: unknown, names: readonly string[]): string {
  const message = error instanceof Error ? error.message : String(error);
  const hidden = new Set(names.map((name) => name.toLowerCase()));
  const isCommon = (word: string) => !hidden.has(word) && word.split("_").every((part) => WORDS.has(part));
  // The client starts its errors with the route's template. That of GraphQL is a URL.
  const [prefix = "", method, path = ""] = (error instanceof GitHubError && ROUTE.exec(message)) || [];
  const text = message
    .slice(prefix.length)
    .replace(/ - https?:\/\/\S*$/, "")
    .replace(WORD, (found) => {
      const word = found.replace(/[.:!?]+$/, "");
      return word === "" || isCommon(word.toLowerCase()) ? found : `…${found.slice(word.length)}`;
    })
    .replace(/\s+/g, " ")
    .replace(/…( …)+/g, "…");
  const route = method && (path.startsWith("/") ? `${method} ${path}` : "GraphQL");
  const answered = error instanceof GitHubError && route ? `${route} gave ${error.status}: ` : "";
  return answered + truncate(text.trim().replace(/\.$/, ""), 400);
}

import { html, raw } from "hono/html";
import { micromark } from "micromark";
import { fullName } from "../payloads/links.js";
import type { Account, Pull, Repo, Run } from "../world/model.js";
import { runsOf } from "../world/suites.js";
import { pullsOf } from "../world/threads.js";
import type { World } from "../world/world.js";

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; }
section { border: 1px solid #8886; border-radius: .5rem; margin-block: 1rem; padding: 0 1rem 1rem; }
button, select, input { font: inherit; padding: .3rem .6rem; }
pre { overflow-x: auto; }`;

type Html = ReturnType<typeof html>;

export function page(title: string, content: Html): Html {
  return html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${raw(STYLE)}</style></head>
<body><nav><a href="/">Sandbox GitHub</a></nav><main><h1>${title}</h1>${content}</main></body>
</html>`;
}

const choice = (label: string, name: string, accounts: readonly Account[]) =>
  html`<label>${label} <select name="${name}">${accounts.map(({ login }) => html`<option>${login}</option>`)}</select></label>`;

/** Nobody signs in here, so each form asks who is acting. An owner can bypass rules, and so comes last. */
function actingAs(world: World, { owner }: Repo): Html {
  const people = [...world.accounts.values()].filter(({ kind }) => kind === "User").reverse();
  return choice("As", "by", [...people.filter((each) => !owner.owners.has(each)), ...owner.owners]);
}

export const pullPath = (repo: Repo, number: number) => `/${fullName(repo)}/pull/${number}`;

export function frontPage(world: World): Html {
  const repos = [...world.accounts.values()].flatMap((account) => [...account.repos]);
  const installed = [...world.installations.values()].map(({ account }) => account.login).join(", ");
  return page(
    "Repositories",
    html`
<p>${installed ? `${world.app.name} is installed on ${installed}.` : "No App is installed."}</p>
${repos.map(
  (repo) => html`
<section><h2>${fullName(repo)}</h2>
<ul>${pullsOf(repo).map(({ number, title, state }) => html`<li><a href="${pullPath(repo, number)}">#${number} ${title}</a> (${state})</li>`)}</ul>
<form method="post" action="/${fullName(repo)}/pulls">${actingAs(world, repo)}
<label>change <input name="path" value="src/hello.txt" required></label> <button>Open a pull request</button></form>
</section>`,
)}`,
  );
}

export function installPage(world: World): Html {
  const { name, slug, owner, permissions } = world.app;
  const accounts = owner ? [owner] : [...world.accounts.values()].filter(({ kind }) => kind !== "Bot");
  return page(
    `Install ${name}`,
    html`
<p>It gets these permissions on all of the account's repositories:</p>
<ul>${Object.entries(permissions).map(([permission, level]) => html`<li>${permission}: ${level}</li>`)}</ul>
<form method="post" action="/apps/${slug}/installations/new">${choice("On", "account", accounts)} <button>Install</button></form>`,
  );
}

const runSection = ({ name, status, conclusion, title, summary, detailsUrl }: Run) => html`
<section><h2>${name}: ${conclusion ?? status}</h2><p><strong>${title}</strong></p>${raw(micromark(summary ?? ""))}
${/^https?:/.test(detailsUrl ?? "") ? html`<a href="${detailsUrl}">Details</a>` : ""}</section>`;

export function pullPage(world: World, pull: Pull): Html {
  const { repo, number, title, author, head, reviews, comments } = pull;
  const runs = [...new Map(runsOf(repo, head.sha).map((run) => [run.name, run])).values()];
  const buttons = html`
<form method="post" action="${pullPath(repo, number)}">${actingAs(world, repo)}
<button name="act" value="approve">Approve</button> <button name="act" value="merge">Merge</button></form>`;
  return page(
    `${fullName(repo)}#${number} ${title}`,
    html`
<p>Opened by ${author.login}, and now ${pull.merge ? "merged" : pull.state}. <a href="${pullPath(repo, number)}">Reload</a> to see new checks.</p>
${runs.length > 0 ? runs.map(runSection) : html`<p>No check has reported yet.</p>`}
<ul>${reviews.map((review) => html`<li>${review.author.login}: ${review.state.toLowerCase()}</li>`)}</ul>
${comments.map((each) => html`<section><h2>${each.author.login} commented</h2>${raw(micromark(each.body))}</section>`)}
${pull.state === "open" ? buttons : ""}`,
  );
}

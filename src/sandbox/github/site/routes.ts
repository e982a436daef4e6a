import { type Context, Hono } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { WorldActions } from "../api/actions.js";
import { Refusal } from "../api/values.js";
import { missing, type World } from "../world/world.js";
import { frontPage, installPage, page, pullPage, pullPath } from "./pages.js";

const INSTALL = "/apps/:slug/installations/new";
const PULL = "/:owner/:repo/pull/:number{[0-9]+}";

/** What a person clicks on GitHub between registering an App and merging a pull request. */
export function sitePages(world: World, actions: WorldActions): Hono {
  const repoIn = ({ req }: Context) => world.repo(`${req.param("owner")}/${req.param("repo")}`);
  const pullIn = (context: Context) => ({ repo: repoIn(context).id, number: Number(context.req.param("number")) });
  const formIn = async ({ req }: Context) => Object.fromEntries(new URLSearchParams(await req.text()));

  return new Hono()
    .onError((error, context) => {
      if (!(error instanceof Refusal)) throw error;
      const reasons = error.message.split("\n\n").map((reason) => html`<p>${reason}</p>`);
      return context.html(page("GitHub refuses", html`${reasons}`), error.status as ContentfulStatusCode);
    })
    .get("/", (context) => context.html(frontPage(world)))
    .use(INSTALL, (context, next) => (context.req.param("slug") === world.app.slug ? next() : missing("such App")))
    .get(INSTALL, (context) => context.html(installPage(world)))
    .post(INSTALL, async (context) => {
      const { login, owners } = world.account((await formIn(context)).account ?? "");
      actions.install({ by: [...owners][0]?.login ?? login, account: login });
      return context.redirect(`${world.url}/`, 303);
    })
    .post("/:owner/:repo/pulls", async (context) => {
      const { by = "", path = "" } = await formIn(context);
      const repo = repoIn(context);
      const files = { [path.trim()]: `Change ${repo.issues.size + 1}, by ${by}\n` };
      const { number } = actions.openPull({ by, repo: repo.id, title: `Change ${path}`, files });
      return context.redirect(world.url + pullPath(repo, number), 303);
    })
    .get(PULL, (context) => context.html(pullPage(world, world.pull(pullIn(context)))))
    .post(PULL, async (context) => {
      const { by = "", act } = await formIn(context);
      const pull = pullIn(context);
      if (act === "approve") actions.review({ by, pull, state: "approve" });
      else if (act !== "merge") throw new Refusal(422, "Press Approve or Merge.");
      else {
        // GitHub's button bypasses no rule unless a box is ticked.
        const result = actions.merge({ by, pull, bypass: false });
        if (!result.merged) throw new Refusal(result.status, result.message);
      }
      return context.redirect(world.url + pullPath(repoIn(context), pull.number), 303);
    });
}

import { parseInput, type Refusal } from "../../../api/operations.js";
import { startingText, tryOut, venuesOf } from "../../../app/dashboard/workbench.js";
import { perform } from "../../../app/operations/index.js";
import { refusalFor } from "../../../app/operations/refusals.js";
import { count } from "../../../protocol/words.js";
import { Card, Choice, Empty, Figures, Heading } from "../parts/blocks.js";
import { Csrf } from "../parts/layout.js";
import { Replayed } from "../parts/rows.js";
import { Banner } from "../parts/states.js";
import { Markdown, Words } from "../parts/text.js";
import { line, type Page, read, type View, type Visit } from "../visit.js";

const MOST_LISTED = 10;

type Trial = Awaited<ReturnType<typeof tryOut>>;

function Problems({ problems, text }: Pick<Trial, "problems"> & { text: string }) {
  const lines = text.split("\n");
  return (
    <Banner tone="bad">
      <strong>{count(problems.length, "thing")} to mend</strong>
      {problems.map(({ line, message }) => (
        <div class="stack tight">
          <p>
            Line {line}: <Markdown text={message} />
          </p>
          {lines[line - 1]?.trim() && <pre>{lines[line - 1]?.slice(0, 200)}</pre>}
        </div>
      ))}
    </Banner>
  );
}

function Backtest({ backtest }: Pick<Trial, "backtest">) {
  if (!backtest) return <Empty title="Nothing to replay">Only a valid protocol on pull requests has a backtest.</Empty>;
  const { counts, held } = backtest;
  if (Object.values(counts).every((each) => each === 0)) {
    return <Empty title="No merges yet">Relic has none on record in the repositories that it covers.</Empty>;
  }
  return (
    <div class="stack">
      <Figures
        of={{ Held: counts.held, Passed: counts.passed, Exempt: counts.exempt, "Cannot tell": counts.unknown }}
      />
      {held.length > 0 && (
        <ul class="plain">
          {held.slice(0, MOST_LISTED).map(({ friction, ...pull }) => (
            <li>
              <Replayed {...pull} /> {friction.length > 0 && <span class="badge bad">led to {friction[0]?.id}</span>}
            </li>
          ))}
          {held.length > MOST_LISTED && <li class="soft">and {held.length - MOST_LISTED} more</li>}
        </ul>
      )}
    </div>
  );
}

async function bench({ viewer, links, given }: Visit, text: string, venue?: string, refusal?: Refusal): Promise<View> {
  const { problems, words, backtest } = await tryOut(viewer, text);
  const venues = venuesOf(viewer);
  const content = (
    <>
      <Heading title="Workbench">
        Write a protocol, see what it means and what it would have held, and propose it.
      </Heading>
      {problems.length > 0 && <Problems problems={problems} text={text} />}
      {refusal && problems.length === 0 && (
        <Banner tone="bad">
          <p>
            <strong>It was not proposed.</strong> {refusal.message}
          </p>
        </Banner>
      )}
      <div class="even">
        <form class="card" method="post" action={links.page("workbench")}>
          <div class="stack">
            <Csrf />
            <label>
              A proposal or a protocol, as YAML
              {/* A browser drops one line break at the start. */}
              <textarea name="text" rows={20} spellcheck={false} autocapitalize="off">
                {`\n${text}`}
              </textarea>
            </label>
            <p>
              <button type="submit" class="primary">
                Check it
              </button>
            </p>
          </div>
          <footer>
            {venues.length > 0 ? (
              <div class="stack tight">
                <div class="fields">
                  <label>
                    Title, if you like
                    <input name="title" value={given.title} maxlength={256} />
                  </label>
                  <Choice label="Repository" name="repo" options={venues} chosen={venue} />
                  <button type="submit" name="propose" value="yes">
                    Propose it
                  </button>
                </div>
                <p>This opens an issue in your name. Relic checks its grounds, teams and checks there.</p>
              </div>
            ) : (
              <p>You are not a member in any governed repository, so you cannot propose it.</p>
            )}
          </footer>
        </form>
        <div class="stack">
          <Card title="In plain words">
            {words.length > 0 ? (
              <div>
                <Words words={words} />
              </div>
            ) : (
              <Empty title="No words yet">
                {problems.length > 0 ? "Mend the errors first." : "A retirement asks nothing."}
              </Empty>
            )}
          </Card>
          <Card title="Backtest" aside="The last 100 merges that you can see">
            <Backtest backtest={backtest} />
          </Card>
        </div>
      </div>
    </>
  );
  const status = refusal?.status ?? (problems.length > 0 ? 422 : 200);
  return { title: "Workbench", section: "workbench", content, status };
}

export const openWorkbench: Page = async (visit) => {
  const asked = read(visit, { repo: line.optional(), draft: line.optional(), amend: line.optional() });
  const { text, venue } = await startingText(visit.viewer, asked);
  return bench(visit, text, venue);
};

export const submitWorkbench: Page = async (visit) => {
  const { viewer, account, links, given, context } = visit;
  const text = (given.text ?? "").replaceAll("\r\n", "\n");
  if (!given.propose) return bench(visit, text, given.repo);
  try {
    const input = parseInput("propose", { account, repo: given.repo, text, title: given.title?.trim() || undefined });
    const { repo, number } = await perform(viewer, "propose", input);
    return context.redirect(links.page("proposals", { repo, opened: number }), 303);
  } catch (error) {
    const refusal = refusalFor(error);
    if (refusal.status === 401) throw refusal;
    return bench(visit, text, given.repo, refusal);
  }
};

import { code, escapeText } from "../../../../core/protocol/markdown.js";
import { nodesIn } from "../../../../platform/github/answers.js";
import { Lagging } from "../../../../platform/github/errors.js";
import { repoParams } from "../../../../platform/github/installation.js";
import { IssueWriter } from "../../../../platform/github/issues/write.js";
import { graphql } from "../../../../platform/github/query.js";
import { ok, type Probe, perTrial, untested, wrong } from "./probe.js";

const COMMENTS = graphql(`query ScratchComments($id: ID!, $number: Int!) { node(id: $id) { ... on Repository {
  pullRequest(number: $number) { comments(first: 100) { nodes { fullDatabaseId body bodyHTML lastEditedAt viewerDidAuthor } } } } } }`);

const EDITED = "A second comment by the App, edited.";

/** The App comments, then the person, then the App, which edits that one. Gives the three as the App reads them. */
const conversation = perTrial(async ({ github, person, repository, scratch, pace, user }) => {
  const { number } = await scratch.pull();
  const writer = new IssueWriter(github, repository, number);
  // Someone who mentions themselves is not notified.
  const mention = `@${user.login}`;
  const body = `A mention: ${mention}\n\nAs Relic writes names: ${code(mention)} and ${escapeText(mention)}`;
  const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
  const ids = [
    await writer.comment("A comment by the App."),
    Number((await person.rest(route, { ...repoParams(repository), issue_number: number, body })).id),
    await writer.comment("A second comment by the App."),
  ] as const;
  await writer.editComment(ids[2], EDITED);
  return pace.retry(async () => {
    const { node } = await github.query(COMMENTS, { id: repository.nodeId, number });
    const listed = nodesIn(node?.pullRequest?.comments);
    const [first, persons, edited] = ids.map((id) =>
      listed.find(({ fullDatabaseId }) => Number(fullDatabaseId) === id),
    );
    if (!first || !persons || edited?.body !== EDITED) throw new Lagging("GitHub does not show the comment yet.");
    return { ids, first, persons, edited };
  });
});

export const commentIdsRise: Probe = {
  id: "comment-order",
  claim: "A later comment has a higher id.",
  risk: "Relic could take commands in the wrong order, and give a claim to the second who asked.",
  async run(trial) {
    const [first, second, third] = (await conversation(trial)).ids;
    return first < second && second < third ? ok() : wrong("Of three comments, a later one had a lower id.");
  },
};

export const editsAreShown: Probe = {
  id: "comment-edits",
  claim: "GitHub shows whether a comment was edited.",
  risk: "A writer could edit a command into someone else's comment.",
  async run(trial) {
    const { first, edited } = await conversation(trial);
    if (edited.lastEditedAt === null) return wrong("An edited comment shows no edit.");
    return first.lastEditedAt === null ? ok() : wrong("A new comment shows an edit.");
  },
};

export const ownCommentsAreKnown: Probe = {
  id: "own-comments",
  claim: "GitHub tells the App which comments are its own.",
  risk: "Relic could repeat its comments, or read its own text as commands.",
  async run(trial) {
    const { first, persons } = await conversation(trial);
    return first.viewerDidAuthor && !persons.viewerDidAuthor ? ok() : wrong("`viewerDidAuthor` was wrong.");
  },
};

export const namesMentionNobody: Probe = {
  id: "mentions",
  claim: "A login in code or in escaped text is not shown as a mention.",
  risk: "Relic's comments would notify the people whom they name.",
  async run(trial) {
    const { bodyHTML } = (await conversation(trial)).persons;
    const [plain = "", quoted = ""] = bodyHTML.split("As Relic writes names");
    if (quoted.includes("user-mention")) return wrong("It is shown as one.");
    return plain.includes("user-mention") ? ok() : untested("GitHub did not mark a plain mention either.");
  },
};

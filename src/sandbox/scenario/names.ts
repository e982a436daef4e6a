import { followUpMarker } from "../../core/gate/emergency/follow-up.js";
import type { GitHub, IssueRef } from "../github/index.js";
import { StepFailure } from "./failure.js";
import { fullName, type YamlDocument } from "./fields.js";

/** A pull request or an issue. */
export interface Subject {
  kind: "pr" | "issue";
  repoName: string;
  ref: IssueRef;
  /** The body is `prose` and then the `proposal` block. They are kept apart so that a step can edit only one. */
  prose: string;
  proposal: YamlDocument | null;
  /** For an issue that the app opened, the commit that was deployed or merged. */
  head?: string;
}

export interface Deployed {
  repo: string;
  run: number;
  /** The newest issue that the app has opened for it. */
  issue(): Subject | undefined;
}

/** Maps the names that a scenario gives to its pull requests, issues, comments and deployments. */
export class Names {
  readonly #subjects: (Subject & { name: string })[] = [];
  readonly #comments = new Map<string, { id: number; on: Subject }>();
  readonly #deployments = new Map<string, Deployed>();

  constructor(private readonly github: GitHub) {}

  addDeployment(name: string, deployed: Deployed): void {
    this.#deployments.set(name, deployed);
  }

  deployment(name: string): Deployed {
    const found = this.#deployments.get(name);
    if (!found) throw new StepFailure(`No earlier step starts a deployment named "${name}".`);
    return found;
  }

  addSubject(name: string, number: number, subject: Omit<Subject, "ref">): void {
    this.#subjects.push({ ...subject, name, ref: { repo: fullName(subject.repoName), number } });
  }

  addComment(name: string, id: number, on: Subject): void {
    this.#comments.set(name, { id, on });
  }

  subject({ pr, issue }: { pr?: string | undefined; issue?: string | undefined }): Subject {
    const [kind, name, noun] = pr === undefined ? ["issue", issue, "an issue"] : ["pr", pr, "a pull request"];
    const found = this.#subjects.findLast((subject) => subject.kind === kind && subject.name === name);
    const deployed = found || issue === undefined ? undefined : this.#deployments.get(issue);
    if (deployed) {
      const opened = deployed.issue();
      if (!opened) throw new StepFailure(`The app has opened no issue for the deployment "${name}".`);
      return opened;
    }
    if (found) return found;
    const followUps = issue === undefined ? undefined : this.followUps(issue);
    if (!followUps) throw new StepFailure(`No earlier step opens ${noun} named "${name}".`);
    const newest = followUps.at(-1);
    if (!newest) throw new StepFailure(`The app has opened no follow-up issue for the pull request "${name}".`);
    return newest;
  }

  /** The issues that the app opened after a merge in an emergency. Undefined unless only a pull request has this name. */
  followUps(name: string): Subject[] | undefined {
    const named = this.#subjects.filter((subject) => subject.name === name);
    const pull = named.at(-1);
    if (!pull || named.some(({ kind }) => kind === "issue")) return undefined;
    const { github } = this;
    return github
      .issues(pull.ref.repo)
      .filter(
        ({ author, body }) => author === `${github.app.slug}[bot]` && body.startsWith(followUpMarker(pull.ref.number)),
      )
      .map(({ number }) => ({
        ...{ kind: "issue", repoName: pull.repoName, prose: "", proposal: null },
        ref: { ...pull.ref, number },
        head: github.pull(pull.ref).head,
      }));
  }

  comment(name: string): { id: number; on: Subject } {
    const found = this.#comments.get(name);
    if (!found) throw new StepFailure(`No earlier comment has "as: ${name}".`);
    return found;
  }

  /** Turns `{NAME}` into `app#12`, and `{head}` into `head` if there is one. Other braces stay. */
  fill(text: string, head?: string): string {
    return text.replace(/\{([^{}\n]+)\}/g, (written, name) => {
      if (name === "head" && head) return head;
      const subject = this.#subjects.findLast((each) => each.name === name);
      return subject ? `${subject.repoName}#${subject.ref.number}` : written;
    });
  }
}

import { z } from "zod";
import { SECOND } from "../../core/protocol/duration.js";
import { describeIssue } from "../../core/protocol/yaml.js";
import type { IssueRef } from "../github/index.js";
import type { Stage } from "../stage.js";
import { Names } from "./names.js";
import type { StepContext } from "./step.js";
import { type Step, stepFormat } from "./steps/index.js";
import { buildWorld, type World, worldFormat } from "./world.js";

/** A scenario in progress, which a test can play a step at a time between assertions of its own. */
export class Story {
  readonly #context: StepContext;

  /** Builds the world on an empty stage. `world` has the keys of a scenario file's world. */
  static begin(stage: Stage, world: Record<string, unknown> = {}, logins: readonly string[] = []): Promise<Story> {
    return Story.inWorld(stage, read(worldFormat, world), logins);
  }

  static async inWorld(stage: Stage, world: World, logins: readonly string[]): Promise<Story> {
    await stage.settle();
    buildWorld(stage.github, world, logins);
    await stage.settle();
    return new Story(stage);
  }

  private constructor(stage: Stage) {
    this.#context = { stage, github: stage.github, names: new Names(stage.github) };
  }

  /** Takes steps as a file has them, such as `{ wait: "1h" }`, and rejects at the first that fails. */
  async play(...steps: Record<string, unknown>[]): Promise<void> {
    for (const step of read(z.array(stepFormat), steps)) await this.perform(step);
  }

  async perform(step: Step): Promise<void> {
    await this.#context.stage.advance(SECOND);
    await step.perform(this.#context);
    if (step.kind !== "expect") await this.#context.stage.settle();
  }

  pull(name: string): IssueRef {
    return this.#context.names.subject({ pr: name }).ref;
  }

  issue(name: string): IssueRef {
    return this.#context.names.subject({ issue: name }).ref;
  }
}

function read<T>(format: z.ZodType<T>, value: unknown): T {
  const result = format.safeParse(value, { error: describeIssue });
  if (!result.success) throw new TypeError(z.prettifyError(result.error));
  return result.data;
}

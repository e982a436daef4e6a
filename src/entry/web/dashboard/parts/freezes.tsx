import type { Output } from "../../../../operations/api/operations.js";
import { Banner } from "./states.js";
import { Markdown } from "./text.js";

export function Freezes({ of }: { of: Output<"brief">["freezes"] }) {
  if (of.length === 0) return null;
  return (
    <Banner tone="info">
      {of.map(({ says, url }) => (
        <p>
          <Markdown text={says} /> {url && <a href={url}>Open the comment</a>}
        </p>
      ))}
    </Banner>
  );
}

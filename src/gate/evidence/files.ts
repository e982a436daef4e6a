import { mapping } from "../../protocol/fields.js";
import { compileGlobs, describeGlobs, pathGlobs } from "../../protocol/glob.js";
import { code } from "../../protocol/markdown.js";
import { names } from "../../protocol/words.js";
import { defineEvidence, FILES_UNLISTED, met, missing } from "./evidence.js";

export const changed = defineEvidence({
  key: "changed",
  schema: mapping({ changed: pathGlobs }),
  topics: () => ["files"],
  describe: (item) => `a change to a file that matches ${describeGlobs(item.changed)}`,
  compile: (item) => {
    const matches = compileGlobs(item.changed);
    return ({ paths, pull }) => {
      const path = paths.find(matches);
      if (path !== undefined) return met(`It changes ${code(path)}.`);
      return pull.files.complete ? missing("It changes none.", `Change ${item.changed[0]}`) : FILES_UNLISTED;
    };
  },
});

export const unchanged = defineEvidence({
  key: "unchanged",
  schema: mapping({ unchanged: pathGlobs }),
  topics: () => ["files"],
  describe: (item) => `no change to a file that matches ${describeGlobs(item.unchanged)}`,
  compile: (item) => {
    const matches = compileGlobs(item.unchanged);
    return ({ paths, pull }) => {
      const touched = paths.filter(matches);
      if (touched.length > 0) return missing(`It changes ${names(touched)}.`, `Undo the change to ${touched[0]}`);
      return pull.files.complete ? met("It changes none.") : FILES_UNLISTED;
    };
  },
});

// V8's regex engine as a command that times itself. To check a splitter of your own, replace `split`.
//
//     pretok-bench --model o200k --engine "v8=cmd:node examples/regex_driver.mjs {model}" --engine fsm
import { createInterface } from "node:readline";

// JavaScript's \s is not Unicode's, and node 20 has no (?i:...). Under that flag, ſ is an s too.
const SPACE = String.raw`\p{White_Space}`;
const CONTRACTION = "'(?:[sSſtTmMdD]|[rRvV][eE]|[lL][lL])";
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const OTHER = String.raw` ?[^${SPACE}\p{L}\p{N}]+`;
const BLANKS = `${SPACE}+(?![^${SPACE}])|${SPACE}+`;
const LINES = String.raw`${SPACE}*[\r\n]+|${BLANKS}`;

const MODELS = new Map([
  ["gpt2", [String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+|${OTHER}|${BLANKS}`]],
  ["cl100k", [String.raw`${CONTRACTION}|${LEAD}\p{L}+|\p{N}{1,3}|${OTHER}[\r\n]*|${LINES}`]],
  ["o200k", [
    `${LEAD}${UPPER}*${LOWER}+(?:${CONTRACTION})?|${LEAD}${UPPER}+${LOWER}*(?:${CONTRACTION})?|` +
      String.raw`\p{N}{1,3}|${OTHER}[\r\n\/]*|${LINES}`,
  ]],
  ["deepseek", [
    String.raw`\p{N}{1,3}`,
    String.raw`[\u4e00-\u9fa5\u3040-\u30ff]+`,
    String.raw`[!-\/:-@\[-\x60\{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|${LINES}`,
  ]],
]);

function splitter(regexes) {
  if (regexes.length === 1) {
    // These regexes leave no gaps, so their matches are the pieces.
    const regex = new RegExp(regexes[0], "gu");
    return (text) => text.match(regex) ?? [];
  }
  // With a group, String.split keeps the matches as well as the gaps.
  const stages = regexes.map((regex) => new RegExp(`(${regex})`, "u"));
  return (text) => {
    let pieces = [text];
    for (const stage of stages) {
      const outer = pieces;
      pieces = [];
      for (const piece of outer) for (const part of piece.split(stage)) if (part) pieces.push(part);
    }
    return pieces;
  };
}

function time(split, texts, loops) {
  let pieces = 0;
  const start = process.hrtime.bigint();
  for (let loop = 0; loop < loops; loop++) {
    pieces = 0;
    for (const text of texts) pieces += split(text).length;
  }
  return { pieces, ns: Number(process.hrtime.bigint() - start) };
}

function answer(value) {
  process.stdout.write(JSON.stringify(value) + "\n");
}

const model = process.argv[2];
if (MODELS.has(model)) {
  const split = splitter(MODELS.get(model));
  const version = `${process.versions.v8} (node ${process.versions.node})`;
  answer({ timed: true, version, settings: "u flag; returns strings, not offsets" });
  let texts = [];
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    if (typeof request === "string") answer(split(request));
    else if ("texts" in request) texts = request.texts;
    else answer(time(split, texts, request.loops));
  }
} else {
  answer({ unsupported: `the driver has only ${[...MODELS.keys()].join(", ")}` });
}

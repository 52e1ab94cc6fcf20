// Reads lines of a regex and texts, all in base64 and apart by commas. Writes the offsets of each text's matches.
import { createInterface } from "node:readline";

function compile(regex) {
  const literal = /^\/(.+)\/([dgimsuvy]*)$/s.exec(regex);
  if (!literal) return new RegExp(regex, "gu");
  return new RegExp(literal[1], literal[2].replace("g", "") + "g");
}

for await (const line of createInterface({ input: process.stdin })) {
  const [regex, ...texts] = line.split(",").map((field) => Buffer.from(field, "base64").toString());
  let answer;
  try {
    const compiled = compile(regex);
    answer = texts.map((text) => Array.from(text.matchAll(compiled), (m) => [m.index, m.index + m[0].length]));
  } catch (error) {
    answer = null;
  }
  console.log(JSON.stringify(answer));
}

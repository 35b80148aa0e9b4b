// The rules at hand, and the keys.

import { html } from "../dom.js";
import { KEY_HELP } from "./keys.js";
import { showSheet } from "./widgets.js";

export function showRules(box) {
  const keys = KEY_HELP.map(([names, does]) => [
    html(
      "dt",
      names.map((name) => html("kbd", name)),
    ),
    html("dd", does),
  ]);
  const rules = html(
    "article.rules",
    { tabindex: 0, autofocus: true },
    box.rules.split("\n").filter(Boolean).map(line),
  );
  showSheet("Rules", rules, html("h3", "Keys"), html("dl.keys", keys));
}

/** The built-in games' rules have headings in capitals, lists, and moves in backticks. Other text is left as it is. */
function line(text) {
  if (/^[A-Z][A-Z ,-]+$/.test(text)) return html("h3", text[0] + text.slice(1).toLowerCase());
  const [, bullet, rest] = text.match(/^(- |\d+\. )?(.*)/s);
  const words = rest.split("`").map((part, place) => (place % 2 ? html("code", part) : part));
  return bullet ? html("p.item", html("span", bullet.replace("-", "•")), html("span", words)) : html("p", words);
}

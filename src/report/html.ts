// A report as one offline page. It runs no script and fetches nothing, and its policy would refuse both.
import type { Bar, Part, Section } from "./sections.ts";
import { harmless } from "./style.ts";

const STYLES = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2028; --soft: #586274; --line: #dfe3ea;
  --mark: #2760d0; }
@media (prefers-color-scheme: dark) {
  :root { --page: #101319; --card: #191e27; --ink: #e6e9ef; --soft: #9ba6b8; --line: #2d3543; --mark: #74a3ff; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1rem; max-width: 62rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 0 0 .5rem; font-size: 1.1rem; }
p, ul { margin: .5rem 0; }
header p, figcaption, th, dt { color: var(--soft); }
section, dl div { padding: 1rem 1.25rem; background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
section { margin-top: 1rem; overflow-x: auto; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 1rem; margin: 1rem 0; }
dl div { display: grid; align-content: space-between; }
dd { margin: 0; font-size: 1.7rem; font-weight: 600; }
table { width: 100%; margin: .5rem 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
tr:last-child td { border-bottom: 0; }
th, figcaption { font-size: .85rem; }
code { padding: 0 .25em; background: var(--page); border-radius: 4px; font: .9em ui-monospace, monospace; }
figure { margin: 1rem 0; }
svg { display: block; width: 100%; min-width: 32rem; margin-top: .5rem; font-size: 12px; }
svg text { fill: var(--soft); }
.mark { fill: var(--mark); }
.track { fill: var(--line); }
@media print { section { break-inside: avoid; } }
`;

class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | Content[];

function markupText(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(markupText).join("");
  if (content === false || content === undefined) return "";
  return harmless(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Safe by construction: whatever is put into this template is escaped, unless it is `Markup`. */
function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.map((literal, index) => literal + markupText(values[index])).join(""));
}

const MAX_BARS = 12;
const MAX_LABEL = 22;
const ROW = 24;
const COLUMN_HEIGHT = 90;

const percent = (value: number) => `${value.toFixed(2)}%`;

/** Inline SVG, placed in percentages so that its text keeps its size at any width. */
function figure(caption: string, height: number, bars: Bar[], shapes: Markup[]): Markup {
  const summary = `${caption}: ${bars.map(({ label, value }) => `${label} ${value}`).join(", ")}`;
  return markup`<figure><figcaption>${caption}</figcaption>
<svg role="img" aria-label="${summary}" height="${height}">${shapes}</svg></figure>`;
}

function barChart(caption: string, all: Bar[]): Markup {
  const bars = all.slice(0, MAX_BARS);
  const largest = Math.max(1, ...bars.map(({ value }) => value));
  const shapes = bars.map(({ label, value, of }, index) => {
    const y = index * ROW + 4;
    const width = percent(56 * value / (of || largest));
    const short = label.length > MAX_LABEL ? `${label.slice(0, MAX_LABEL - 1)}…` : label;
    return markup`<g><title>${label}</title><text x="0" y="${y + 11}">${short}</text>
<rect class="track" x="26%" y="${y}" width="56%" height="14" rx="3"/>
<rect class="mark" x="26%" y="${y}" width="${width}" height="14" rx="3"/>
<text x="83%" y="${y + 11}">${value}${of !== undefined && ` of ${of}`}</text></g>`;
  });
  return figure(caption, bars.length * ROW, bars, shapes);
}

function columnChart(caption: string, bars: Bar[]): Markup {
  const largest = Math.max(1, ...bars.map(({ value }) => value));
  const slot = 100 / bars.length;
  const shapes = bars.map(({ label, value }, index) => {
    const height = Math.max(2, Math.round(COLUMN_HEIGHT * value / largest));
    const top = 18 + COLUMN_HEIGHT - height;
    const middle = percent((index + 0.5) * slot);
    const left = percent((index + 0.15) * slot);
    const width = percent(slot * 0.7);
    return markup`<rect class="${value ? "mark" : "track"}" x="${left}" y="${top}" width="${width}" height="${height}"/>
<text x="${middle}" y="${top - 5}" text-anchor="middle">${value > 0 && value}</text>
<text x="${middle}" y="${COLUMN_HEIGHT + 34}" text-anchor="middle">${label}</text>`;
  });
  return figure(caption, COLUMN_HEIGHT + 40, bars, shapes);
}

const MAX_ROWS = 500;

interface Page {
  title: string;
  subtitle: string;
  /** The headline numbers, by name. */
  figures?: Record<string, string | number>;
  sections: Section[];
}

function withCode(text: string): Markup[] {
  return text.split(/`([^`]+)`/).map((piece, index) => index % 2 ? markup`<code>${piece}</code>` : markup`${piece}`);
}

function tableOf(head: string[], rows: (string | number)[][]): Markup {
  const body = rows.slice(0, MAX_ROWS).map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  const more = rows.length > MAX_ROWS && markup`<p>... and ${rows.length - MAX_ROWS} more</p>`;
  return markup`<table><tr>${head.map((name) => markup`<th scope="col">${name}</th>`)}</tr>\n${body}</table>${more}`;
}

function partOf(part: Part): Markup | false {
  if (part.kind === "text") return markup`<p>${withCode(part.text)}</p>`;
  if (part.kind === "list") return markup`<ul>${part.items.map((item) => markup`<li>${withCode(item)}</li>`)}</ul>`;
  if (part.kind === "table") return part.rows.length > 0 && tableOf(part.head, part.rows);
  const isEmpty = part.bars.every(({ value, of }) => !value && !of);
  return !isEmpty && (part.kind === "bars" ? barChart : columnChart)(part.caption, part.bars);
}

export function htmlPage({ title, subtitle, figures = {}, sections }: Page): string {
  const tiles = Object.entries(figures).map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  const body = sections.map(({ title, parts }) => markup`<section><h2>${title}</h2>${parts.map(partOf)}</section>\n`);
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${new Markup(STYLES)}</style></head>
<body><header><h1>${title}</h1><p>${subtitle}</p></header>
<main>${tiles.length > 0 && markup`<dl>${tiles}</dl>`}
${body}</main></body></html>
`.source;
}

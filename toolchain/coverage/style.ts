export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2330; --soft: #5d6878; --rule: #dfe3e9;
  --covered: #17803d; --partial: #a15c07; --missed: #c0262d; --unknown: #5d6878; --key: #2b4a9b; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1319; --card: #171c24; --ink: #e2e7ee; --soft: #97a2b2; --rule: #2a323e;
    --covered: #5bd088; --partial: #e8b34b; --missed: #ff8585; --unknown: #97a2b2; --key: #93b4ff; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1.25rem 4rem; max-width: 70rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 2rem 0 .6rem; font-size: 1.05rem; }
p { margin: .25rem 0; color: var(--soft); }
code, .code { font: 13px/1.6 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
.covered { --state: var(--covered); } .partial { --state: var(--partial); }
.missed { --state: var(--missed); } .unknown { --state: var(--unknown); }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .75rem; margin: 1.25rem 0; }
.card, .code { background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
.card { padding: .75rem 1rem 1rem; color: var(--soft); }
.card b { display: block; margin-bottom: .4rem; color: var(--ink); font-size: 1.5rem; }
.bar { display: block; height: 6px; border-radius: 3px; background: var(--rule); overflow: hidden; }
.bar i { display: block; height: 100%; background: var(--state); }
.links { display: flex; flex-wrap: wrap; gap: .4rem; }
.links > * { padding: .1rem .6rem; border-radius: 1rem; color: var(--missed); text-decoration: none; font-size: 13px;
  background: color-mix(in srgb, var(--missed) 11%, transparent); }
.code { padding: .5rem 0; }
.line, .note { border-left: 3px solid var(--state, transparent); }
.line { display: grid; grid-template-columns: 3.5rem 1fr; padding-right: 1rem; white-space: pre-wrap;
  scroll-margin-top: 4rem;
  background: color-mix(in srgb, var(--state, transparent) 9%, transparent); }
.line:target { outline: 2px solid var(--key); outline-offset: -2px; }
.number { padding-right: 1rem; color: var(--soft); text-align: right; user-select: none; }
.key { color: var(--key); } .comment { color: var(--soft); }
.note { padding: .1rem 1rem .1rem 5rem; color: var(--soft); font: 13px/1.6 system-ui, sans-serif; }
.note b { margin-left: .5rem; color: var(--state); font-weight: 600; }
.note code { color: var(--ink); font-size: 12px; }
.note.test { padding-left: 6.5rem; }
.note .bar { display: inline-block; width: 7rem; margin-left: .75rem; vertical-align: middle; }
`;

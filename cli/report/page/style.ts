export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f6f8; --card: #fff; --line: #dfe4ea; --text: #17212b; --quiet: #586574;
  --main: #0f7f8c; --faint: #b4dde1; --red: #cf3340; --amber: #e08a1e; --blue: #4a86d8;
  --grey: #b9c2cd; --green: #1f9470; --violet: #8f7ad6;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1318; --card: #171e26; --line: #2a3440; --text: #e4eaf0; --quiet: #97a4b3;
    --main: #3fbccb; --faint: #22505a; --red: #f2666f; --amber: #eda548; --blue: #659ce8;
    --grey: #526070; --green: #3dbf95; --violet: #a692ea;
  }
}
.main { --tone: var(--main) } .faint { --tone: var(--faint) }
.P1, .dismissed { --tone: var(--red) } .P2 { --tone: var(--amber) } .P3 { --tone: var(--blue) }
.P4, .open { --tone: var(--grey) } .fixed { --tone: var(--green) } .resolved { --tone: var(--violet) }

* { box-sizing: border-box; min-width: 0 }
body {
  max-width: 76rem; margin: 0 auto; padding: 2rem clamp(.75rem, 3vw, 2rem);
  background: var(--page); color: var(--text); overflow-wrap: break-word;
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1, h3, h4, figure, dl, dd, header p { margin: 0 }
h1 { font-size: 1.6rem; letter-spacing: -.02em }
h3, h4 { font-size: .95rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .6rem; display: flex; flex-wrap: wrap; gap: 0 .6rem; align-items: baseline }
small, .quiet, dt, .legend, .scale, .dates, .numbers { color: var(--quiet); font-size: .82rem; font-weight: 400 }
a { color: var(--main) }
header { margin-bottom: 1.25rem } footer { margin-top: 1.5rem }
summary { cursor: pointer }
rect { fill: var(--tone) }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: .9rem 1rem }
#problems { border-color: var(--tone); margin-bottom: .75rem }
.totals, .pair, .column { display: grid; gap: .75rem }
.totals { grid-template-columns: repeat(6, 1fr) }
.column { grid-template-columns: 100%; align-content: start }
.pair { grid-template-columns: 1fr 1fr; align-items: start }
.totals dd { color: var(--quiet); font-size: .82rem }
.totals b { display: block; color: var(--text); font-size: 1.6rem; letter-spacing: -.02em }

figcaption, .legend { display: flex; flex-wrap: wrap; gap: .1rem .8rem; align-items: baseline }
figcaption { justify-content: space-between; margin-bottom: 1rem }
.legend { list-style: none; margin: 0; padding: 0 } h2 + .legend { margin-bottom: .6rem }
.legend li::before {
  content: ""; display: inline-block; width: .65em; height: .65em; margin-right: .35em;
  border-radius: 2px; background: var(--tone);
}
.plot { display: grid; grid-template-columns: auto 1fr; gap: .3rem .5rem }
.scale { display: flex; flex-direction: column; justify-content: space-between; min-width: 2.5rem;
  margin: -.5em 0; line-height: 1; text-align: right; white-space: nowrap }
.plot svg {
  width: 100%; height: 8.5rem; border-bottom: 1px solid var(--line);
  background: linear-gradient(var(--line) 1px, transparent 1px) 0 0 / 100% 50%;
}
.plot g:hover { opacity: .7 }
.dates { grid-column: 2; display: flex; justify-content: space-between }

table { width: 100%; border-collapse: collapse; font-size: .86rem }
th, td { padding: .35rem 0 .35rem .7rem; text-align: right; font-weight: 400; white-space: nowrap }
th:first-child { padding-left: 0; text-align: left; white-space: normal }
tr + tr { border-top: 1px solid var(--line) }
tr:first-child, .thumbs { color: var(--quiet) }
tr:first-child th { white-space: normal; vertical-align: bottom }
.numbers table { color: var(--text) }
.fates { font-size: .82rem } .fates td { width: 1% }
.fates th:first-child { width: 100%; max-width: 0 } #by-repository tr > * + * { padding-left: clamp(.7rem, 2vw, 1.6rem) }
.fates a { color: inherit; text-decoration-color: var(--main); text-underline-offset: .2em }
.fates svg { display: block; width: 100%; height: 6px; margin-top: .2rem; border-radius: 3px }

nav {
  position: sticky; top: 0; z-index: 1; display: flex; gap: .9rem; align-items: center;
  margin: -.6rem 0 .4rem; padding: .5rem 0; background: var(--page); font-size: .9rem;
}
nav a { flex: none; font-weight: 600; text-decoration: none }
section, .review { scroll-margin-top: 3.4rem }
.controls { display: none; flex-wrap: wrap; gap: .5rem; margin: .6rem 0 } .scripted .controls { display: flex }
nav .controls { margin: 0 0 0 auto }
input, select, button {
  max-width: 100%; padding: .35rem .6rem; border: 1px solid var(--line); border-radius: 7px;
  background: var(--card); color: inherit; font: inherit; font-size: .86rem; text-overflow: ellipsis;
}
input { flex: 1 1 18rem } button { cursor: pointer } button:hover { border-color: var(--main) }
.rows { padding: 0; overflow: hidden }
.rows:empty::before { content: "Nothing to show."; display: block; padding: .6rem 1rem; color: var(--quiet) }
.rows > * + * { border-top: 1px solid var(--line) }
.row { display: flex; gap: .2rem 1rem; justify-content: space-between; align-items: center; padding: .6rem 1rem }
.finding a { display: inline-block; max-width: 100% }
.row > span { max-width: 100% } .row b { font-weight: 600 }
.row small, .entries small { display: block }
.review > summary { position: relative; padding-left: 2rem }
.review > summary::before { content: "›"; position: absolute; top: .55rem; left: 1rem; color: var(--quiet) }
.review[open] > summary::before { rotate: 90deg }
.review > summary:hover, .review[open] > summary { background: var(--page) }
.review > div { padding: 0 clamp(1rem, 3vw, 2rem) 1rem; font-size: .9rem }
.review details { border-top: 1px solid var(--line); padding: .4rem 0 }
.review > div > .pairs { margin-bottom: 1rem }
.result { display: flex; flex: 0 0 auto; flex-wrap: wrap; gap: .25rem }
.chip {
  padding: .1rem .5rem; border-radius: 1rem; font-size: .76rem; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, var(--tone) 26%, transparent);
}
article { margin: 1rem 0; padding-left: .8rem; border-left: 3px solid var(--tone) }
article p { margin: .2rem 0 }
pre { margin: .5rem 0; padding: .5rem .7rem; white-space: pre-wrap; border-radius: 6px; background: var(--page) }
pre, code { font: .92em/1.5 ui-monospace, monospace }
.pairs { display: grid; grid-template-columns: 4.2rem 1fr; gap: .2rem .6rem; align-items: baseline }
.pairs:not(.entries) dd { white-space: pre-wrap }
.entries { grid-template-columns: 6.6rem 1fr; margin: .4rem 0; row-gap: .35rem }

@media (min-width: 70.01rem) { #overview .totals { grid-template-columns: 4fr 5fr 8fr 4fr 4fr 5fr } }
@media (max-width: 70rem) {
  .totals { grid-template-columns: repeat(3, 1fr) } .pair { grid-template-columns: 1fr }
}
@media (max-width: 50rem) {
  .row { flex-direction: column; align-items: start }
  /* Each name takes a line of its own, above its figures. */
  .fates, .fates tbody { display: block }
  .fates tr { display: grid; grid-template-columns: 4fr 4.6fr 7.4fr 6.8fr 4.6fr 4.8fr; align-items: end; padding: .35rem 0 }
  .fates tr > *, #by-repository tr > * + * { width: auto; padding: .1rem 0 }
  .fates th:first-child { grid-area: 1 / 1 / 2 / 5; max-width: none; font-weight: 600 }
  .fates tr > :nth-child(8) { grid-area: 1 / 5 / 2 / 7 }
  .fates tr > :nth-child(n + 9) { color: var(--quiet) }
  .fates tr > :is(:nth-child(9), :nth-child(12)) { grid-column: span 2 }
}
@media (max-width: 34rem) {
  .totals { grid-template-columns: 1fr 1fr }
  .card { padding: .75rem }
  table { font-size: .76rem } th, td { padding-left: .4rem }
  .rows { padding: 0 } .fates { font-size: .76rem } .fates th:first-child { font-size: .82rem }
  nav { position: static; flex-wrap: wrap; row-gap: .4rem } nav .controls, nav select { width: 100% }
  .entries { display: block } .entries dt { margin-top: .4rem }
}
`;
